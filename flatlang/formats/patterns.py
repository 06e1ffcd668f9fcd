"""Takes a world and leaves it as a Golly pattern, in which state n is the first cell field's value number n."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy

from flatlang.base import limits
from flatlang.base.golly import plaintext, sparse_rle_text
from flatlang.base.subset import Fault
from flatlang.engine import views
from flatlang.engine.maps import SPACE, first_field
from flatlang.engine.views import Box
from flatlang.engine.world import World
from flatlang.language.outline import Field
from flatlang.pictures.plain import check_spelled_size

if TYPE_CHECKING:
    from flatlang.engine.views import Array

# Where the namespace keeps the two constants that the rule `life` derives from its argument.
LIFE_COUNTS = r"r0_\d+_(born|survives)"
# Memory that sorting and spelling take at their peak.
BYTES_FOR_A_CELL = 120


def rle_of(world: World) -> str:
    box = views.bounding_box(world, with_agents=False)
    if max(box.width, box.height) > limits.PATTERN_SIDE:
        raise Fault("{:,} by {:,} is more than the limit of {:,} cells a side", *box[2:], limits.PATTERN_SIDE)
    return sparse_rle_text(box.blocks(1), *_cells(world, box), golly_rule(world))


def plaintext_of(world: World) -> str:
    box = views.bounding_box(world, with_agents=False)
    check_spelled_size(box.width, box.height)
    rows, columns, states = _cells(world, box)
    grid = numpy.zeros(box.blocks(1), states.dtype)
    grid[rows, columns] = states
    return plaintext(grid)


def golly_rule(world: World) -> str:
    """That of a world that follows `life`, and otherwise none."""
    outline = world.outline
    counts = {found[1]: value for name, value in world.names.items() if (found := re.fullmatch(LIFE_COUNTS, name))}
    if "life" not in outline.world.rules or len(counts) < 2:
        return ""
    assert world.shape
    born, survives = ("".join(map(str, sorted(set(counts[name])))) for name in ("born", "survives"))
    # Golly has no cylinder with ends. The nearest is a tube, whose length is written as 0.
    is_joined = any(outline.wraps)
    width, height = (
        world.shape.width * (outline.wrap_x == is_joined),
        world.shape.height * (outline.wrap_y == is_joined),
    )
    grid = f":{'T' if is_joined else 'P'}{width},{height}" if outline.bounded else ""
    return f"B{born}/S{survives}{'H' * outline.hex}{grid}"


def _cells(world: World, box: Box) -> tuple[Array, Array, Array]:
    """The row, column and state of each cell that must be written, in reading order."""
    nothing = numpy.zeros(0, numpy.int64)
    field = world.outline.cells.get("live") if golly_rule(world) else first_field(world.outline)
    if field is None:
        return nothing, nothing, nothing
    if _states(world, field, numpy.array([views.default_of(world, field)]))[0]:
        # A map pads a short row with the default, so cells of state 0 are written out too.
        _check_count(world, box.width * box.height)
        rows, columns = numpy.indices(box.blocks(1)).reshape(2, -1)
        return rows, columns, _states(world, field, views.window(world, field, box).ravel())
    found = [(nothing, nothing, nothing)]
    for patch in views.patches(world, field, box):
        found.append((patch.rows, patch.columns, _states(world, field, patch.values)))
        _check_count(world, sum(len(rows) for rows, _, _ in found))
    rows, columns, states = map(numpy.concatenate, zip(*found, strict=True))
    order = numpy.lexsort((columns, rows))
    return rows[order], columns[order], states[order]


def _check_count(world: World, count: int) -> None:
    if count > limits.PATTERN_CELLS:
        title = "the pattern would have more than the limit of {:,} cells\nwrite a .png, which zooms out"
        raise Fault(title, limits.PATTERN_CELLS)
    world.budget.reserve(count * BYTES_FOR_A_CELL)


def _states(world: World, field: Field, values: Array) -> Array:
    if field.type.name in ("real", "point", "agent", "tuple"):
        title = "a pattern holds numbered states, and the first cell field, `{}`, is of type {}"
        raise Fault(title + "\nput a bool, an enum or a range first, or write a .png", field.name, field.type)
    if field.type.name == "text":
        return values ^ SPACE
    return values.astype(numpy.int64) - (world.declared[field.key].low if field.ranged else 0)
