"""Takes a typed program and leaves, for each kind that steps, whether it is a finite walker, and if not, why.

A walker's tick depends only on its fields, its heading and the cells around it, so it is the same at any place and
time, and a table can stand in for its handlers. Ticks that spawn, remove, print or fail are left to the handlers.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from flatlang.analysis import effects
from flatlang.analysis.places import Anchoring, bodies_from
from flatlang.language import ir
from flatlang.language.code import Code, Obstacle
from flatlang.language.outline import Field, Kind, Outline
from flatlang.language.primitives import Changes, Places, Reads
from flatlang.language.types import INT, NOTHING, kinds_in

OTHER_AGENT = "uses an agent that a variable or a field holds"

# A table is dropped when one of the first four changes, and the probe follows the rest.
FOLLOWED_EFFECTS = {
    *(Reads.SHAPE, Reads.MAP, Reads.SCRIPT_LIST, Reads.POPULATION),
    *(Reads.POSE, Reads.OCCUPANTS, Reads.CELL, Reads.FIELD, Reads.HIDDEN, effects.LOOP),
    *(Changes.ARGUMENT, Changes.OUTPUT, Changes.AGENTS, Changes.LIFE, Changes.FIELD),
}
# These neither see nor change where the agents are, or any cell.
ALOOF_EFFECTS = {
    *(Reads.SHAPE, Reads.MAP, Reads.SCRIPT_LIST, Reads.POPULATION, Reads.TICK, Reads.RANDOM),
    *(Reads.IDENTITY, Changes.ARGUMENT, Changes.OUTPUT, effects.LOOP),
}
# The primitives on places that the probe stands in for, or that reach places only through those.
FOLLOWED_PLACES = {
    *("place_of", "cell_of", "add_points", "subtract_points", "beside", "inside", "cell_to_read", "cell_to_write"),
    *(
        "is_marked",
        "jump",
        "advance",
        "agents_at",
        "count_at",
        "ahead_of",
        "sides",
        "around",
        "move",
        "move_if_allowed",
    ),
}


@dataclass(frozen=True)
class Walker:
    """What the engine must know to step a kind by a table. With an `obstacle`, it cannot."""

    obstacle: Obstacle | None
    fields: tuple[Field, ...] = ()  # of the agent and of the world, that have a say in a tick
    counters: tuple[Field, ...] = ()  # that a tick only adds to
    inputs: tuple[str, ...] = ()  # the symbols of the script variables and rule arguments that it reads


def find_walkers(code: Code, is_alone: bool = True) -> dict[str, Walker]:
    """By the name of each kind that steps or settles."""
    kinds = [kind for kind in code.outline.kinds.values() if kind.is_active]
    return {kind.name: _walker(kind, code.outline, code.functions, is_alone) for kind in kinds}


def find_crowd_walkers(code: Code) -> dict[str, Walker]:
    """A lone walker's table has `on tick` in it. A crowd runs that between ticks, so it must keep to itself."""
    walkers = find_walkers(code, is_alone=False)
    used = {field for walker in walkers.values() for field in (*walker.fields, *walker.counters)}
    for piece in (piece for own in bodies_from(code.functions["on_tick"]).values() for piece in own):
        if isinstance(piece, ir.ReadField | ir.WriteField):
            is_aloof = piece.field.owner == code.outline.world.name and piece.field not in used
        else:
            is_shown = isinstance(piece, ir.Primitive) and piece.name == "show"
            is_aloof = ALOOF_EFFECTS.issuperset(effects.own_effects(piece)) and not is_shown
        if not is_aloof:
            return dict.fromkeys(walkers, Walker(Obstacle(piece.span, "`on tick` uses what the agents do")))
    return walkers


def mind_each_other(walkers: list[Walker]) -> bool:
    """Whether one goes by a field that another counts in."""
    return any(field in other.fields for walker in walkers for field in walker.counters for other in walkers)


def _walker(kind: Kind, outline: Outline, hooks: dict[str, ir.Function], is_alone: bool) -> Walker:
    if "cell" in outline.world.events:
        return Walker(Obstacle(hooks["on_cell"].body[0].span, "the world has an `on cell`"))
    if kind.order == "random":
        return Walker(Obstacle(kind.span, "it steps in random order"))
    tick = ir.Function("", kind.span, INT, body=hooks["on_tick"].body * is_alone)
    tick.body += [*_for_kind(hooks["step_agent"].body, kind), *_for_kind(hooks["settle_agent"].body, kind)]
    # What a new agent does is left out: a tick that spawns is never in a table.
    bodies = bodies_from(tick, lambda function: function.is_dispatcher and function.symbol.startswith("spawn_"))
    pieces = [piece for own in bodies.values() for piece in own]
    if obstacle := next(_outside_influences(pieces), None) or next(
        Anchoring(bodies, (), any(outline.wraps)).obstacles(), None
    ):
        return Walker(Obstacle(obstacle.span, f"it {obstacle.reason}"))
    accesses = [piece for piece in pieces if isinstance(piece, ir.ReadField | ir.WriteField)]
    uses = Counter(access.field for access in accesses if access.field.owner in (kind.name, outline.world.name))
    additions = Counter(
        each.field for each in accesses if isinstance(each, ir.WriteField) and effects.old_value_in(each)
    )
    counters = [
        field for field in uses if uses[field] == 2 * additions[field] and field.type == INT and not field.ranged
    ]
    inputs = {
        each.variable.symbol
        for each in pieces
        if isinstance(each, ir.Load) and each.variable.shared and each.type != NOTHING
    }
    return Walker(None, tuple(field for field in uses if field not in counters), tuple(counters), tuple(sorted(inputs)))


def _for_kind(statements: list[ir.Statement], kind: Kind) -> list[ir.Statement]:
    """This kind's part of a hook that asks each agent for its kind."""
    match statements:
        case [ir.If(condition=ir.Operation(operands=[ir.Primitive(name="kind_of"), ir.Constant() as number])) as test]:
            return test.then if number.value == kind.number else _for_kind(test.otherwise, kind)
    return statements


def _outside_influences(pieces: list[ir.Piece]) -> Iterator[Obstacle]:
    shown = {part for piece in pieces for part in effects.shown_parts(piece)}
    for piece in pieces:
        for effect in effects.own_effects(piece):
            if effect not in FOLLOWED_EFFECTS and not (effect == Reads.IDENTITY and piece in shown):
                yield Obstacle(piece.span, effect)
        match piece:
            case ir.Primitive(name=name, entry=entry) if name not in FOLLOWED_PLACES:
                if entry.facts.places in (Places.GIVES, Places.SHIFTS, Places.VISITS):
                    yield Obstacle(piece.span, "finds places in a way that a table cannot follow")
            case ir.Load(variable=variable) if variable.shared and kinds_in(piece.type):
                yield Obstacle(piece.span, OTHER_AGENT)
            case ir.ReadField(field=field) | ir.WriteField(field=field) if field.is_list:
                yield Obstacle(piece.span, "uses a list in a field")
            case ir.ReadField(field=field) | ir.WriteField(field=field) if kinds_in(field.type):
                yield Obstacle(piece.span, OTHER_AGENT)
