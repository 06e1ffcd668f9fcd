"""Takes a typed program and leaves, for each kind that steps, whether it is a finite walker, and if not, why.

A walker's tick depends only on its fields, its heading and the cells around it, so it is the same at any place and
time, and a table can stand in for its handlers. Ticks that spawn, remove, print or fail are left to the handlers.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from flatlang.analysis import effects
from flatlang.base.diagnostics import Span
from flatlang.check.checker import Program
from flatlang.language import ir
from flatlang.language.code import Walker
from flatlang.language.outline import Kind, Outline
from flatlang.language.types import INT

Obstacle = tuple[Span, str]

WHERE_IT_IS = "it depends on where the agent is"
FIXED_PLACE = "it uses a place that is not reckoned from `here`"
OTHER_AGENT = "it uses an agent that a variable or a field holds"
BY_EFFECT = {
    effects.RANDOM: "it draws random numbers",
    effects.TICK: "it reads `tick`",
    **{verdict: f"it reads `{verdict}`" for verdict in effects.VERDICTS},
}
BY_PRIMITIVE = {
    **dict.fromkeys(["marked", "count_marked"], "it looks at every marked cell"),
    **dict.fromkeys(["found_period", "found_onset", "found_drift"], "it reads what a run has found"),
}

GIVE_PLACES = ("place_of", "ahead_of")
SHIFT_PLACES = ("add_points", "subtract_points", "beside", "sides", "around")
# Which argument is the place.
TAKE_PLACES = {"cell_to_read": 0, "cell_to_write": 0, "inside": 0, "jump": 1, "count_at": 1, "agents_at": 1}
# What a walker's table never changes.
STEADY = ("is_highway", "found_period", "found_onset", "found_drift", "is_alive", "count_of", "is_deserted")


def find_walkers(program: Program) -> dict[str, Walker]:
    """By the name of each kind that steps or settles."""
    hooks = {function.symbol: function for function in program.functions}
    outline = program.outline
    return {kind.name: _walker(kind, outline, hooks) for kind in outline.kinds.values() if kind.is_active}


def is_steady(condition: ir.Function) -> bool:
    """Whether a run's condition keeps its value for as long as walkers only walk."""
    return not any(
        isinstance(piece, ir.Call | ir.ReadField) or (isinstance(piece, ir.Primitive) and piece.name not in STEADY)
        for piece in ir.walk(condition.body)
    )


def _walker(kind: Kind, outline: Outline, hooks: dict[str, ir.Function]) -> Walker:
    if "cell" in outline.world.events:
        return Walker((hooks["on_cell"].body[0].span, "the world has an `on cell`"))
    if kind.order == "random":
        return Walker((kind.span, "it steps in random order"))
    tick = ir.Function("", kind.span, INT, body=list(hooks["on_tick"].body))
    tick.body += [*_for_kind(hooks["step_agent"].body, kind), *_for_kind(hooks["settle_agent"].body, kind)]
    code = _reached(tick)
    pieces = [piece for own in code.values() for piece in own]
    if obstacle := next(_outside_influences(pieces), None) or next(Places(code).obstacles(), None):
        return Walker(obstacle)
    accesses = [piece for piece in pieces if isinstance(piece, ir.ReadField | ir.WriteField)]
    uses = Counter(access.field for access in accesses if access.field.owner in (kind.name, outline.world.name))
    additions = Counter(access.field for access in accesses if effects.adds_to_itself(access))
    counters = [field for field in uses if uses[field] == 2 * additions[field]]
    inputs = {piece.variable.symbol for piece in pieces if isinstance(piece, ir.Load) and piece.variable.shared}
    return Walker(None, tuple(field for field in uses if field not in counters), tuple(counters), tuple(sorted(inputs)))


def _for_kind(statements: list[ir.Statement], kind: Kind) -> list[ir.Statement]:
    """This kind's part of a hook that asks each agent for its kind."""
    match statements:
        case [ir.If(condition=ir.Operation(operands=[ir.Primitive(name="kind_of"), ir.Constant() as number])) as test]:
            return test.then if number.value == kind.number else _for_kind(test.otherwise, kind)
    return statements


def _is_spawning(function: ir.Function) -> bool:
    return function.is_dispatcher and function.symbol.startswith("spawn_")


def _reached(start: ir.Function) -> dict[ir.Function, list[ir.Piece]]:
    """Each function's pieces. What a new agent does is left out: a tick that spawns is never in a table."""
    code, waiting = {}, [start]
    while waiting:
        if (function := waiting.pop()) not in code and not _is_spawning(function):
            code[function] = pieces = list(ir.walk(function.body))
            waiting += [piece.function for piece in pieces[::-1] if isinstance(piece, ir.Call | ir.Reference)]
    return code


def _outside_influences(pieces: list[ir.Piece]) -> Iterator[Obstacle]:
    for piece in pieces:
        match piece:
            case ir.Primitive(name=name) if name in BY_PRIMITIVE:
                yield piece.span, BY_PRIMITIVE[name]
            case ir.Primitive(name=name):
                yield from ((piece.span, BY_EFFECT[e]) for e in effects.EFFECTS_OF.get(name, ()) if e in BY_EFFECT)
            case ir.Load(variable=variable) if variable.shared and _holds_agents(piece):
                yield piece.span, OTHER_AGENT
            case ir.ReadField(field=field) | ir.WriteField(field=field) if field.type.name == "agent":
                yield piece.span, OTHER_AGENT


def _holds_agents(value: ir.Expression) -> bool:
    types = [value.type]
    for type in types:
        types += type.items
    return any(type.name == "agent" for type in types)


class Places:
    """Follows the points that are reckoned from `here`. They may lead to cells, but their numbers must not show."""

    def __init__(self, code: dict[ir.Function, list[ir.Piece]]) -> None:
        self._code = code
        self._holders: set[ir.Variable | ir.Function] = set()
        self._flows = [
            flow for function, pieces in code.items() for piece in pieces for flow in _flows(piece, function)
        ]
        while more := {holder for holder, value in self._flows if self._is_place(value)} - self._holders:
            self._holders |= more

    def _is_place(self, value: ir.Piece) -> bool:
        """Or a list of places."""
        match value:
            case ir.Load(variable=holder) | ir.Bind(variable=holder) | ir.Call(function=holder):
                return holder in self._holders
            case ir.Still(value=inner):
                return self._is_place(inner)
            case ir.Primitive(name=name):
                return name in GIVE_PLACES or any(map(self._is_place, _carried(value)))
            case ir.Operation():
                return any(map(self._is_place, _carried(value)))
        return False

    def obstacles(self) -> Iterator[Obstacle]:
        for holder, value in self._flows:
            if holder in self._holders and not self._is_place(value):
                yield value.span, FIXED_PLACE
        allowed: set[ir.Piece] = {value for _, value in self._flows}
        for piece in (piece for pieces in self._code.values() for piece in pieces):
            if self._is_place(piece) and piece not in allowed:
                yield piece.span, WHERE_IT_IS
            places = [value for value in _carried(piece) if self._is_place(value)]
            allowed.update(places, _unseen(piece))
            match piece:
                case ir.Primitive(name="add_points") if len(places) == 2:
                    yield piece.span, WHERE_IT_IS
                case ir.Operation() if 0 < len(places) < len(_carried(piece)):
                    yield piece.span, FIXED_PLACE
                case ir.Primitive(name=name, arguments=arguments) if name in TAKE_PLACES:
                    allowed.add(place := arguments[TAKE_PLACES[name]])
                    if not self._is_place(place):
                        yield place.span, FIXED_PLACE


def _flows(piece: ir.Piece, function: ir.Function) -> Iterator[tuple[ir.Variable | ir.Function, ir.Expression]]:
    """Values that go into a variable, or into a function's result."""
    match piece:
        case ir.Assign(variable=variable, value=value) | ir.Bind(variable=variable, value=value):
            yield variable, value
        case ir.For(variable=variable, source=source):
            yield variable, source
        case ir.Return(value=ir.Expression() as value):
            yield function, value
        case ir.Call(function=callee, arguments=arguments) if not _is_spawning(callee):
            yield from zip(callee.parameters, arguments, strict=True)


def _carried(piece: ir.Piece) -> list[ir.Expression]:
    """The operands that make the result a place if they are places."""
    match piece:
        case ir.Primitive(name=name, arguments=arguments) if name in SHIFT_PLACES:
            return arguments if name == "add_points" else arguments[:1]
        case ir.Primitive(name="item_at", arguments=[items, _]):
            return [items]
        case ir.Operation(operator="if" | "list" as operator, operands=operands):
            return operands[1:] if operator == "if" else operands
        case ir.Still(value=value):
            return [value]
    return []


def _unseen(piece: ir.Piece) -> Iterator[ir.Piece]:
    """Parts whose places have no bearing on what a table holds."""
    match piece:
        case ir.Call(function=function, arguments=arguments) if _is_spawning(function):
            yield from arguments
        case ir.Primitive(name="len", arguments=arguments):
            yield from arguments
        case ir.Primitive(name="write", arguments=values) | ir.Fail(values=values):
            if effects.effects_of(values).keys().isdisjoint([effects.WRITE, effects.ACT]):
                yield from ir.walk(values)
