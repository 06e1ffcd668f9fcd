"""Takes a part of a world and leaves a scene: a colour for each cell, or block of cells, and the agents on them.

A scene holds nothing of the world, so it can be drawn later. On hex its box is staggered, as `engine.views` explains.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy

from flatlang.engine import views
from flatlang.engine.maps import first_field
from flatlang.engine.views import Box, Crowd
from flatlang.engine.world import World
from flatlang.model import Field
from flatlang.pictures import palette

if TYPE_CHECKING:
    from flatlang.engine.views import Array

# How strongly the emptiest block shows its marked cells, beside the fullest. Without it thin lines would fade away.
FAINTEST = 0.45


@dataclass
class Scene:
    box: Box
    step: int  # cells along the side of a block
    hex: bool
    colors: Array  # by row, column and channel
    blank: palette.Color  # of a cell that is not marked
    ground: palette.Color  # of what lies around the box
    agents: Crowd  # the last to be spawned of those on each block

    def agent_blocks(self) -> tuple[Array, Array]:
        rows, columns, _ = views.blocks_of(self.agents.xs, self.agents.ys, self.box, self.step, self.hex)
        return rows, columns

    def colors_with_agents(self) -> Array:
        colors: Array = self.colors.copy()
        colors[self.agent_blocks()] = palette.kind_colors(self.agents.kinds)
        return colors


def whole_box(world: World) -> Box:
    """The bounding box, with some air around an unbounded world."""
    box = views.bounding_box(world, world.outline.hex)
    air = 0 if world.outline.bounded else 1 + max(box.width, box.height) // 40
    return Box(box.left - air, box.bottom - air, box.width + 2 * air, box.height + 2 * air)


def scene_of(world: World, box: Box, step: int) -> Scene:
    hexagonal, field = world.outline.hex, first_field(world.outline)
    colors, blank = _cell_colors(world, field, box, step) if field else (filled(box, step), palette.GROUND)
    ground = palette.OFF_WORLD if world.outline.bounded else blank
    if world.outline.bounded:
        colors[~on_world(world, box, step)] = ground
    agents = views.crowd(world)
    rows, columns, inside = views.blocks_of(agents.xs, agents.ys, box, step, hexagonal)
    _, from_last = numpy.unique((rows * colors.shape[1] + columns)[::-1], return_index=True)
    shown = numpy.flatnonzero(inside)[::-1][from_last]
    return Scene(box, step, hexagonal, colors, blank, ground, Crowd(*(column[shown] for column in agents)))


def on_world(world: World, box: Box, step: int) -> Array:
    """Which blocks have a cell of a bounded world."""
    assert world.shape
    rows, columns = box.blocks(step)
    ys, xs = box.top - step * numpy.arange(rows)[:, None], box.left + step * numpy.arange(columns)
    starts = ys // 2 * world.outline.hex
    found: Array = (ys >= 0) & (ys - step + 1 < world.shape.height) & (starts < xs + step)
    return found & (xs < starts + world.shape.width)


def filled(box: Box, step: int, color: palette.Color = palette.GROUND) -> Array:
    rows, columns = box.blocks(step)
    return numpy.tile(numpy.array(color, numpy.uint8), (rows, columns, 1))


def _cell_colors(world: World, field: Field, box: Box, step: int) -> tuple[Array, palette.Color]:
    hexagonal = world.outline.hex
    paint = palette.painter(world, field, (patch.values for patch in views.patches(world, field, box, step, hexagonal)))
    ground: palette.Color = tuple(paint(numpy.array([views.default_of(world, field)]))[0].tolist())
    colors = filled(box, step, ground)
    blocks = colors.reshape(-1, 3)
    # For each block, the sums of its marked cells' channels, and their count.
    sums = numpy.zeros((4, len(blocks) * (step > 1)), numpy.float32)
    for patch in views.patches(world, field, box, step, hexagonal):
        places, painted = patch.rows * colors.shape[1] + patch.columns, paint(patch.values)
        if step == 1:
            blocks[places] = painted
            continue
        for total, channel in zip(sums, [*painted.T, numpy.ones(len(places))], strict=True):
            numpy.add.at(total, places, channel.astype(numpy.float32) * patch.weight)
    marked = numpy.flatnonzero(sums[3])
    counts = sums[3, marked, None]
    strength = FAINTEST + (1 - FAINTEST) * counts / counts.max(initial=1)
    blocks[marked] = numpy.rint(ground + (sums[:3, marked].T / counts - ground) * strength)
    return colors, ground
