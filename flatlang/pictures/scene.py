"""Takes a part of a world and leaves a scene: a colour for each cell, or block of cells, and the agents on them.

A scene holds nothing of the world, so it can be drawn later. On hex its box is staggered, as `engine.views` explains.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy

from flatlang.engine import views
from flatlang.engine.maps import first_field
from flatlang.engine.views import Box, Crowd, Patch
from flatlang.engine.world import World
from flatlang.language.outline import Field
from flatlang.language.types import TEXT
from flatlang.pictures import palette
from flatlang.pictures.plain import speller

if TYPE_CHECKING:
    from flatlang.engine.views import Array

# How strongly the emptiest block shows its marked cells, beside the fullest. Without it thin lines would fade away.
FAINTEST = 0.45
# In a larger box, letters would be too small to read.
LETTERED_CELLS = 80 * 80
# Glyphs that mean no more than empty and full, which the colour tells.
PLAIN_GLYPHS = ".#"


@dataclass
class Scene:
    box: Box
    step: int  # cells along the side of a block
    hex: bool
    colors: Array  # by row, column and channel
    blank: palette.Color  # of a cell that is not marked
    ground: palette.Color  # of what lies around the box
    agents: Crowd  # the last to be spawned of those on each block
    letters: list[tuple[int, int, str]]  # of a text field, by x and y

    def reframed(self, box: Box, step: int) -> Scene:
        """As it looks in a box that holds its own, with blocks that are no smaller."""
        colors, own = _filled(box, step, self.ground), self.box
        down, across = (
            numpy.array([(start + number * self.step) // step for number in range(count)])
            for start, count in zip((box.top - own.top, own.left - box.left), self.colors.shape, strict=False)
        )
        if step == self.step:
            colors[down[0] : down[-1] + 1, across[0] : across[-1] + 1] = self.colors
        else:
            rows, columns = numpy.nonzero((self.colors != numpy.array(self.ground, numpy.uint8)).any(axis=-1))
            _paint(colors, [Patch(down[rows], across[columns], self.colors[rows, columns], 1)], mixing=True)
        return replace(self, box=box, step=step, colors=colors)

    def agent_blocks(self) -> tuple[Array, Array]:
        rows, columns, _ = views.blocks_of(self.agents.xs, self.agents.ys, self.box, self.step, self.hex)
        return rows, columns

    def colors_with_agents(self) -> Array:
        colors: Array = self.colors.copy()
        colors[self.agent_blocks()] = palette.kind_colors(self.agents.kinds)
        return colors


def whole_box(world: World) -> Box:
    """The bounding box, with a margin around an unbounded world."""
    box = views.bounding_box(world, world.outline.hex)
    margin = 0 if world.outline.bounded else 1 + max(box.width, box.height) // 40
    return Box(box.left - margin, box.bottom - margin, box.width + 2 * margin, box.height + 2 * margin)


def scene_of(world: World, box: Box, step: int) -> Scene:
    hexagonal, field = world.outline.hex, first_field(world.outline)
    colors, blank = _cell_colors(world, field, box, step) if field else (_filled(box, step), palette.GROUND)
    ground = palette.OFF_WORLD if world.outline.bounded else blank
    if world.outline.bounded:
        colors[~on_world(world, box, step)] = ground
    agents = views.crowd(world)
    rows, columns, inside = views.blocks_of(agents.xs, agents.ys, box, step, hexagonal)
    _, from_last = numpy.unique((rows * colors.shape[1] + columns)[::-1], return_index=True)
    shown = numpy.flatnonzero(inside)[::-1][from_last]
    agents = Crowd(*(column[shown] for column in agents))
    return Scene(box, step, hexagonal, colors, blank, ground, agents, _letters(world, field, box, step))


def on_world(world: World, box: Box, step: int) -> Array:
    """Which blocks have a cell of a bounded world."""
    assert world.shape
    rows, columns = box.blocks(step)
    ys, xs = box.top - step * numpy.arange(rows)[:, None], box.left + step * numpy.arange(columns)
    starts = ys // 2 * world.outline.hex
    found: Array = (ys >= 0) & (ys - step + 1 < world.shape.height) & (starts < xs + step)
    return found & (xs < starts + world.shape.width)


def _filled(box: Box, step: int, color: palette.Color = palette.GROUND) -> Array:
    rows, columns = box.blocks(step)
    return numpy.tile(numpy.array(color, numpy.uint8), (rows, columns, 1))


def _cell_colors(world: World, field: Field, box: Box, step: int) -> tuple[Array, palette.Color]:
    hexagonal = world.outline.hex
    paint = palette.painter(world, field, (patch.values for patch in views.patches(world, field, box, step, hexagonal)))
    ground: palette.Color = tuple(paint(numpy.array([views.default_of(world, field)]))[0].tolist())
    colors, patches = _filled(box, step, ground), views.patches(world, field, box, step, hexagonal)
    _paint(colors, (patch._replace(values=paint(patch.values)) for patch in patches), mixing=step > 1)
    return colors, ground


def _paint(colors: Array, patches: Iterable[Patch], mixing: bool) -> None:
    """The patches' values are colours. With `mixing`, several of them may fall on one block."""
    blocks = colors.reshape(-1, 3)
    # For each block, the sums of its marked cells' channels, and their count.
    sums = numpy.zeros((4, len(blocks) * mixing), numpy.float32)
    for patch in patches:
        places = patch.rows * colors.shape[1] + patch.columns
        if not mixing:
            blocks[places] = patch.values
            continue
        for total, channel in zip(sums, [*patch.values.T, numpy.ones(len(places))], strict=True):
            numpy.add.at(total, places, channel.astype(numpy.float32) * float(patch.weight))
    marked = numpy.flatnonzero(sums[3] > 0)
    counts, blank = sums[3, marked, None], blocks[marked]
    strength = FAINTEST + (1 - FAINTEST) * counts / counts.max(initial=1)
    blocks[marked] = numpy.rint(blank + (sums[:3, marked].T / counts - blank) * strength)


def _letters(world: World, field: Field | None, box: Box, step: int) -> list[tuple[int, int, str]]:
    if field is None or field.type != TEXT or step > 1 or box.width * box.height > LETTERED_CELLS:
        return []
    spell = speller(world, field)
    return [
        (box.left + column, box.top - row, spell(code))
        for patch in views.patches(world, field, box, staggered=world.outline.hex)
        for row, column, code in zip(*(part.tolist() for part in patch[:3]), strict=True)
        if spell(code) not in PLAIN_GLYPHS
    ]
