"""Takes a program and leaves what keeps its `on cell` from being hashed."""

from __future__ import annotations

from collections.abc import Iterator

from flatlang.analysis.effects import LOOP
from flatlang.analysis.places import WHERE_IT_IS, Anchoring, bodies_from
from flatlang.engine.beats import tick_obstacle
from flatlang.language.code import Code, Obstacle
from flatlang.language.primitives import Changes, Reads
from flatlang.language.types import kinds_in

# None of these can differ between two ticks of a world that has no agents, but for the cells and the beat.
HARMLESS = frozenset(
    [
        *(Reads.SHAPE, Reads.PARAMS, Reads.CELL, Reads.FIELD, Reads.SCRIPT_LIST, Reads.OCCUPANTS, Reads.POPULATION),
        *(Changes.ARGUMENT, Changes.DRAFT, LOOP),
    ]
)


def hashing_obstacle(code: Code) -> Obstacle | None:
    return next(_obstacles(code), None)


def _obstacles(code: Code) -> Iterator[Obstacle]:
    on_cell, outline = code.functions["on_cell"], code.outline
    yield from (Obstacle(span, f"it {_worded(each)}") for each, span in on_cell.effects.items() if each not in HARMLESS)
    for span, reason in Anchoring(bodies_from(on_cell), on_cell.parameters[:2], False).obstacles():
        yield Obstacle(span, "it depends on where the cell is" if reason == WHERE_IT_IS else f"it {reason}")
    yield from filter(None, [code.analysed(tick_obstacle)])
    for field in outline.cells.values():
        if kinds_in(field.type) or field.hidden:
            yield Obstacle(field.span, f"a cell field {'is `hidden`' if field.hidden else 'holds an agent'}")


def _worded(effect: str) -> str:
    return effect if isinstance(effect, Reads) else f"may {effect}"
