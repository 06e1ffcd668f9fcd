"""Takes a world and leaves its glyphs, top row first, as a map would spell them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from flatlang.base import limits
from flatlang.base.subset import Fault
from flatlang.builtins.drawing import ARROW_SHAPE, NO_SHAPE
from flatlang.engine import views
from flatlang.engine.maps import SPARE_GLYPHS, agent_glyphs, first_field, glyphs_of
from flatlang.engine.views import Box
from flatlang.engine.world import World
from flatlang.language import ir
from flatlang.language.code import Code
from flatlang.language.outline import Field, Kind
from flatlang.language.types import TEXT, Point
from flatlang.pictures import easel

ARROWS = "^↗>↘v↙<↖"
BLANK = "."
# Reading this many cells one by one is quicker than importing NumPy.
FEW_CELLS = 40_000


def plain_text(world: World) -> str:
    """Hex has a space between two cells, and each row starts half a cell to the right of the one below."""
    box = views.bounding_box(world)
    check_spelled_size(box.width + box.height * world.outline.hex, box.height)
    rows = []
    standing: dict[int, dict[int, str]] = {}
    for (x, y), glyph in _agent_glyphs(world):
        standing.setdefault(box.top - y, {})[x - box.left] = glyph
    for number, glyphs in enumerate(_rows(world, box)):
        if _has_labels(world, "draw_cell"):
            _label_row(world, glyphs, box.left, box.top - number)
        for column, glyph in standing.get(number, {}).items():
            glyphs[column] = glyph
        rows.append(" " * (box.height - 1 - number) + " ".join(glyphs) if world.outline.hex else "".join(glyphs))
    return "".join(row.rstrip(" ") + "\n" for row in rows)


def _has_labels(world: World, hook: str) -> bool:
    """A script that only paints pays nothing for that here."""
    return hook in world.code.analysed(_labelling)


def _labelling(code: Code) -> set[str]:
    return {
        hook
        for hook in ("draw_cell", "draw_agent")
        for piece in ir.walk_bodies(ir.reachable(code.functions[hook]))
        if isinstance(piece, ir.Primitive) and piece.name in ("set_label", "set_shape")
    }


def _agent_glyphs(world: World) -> Iterator[tuple[Point, str]]:
    usual, agents = cache(partial(agent_glyph, hexagonal=world.outline.hex)), [*views.living(world)]
    looks = [(0, ARROW_SHAPE)] * len(agents)
    if _has_labels(world, "draw_agent"):
        looks = easel.glyphs_of_agents(world, [agent.record for agent in agents])
    for (_, kind, place, heading), (label, shape) in zip(agents, looks, strict=True):
        if label or shape != NO_SHAPE:
            yield place, easel.character(label) if label else usual(kind, heading)


def _label_row(world: World, glyphs: list[str], left: int, y: int) -> None:
    for column, label in enumerate(easel.labels_of_row(world, range(left, left + len(glyphs)), y)):
        if label:
            glyphs[column] = easel.character(label)


def check_spelled_size(width: int, height: int) -> None:
    if width * height > limits.SPELLED_CELLS:
        title = "{:,} by {:,} is more than the limit of {:,} cells for a picture made of glyphs"
        raise Fault(title + "\nwrite a .png, which zooms out, or a .rle", width, height, limits.SPELLED_CELLS)


def _rows(world: World, box: Box) -> Iterator[list[str]]:
    if (field := first_field(world.outline)) is None:
        yield from ([BLANK] * box.width for _ in range(box.height))
        return
    spell = speller(world, field)
    if world.outline.bounded and box.width * box.height <= FEW_CELLS and (glyphs_of(field) or field.type == TEXT):
        for y in reversed(range(box.height)):
            row = (world.read(field, y * box.width + x) for x in range(box.width))
            yield [*map(spell, map(world.texts.code, row) if field.type == TEXT else row)]
        return
    rows_at_once = max(views.BATCH // box.width, 1)
    for top in range(box.top, box.bottom - 1, -rows_at_once):
        bottom = max(top - rows_at_once + 1, box.bottom)
        values = views.window(world, field, Box(box.left, bottom, box.width, top - bottom + 1))
        for row in (values[..., 0] if field.words > 1 else values).tolist():
            yield [*map(spell, row)]


def speller(world: World, field: Field) -> Callable[[Any], str]:
    """Gives the glyph for a value of `views.window`."""
    glyphs = glyphs_of(field)
    default = views.default_of(world, field) if field.type.name in ("real", "point", "agent", "tuple") else None

    @cache
    def spell(value: Any) -> str:
        match field.type.name:
            case "int":
                return "-" if value < 0 else SPARE_GLYPHS[value] if value < len(SPARE_GLYPHS) else "+"
            case "text":
                glyph = world.texts.text(value)[:1] or " "
                return glyph if glyph.isprintable() else "?"
            case "direction":
                return ARROWS[int(value)]
            case "bool" | "enum":
                return glyphs.get(value, "?")
        return BLANK if value == default else "#"

    return spell


def agent_glyph(kind: Kind, heading: int, hexagonal: bool) -> str:
    if len(set(kind.glyphs)) == 1:
        return kind.glyphs[0]
    return next((glyph for glyph, way in agent_glyphs(kind, hexagonal).items() if way == heading), ARROWS[heading])
