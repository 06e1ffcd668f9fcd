"""Takes functions and leaves their reach: the agents that they may change, and how they may tell one from another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from flatlang.analysis import effects
from flatlang.language import ir
from flatlang.language.code import TICK_HOOKS, Code
from flatlang.language.outline import Field
from flatlang.language.primitives import Changes, Reads
from flatlang.language.types import INT, Type, kinds_in

# A cost may be the sum of so many terms.
LONGEST_SUM = 20
MARK_READS = {Reads.CELL, Reads.ALL_CELLS}


@dataclass
class Reach:
    """What the planner must know of a function and all that it calls. Kinds go by name."""

    changed: set[str] = field(default_factory=set)  # the owners of what it may change, "cell" and WORLD among them
    ordered: set[str] = field(default_factory=set)  # the kinds whose spawn order may matter to it
    named: set[str] = field(default_factory=set)  # the kinds that it reaches through fields
    holders: dict[str, Type] = field(default_factory=dict)  # the script variables it reads that hold agents
    consulted: set[Field] = field(default_factory=set)  # read, other than to add to themselves or to be printed
    weighed: set[Field] = field(default_factory=set)  # of which a smaller value need not be as good as a greater one
    located: set[str] = field(default_factory=set)  # the kinds whose places or headings may matter to it
    hidden_read: set[Field] = field(default_factory=set)
    hidden_written: set[Field] = field(default_factory=set)
    is_random: bool = False
    sees_marks: bool = False  # it asks which cells are marked, and so goes by all their fields
    is_timed: bool = False  # it goes by `tick`, and an earlier one need not be as good as a later
    has_deadline: bool = False  # it asks for `tick` to be less than something

    def joined(self, other: Reach) -> Reach:
        return Reach(**{name: value | getattr(other, name) for name, value in vars(self).items()})


def reaches(code: Code) -> dict[str, Reach]:
    """Of what may be run on trial: each kind's commands, the clauses of plans and, as `run_tick`, a tick."""
    kinds = code.outline.kinds
    found = {"run_tick": _reach_of([code.functions[hook] for hook in TICK_HOOKS], kinds)}
    found["run_tick"].ordered.update(name for name, kind in kinds.items() if kind.is_active)
    for kind in kinds.values():
        found[f"obey_{kind.number}"] = _reach_of([code.functions[f"obey_{kind.number}"]], kinds)
    for piece in ir.walk_bodies(code.functions.values()):
        match piece:
            case ir.Primitive(name="plan", arguments=[_, _, ir.Reference(function=goal), *others]):
                found[goal.symbol] = _reach_of([goal], kinds, set(_bounded_above(goal.body[-1])))
                clauses = [each.function for each in others if isinstance(each, ir.Reference)]
                found |= {clause.symbol: _reach_of([clause], kinds) for clause in clauses}
    return found


def upper_bound(test: ir.Piece) -> tuple[ir.Expression, ir.Expression, bool] | None:
    """Of a comparison: what is to be less, its bound, and whether the two may not be equal."""
    match test:
        case (
            ir.Operation(operator="<" | "<=" as symbol, operands=[less, bound])
            | ir.Operation(operator=">" | ">=" as symbol, operands=[bound, less])
        ):
            return less, bound, "=" not in symbol
    return None


def _bounded_above(test: ir.Piece) -> Iterator[ir.Piece]:
    """What a goal asks to be less than something."""
    match test:
        case ir.Return(value=ir.Expression() as value):
            yield from _bounded_above(value)
        case ir.Operation(operator="and" | "or", operands=operands):
            yield from (piece for operand in operands for piece in _bounded_above(operand))
    if found := upper_bound(test):
        yield (less := found[0])
        yield from less.arguments if isinstance(less, ir.Primitive) and less.name == "float" else ()


def _reach_of(functions: list[ir.Function], kinds: Collection[str], bounded: Collection[ir.Piece] = ()) -> Reach:
    reach = Reach(is_random=any(Reads.RANDOM in function.effects for function in functions))
    pieces = list(ir.walk_bodies(ir.reachable(*functions)))
    unordered = {piece.source for piece in pieces if isinstance(piece, ir.For) and _ignores_order(piece)}
    idle = {part for piece in pieces for part in effects.shown_parts(piece)}
    for piece in pieces:
        match piece:
            case ir.Primitive(entry=entry, arguments=arguments):
                given = {kind for argument in arguments for kind in kinds_in(argument.type)}
                if Changes.AGENTS in entry.effects:
                    reach.changed |= given | {*kinds_in(piece.type)}
                if Reads.POPULATION in entry.effects and piece not in unordered:
                    reach.ordered.update(kinds_in(piece.type))
                if Reads.IDENTITY in entry.effects and piece not in idle:
                    reach.named |= given
                if Reads.POSE in entry.effects or Reads.OCCUPANTS in entry.effects:
                    reach.located.update(given if Reads.OCCUPANTS not in entry.effects and given else kinds)
                reach.sees_marks |= piece.name != "all_cells" and not MARK_READS.isdisjoint(entry.effects)
                if Reads.TICK in entry.effects and piece not in idle:
                    reach.is_timed |= piece not in bounded
                    reach.has_deadline |= piece in bounded
            case ir.Load(variable=variable) if variable.shared and kinds_in(variable.type):
                reach.holders[variable.symbol] = variable.type
            case ir.ReadField(field=field):
                reach.named.update(kinds_in(field.type))
                reach.hidden_read.update([field] if field.hidden else [])
                reach.consulted.update([field] if piece not in idle else [])
                reach.weighed.update([field] if piece not in idle and piece not in bounded else [])
            case ir.WriteField(field=field):
                reach.changed.add(field.owner)
                reach.hidden_written.update([field] if field.hidden else [])
                if old := effects.old_value_in(piece, LONGEST_SUM):
                    idle.add(old)
                    reach.consulted.update([field] if field.ranged else [])
                else:
                    reach.weighed.add(field)
    return reach


def _ignores_order(loop: ir.For) -> bool:
    """Whether it only adds things up or looks for one, as `count`, `sum`, `any` and `all` do."""
    if not effects.leave_the_world(loop.body):
        return False
    pieces = list(ir.walk(loop.body))
    loads = Counter(piece.variable for piece in pieces if isinstance(piece, ir.Load))
    endings = [piece for piece in pieces if isinstance(piece, ir.Statement) and not isinstance(piece, ir.For | ir.If)]
    match endings:
        case [ir.Return(value=ir.Constant())]:
            return True
        case [
            ir.Assign(
                variable=total,
                value=ir.Operation(operator="+", operands=terms) | ir.Primitive(name="add", arguments=terms),
            )
        ]:
            return total.type == INT and loads[total] == 1 and getattr(terms[0], "variable", None) is total
    return False
