"""Takes code that runs at some place, and leaves whatever may make it go differently at another.

A value is *anchored* if it moves with `here`: a point or a cell reckoned from it, or a list of those. Anchored values
may be shifted, carried about and taken as cells. Any other use is an obstacle, and so is a cell that is not anchored.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from flatlang.analysis import effects
from flatlang.base.limits import CELL_SIGHT
from flatlang.language import ir
from flatlang.language.code import Obstacle
from flatlang.language.primitives import Changes, Places
from flatlang.language.types import INT, POINT, RANGE, REAL, Type

WHERE_IT_IS = "depends on where the agent is"
FIXED_PLACE = "uses a place that is not reckoned from `here`"

Holder = ir.Variable | ir.Function
Bodies = dict[ir.Function, list[ir.Piece]]


def bodies_from(start: ir.Function, is_left_out: Callable[[ir.Function], bool] = lambda function: False) -> Bodies:
    """The pieces of each function that it reaches."""
    bodies, waiting = {}, [start]
    while waiting:
        if (function := waiting.pop()) not in bodies and not is_left_out(function):
            bodies[function] = pieces = list(ir.walk(function.body))
            waiting += [piece.function for piece in pieces[::-1] if isinstance(piece, ir.Call | ir.Reference)]
    return bodies


class Anchoring:
    """`anchors` are the parameters that hold `here`. With none it is an agent's code, which may meet no other agent.

    In a world that `wraps`, a seam may lie between two anchored places, so they cannot be compared.
    """

    def __init__(self, bodies: Bodies, anchors: Iterable[ir.Variable], wraps: bool) -> None:
        self._bodies, self._wraps = bodies, wraps
        self._holders: set[Holder] = set(anchors)
        self._is_agents = not self._holders
        self._flows = [
            flow for function in bodies for piece in bodies[function] for flow in self._flows_in(piece, function)
        ]
        while more := {holder for holder, value in self._flows if self._is_anchored(value)} - self._holders:
            self._holders |= more

    def _flows_in(self, piece: ir.Piece, function: ir.Function) -> Iterator[tuple[Holder, ir.Expression]]:
        """Values that go into a variable, or into a function's result."""
        match piece:
            case ir.Assign(variable=variable, value=value) | ir.Bind(variable=variable, value=value):
                yield variable, value
            case ir.For(variable=variable, source=source):
                yield variable, source
            case ir.Return(value=ir.Expression() as value):
                yield function, value
            case ir.Call(function=callee, arguments=arguments) if callee in self._bodies:
                yield from zip(callee.parameters, arguments, strict=True)
            case ir.Primitive(name="collect", arguments=[ir.Load(variable=variable), item]):
                yield variable, item

    def _is_anchored(self, value: ir.Piece) -> bool:
        match value:
            case ir.Load(variable=holder) | ir.Bind(variable=holder) | ir.Call(function=holder):
                return holder in self._holders
            case ir.Primitive() if _flow_of(value) is Places.GIVES:
                return self._is_agents
            case ir.Primitive(name="subtract_points", arguments=[first, second]):
                return self._is_anchored(first) and not self._is_anchored(second)
        return (
            isinstance(value, ir.Expression)
            and _has_points(value.type)
            and any(map(self._is_anchored, _carried(value)))
        )

    def obstacles(self) -> Iterator[Obstacle]:
        """Each reason follows "it"."""
        for holder, value in self._flows:
            if holder in self._holders and not self._is_anchored(value) and not _is_empty(value):
                yield Obstacle(value.span, FIXED_PLACE)
        understood: set[ir.Piece] = {value for _, value in self._flows}
        shown: set[ir.Piece] = set()
        for piece in (piece for pieces in self._bodies.values() for piece in pieces):
            if piece not in shown:
                shown.update(effects.shown_parts(piece))
            if piece in shown:
                continue
            if piece not in understood and self._is_anchored(piece):
                yield Obstacle(piece.span, WHERE_IT_IS)
            operands = self._taken_by(piece)
            understood.update(operands)
            fixed = [each for each in operands if not self._is_anchored(each) and not _is_empty(each)]
            if fixed and _flow_of(piece) is Places.VISITS:
                yield Obstacle(fixed[0].span, FIXED_PLACE)
            elif fixed and any(map(self._is_anchored, operands)):
                yield Obstacle(piece.span, FIXED_PLACE)

    def sight(self) -> int:
        """How far from `here` the code may look at a cell. It is `CELL_SIGHT` unless less is plain to see."""
        pieces = [piece for own in self._bodies.values() for piece in own]
        if any(map(_stores_points, pieces)):
            return CELL_SIGHT
        strays = dict.fromkeys(self._holders, 0)
        flows = [(holder, value) for holder, value in self._flows if holder in strays]
        while more := {each: far for each, value in flows if (far := self._stray(value, strays)) > strays[each]}:
            strays |= more
        visits = [piece for piece in pieces if _flow_of(piece) is Places.VISITS]
        return max([1, *(self._stray(place, strays) for visit in visits for place in self._taken_by(visit))])

    def _stray(self, value: ir.Expression, strays: dict[Holder, int]) -> int:
        """How far from `here` a place may be, up to `CELL_SIGHT`."""
        match value:
            case ir.Load(variable=holder) | ir.Bind(variable=holder) | ir.Call(function=holder):
                return strays.get(holder, CELL_SIGHT)
            case ir.Primitive(arguments=[start, *rest]) if _flow_of(value) is Places.SHIFTS:
                return min(self._stray(start, strays) + (self._size(rest[-1]) if rest else 1), CELL_SIGHT)
        return max((self._stray(each, strays) for each in _carried(value)), default=CELL_SIGHT * (not _is_empty(value)))

    def _size(self, shift: ir.Expression) -> int:
        """The most cells along either axis that a step, a radius or a count may stand for."""
        match shift:
            case ir.Primitive(name="step_of"):
                return 1
            case ir.Constant() if shift.type in (POINT, RANGE):
                return int(max(map(abs, shift.value)))
            case ir.Constant() if shift.type in (INT, REAL):
                # A disc on hex reaches further along an axis than its radius.
                return int(min(abs(shift.value), CELL_SIGHT) * (1.2 if shift.type == REAL else 1))
            case ir.Operation(operator="pair", operands=parts):
                return max(map(self._size, parts))
            case ir.Load(variable=variable) if not variable.shared:
                sources = [value for holder, value in self._flows if holder is variable]
                if len(sources) == 1 and sources[0].type == RANGE != variable.type:
                    return self._size(sources[0])
        return CELL_SIGHT

    def _taken_by(self, piece: ir.Piece) -> list[ir.Expression]:
        """The operands that may be anchored, if all of them are."""
        match piece, _flow_of(piece):
            case ir.ReadField(holder=value) | ir.WriteField(holder=value) | ir.Evaluate(value=value), _:
                return [value]
            case ir.Call(function=callee, arguments=arguments), _ if callee not in self._bodies:
                return [*filter(self._is_anchored, arguments)]
            case ir.Operation(operator="==" | "!=" | "in", operands=operands), _ if not self._wraps:
                return self._if_all_anchored(operands)
            case ir.Primitive(name="subtract_points", arguments=arguments), _ if self._is_anchored(arguments[1]):
                return [] if self._wraps else self._if_all_anchored(arguments)
            case ir.Primitive(arguments=arguments), Places.RELATES:
                return self._if_all_anchored([each for each in arguments if each.type == POINT])
            case ir.Primitive(arguments=arguments), Places.SHIFTS:
                return [*filter(self._is_anchored, arguments)][:1]
            case ir.Primitive(arguments=arguments), Places.VISITS:
                return [each for each in arguments if _has_points(each.type) or self._is_anchored(each)]
        return _carried(piece)

    def _if_all_anchored(self, operands: list[ir.Expression]) -> list[ir.Expression]:
        return operands if all(map(self._is_anchored, operands)) else []


def _flow_of(piece: ir.Piece) -> Places | None:
    return piece.entry.facts.places if isinstance(piece, ir.Primitive) else None


def _carried(piece: ir.Piece) -> list[ir.Expression]:
    """The operands that make the result anchored if they are."""
    match piece:
        case ir.Primitive(arguments=arguments) if _flow_of(piece) in (Places.SHIFTS, Places.CARRIES):
            return [each for each in arguments if _has_points(each.type)]
        case ir.Operation(operator="if" | "list" as operator, operands=operands):
            return operands[1:] if operator == "if" else operands
        case ir.Still(value=value):
            return [value]
    return []


def _stores_points(piece: ir.Piece) -> bool:
    """In a collection that another variable may share."""
    is_edit = isinstance(piece, ir.Primitive) and Changes.ARGUMENT in piece.entry.effects and piece.name != "collect"
    return is_edit and any(isinstance(part, ir.Expression) and _has_points(part.type) for part in ir.walk([piece]))


def _has_points(type: Type) -> bool:
    return POINT in type.parts()


def _is_empty(value: ir.Expression) -> bool:
    return isinstance(value, ir.Operation) and not value.operands
