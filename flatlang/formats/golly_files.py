"""Takes a world and leaves it as a Golly pattern, in which state n is the first cell field's value number n."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy

from flatlang.base import limits
from flatlang.base.subset import Fault
from flatlang.engine import views
from flatlang.engine.maps import SPACE, first_field
from flatlang.engine.views import Box
from flatlang.engine.world import World
from flatlang.formats.golly_maps import edges_suffix, followed_rule
from flatlang.golly.rle import plaintext, sparse_rle_text
from flatlang.language.outline import Field
from flatlang.pictures.plain import check_spelled_size

if TYPE_CHECKING:
    from flatlang.engine.views import Array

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
    """That of a world that follows a standard rule, and otherwise none."""
    shape, rule = world.made_shape(), followed_rule(world)
    return rule and rule + edges_suffix(world, shape.width, shape.height)


def _cells(world: World, box: Box) -> tuple[Array, Array, Array]:
    """The row, column and state of each cell that must be written, in reading order."""
    nothing = numpy.zeros(0, numpy.int64)
    field = _state_field(world)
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


def _state_field(world: World) -> Field | None:
    fields = world.outline.cells
    return fields.get("live", fields.get("state")) if followed_rule(world) else first_field(world.outline)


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
