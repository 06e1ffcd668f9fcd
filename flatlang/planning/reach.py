"""Takes functions and leaves their reach: the agents that they may change, and how they may tell one from another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from flatlang.analysis import effects
from flatlang.language import ir
from flatlang.language.code import TICK_HOOKS, Reach
from flatlang.language.outline import Outline
from flatlang.language.types import INT, Type

NAMING_PRIMITIVES = ("formatted", "join")  # an agent's text has its number in it


def reaches(functions: list[ir.Function], outline: Outline) -> dict[str, Reach]:
    """Of what may be run on trial: each kind's commands, the goals of plans and, as `run_tick`, a tick."""
    if not outline.watched:
        return {}
    by_symbol = {function.symbol: function for function in functions}
    tried = [by_symbol[f"obey_{kind.number}"] for kind in outline.kinds.values()]
    for piece in ir.walk_bodies(functions):
        match piece:
            case ir.Primitive(name="plan", arguments=[_, ir.Reference(function=goal), *_]):
                tried.append(goal)
    tick = _reach_of(*(by_symbol[hook] for hook in TICK_HOOKS))
    return {function.symbol: _reach_of(function) for function in tried} | {"run_tick": tick}


def _reach_of(*functions: ir.Function) -> Reach:
    reach = Reach(is_random=any(effects.RANDOM in function.effects for function in functions))
    pieces = list(ir.walk_bodies(ir.reachable(*functions)))
    unordered = {id(piece.source) for piece in pieces if isinstance(piece, ir.For) and _ignores_order(piece)}
    reads = Counter(piece.field for piece in pieces if isinstance(piece, ir.ReadField))
    reads -= Counter(
        piece.field for piece in pieces if isinstance(piece, ir.WriteField) and effects.adds_to_itself(piece)
    )
    reach.consulted.update(reads)
    for piece in pieces:
        match piece:
            case ir.Primitive(name="create"):
                reach.changed.add(piece.type.kind)
            case ir.Primitive(name="agents_of") if id(piece) not in unordered:
                reach.ordered.update(_kinds_in(piece.type))
            case ir.Primitive(name=name, arguments=arguments) if name in NAMING_PRIMITIVES:
                reach.named.update(kind for argument in arguments for kind in _kinds_in(argument.type))
            case ir.Primitive(name=name, arguments=[agent, *_]) if effects.ACT in effects.EFFECTS_OF.get(name, ()):
                reach.changed.add(agent.type.kind)
            case ir.Load(variable=variable) if variable.shared and any(_kinds_in(variable.type)):
                reach.holders[variable.symbol] = variable.type
            case ir.ReadField(field=field):
                reach.named.update(_kinds_in(field.type))
                reach.hidden_read.update([field] if field.hidden else [])
            case ir.WriteField(field=field):
                reach.changed.add(field.owner)
                reach.hidden_written.update([field] if field.hidden else [])
    return reach


def _kinds_in(type: Type) -> Iterator[str]:
    if type.name == "agent":
        yield type.kind
    for item in type.items:
        yield from _kinds_in(item)


def _ignores_order(loop: ir.For) -> bool:
    """Whether it only adds things up or looks for one, as `count`, `sum`, `any` and `all` do."""
    if not effects.effects_of(loop.body).keys().isdisjoint([effects.ACT, effects.WRITE]):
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
