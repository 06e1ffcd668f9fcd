"""Takes a sketch and leaves a scene: a colour for each cell, or block of cells, and the agent that shows on it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy

from flatlang.base.colors import Color
from flatlang.builtins.drawing import NO_SHAPE
from flatlang.engine import views
from flatlang.engine.views import Box
from flatlang.engine.world import World
from flatlang.pictures import palette
from flatlang.pictures.sketch import FULL, Figures, Layer, Sketch, mixed, sketch_of

if TYPE_CHECKING:
    from flatlang.engine.views import Array

Scales = dict[str, tuple[float, float]]  # the lowest and highest amount of each field that has no fixed scale


@dataclass
class Scene:
    box: Box
    step: int  # cells along the side of a block
    hex: bool
    colors: Array  # by row, column and channel
    blank: Color  # of a cell that is not marked
    ground: Color  # of what lies around the box
    inside: Array | None  # as a sketch has it
    labels: Array | None  # likewise
    agents: Figures  # the last to be spawned of those on each block
    crowds: Array  # for each of those, how many are on its cell

    def reframed(self, box: Box, step: int) -> Scene:
        """As it looks in a box that holds its own, with blocks that are no smaller."""
        if (box, step) == (self.box, self.step):
            return self
        colors, own, labels = _filled(box, step, self.ground), self.box, None
        down, across = (
            numpy.array([(start + number * self.step) // step for number in range(count)])
            for start, count in zip((box.top - own.top, own.left - box.left), self.colors.shape, strict=False)
        )
        if step == self.step:
            part = numpy.s_[down[0] : down[-1] + 1, across[0] : across[-1] + 1]
            colors[part] = self.colors
            if self.labels is not None:
                labels = numpy.zeros(box.blocks(1), numpy.uint32)
                labels[part] = self.labels
        else:
            rows, columns = numpy.nonzero((self.colors != numpy.array(self.ground, numpy.uint8)).any(axis=-1))
            blocks = down[rows] * colors.shape[1] + across[columns]
            _lay(colors, mixed([(blocks, self.colors[rows, columns], 1)], box, step), {})
        return replace(self, box=box, step=step, colors=colors, inside=None, labels=labels)

    def agent_blocks(self) -> tuple[Array, Array]:
        rows, columns, _ = views.blocks_of(self.agents.xs, self.agents.ys, self.box, self.step, self.hex)
        return rows, columns

    def colors_with_agents(self) -> Array:
        colors: Array = self.colors.copy()
        colors[self.agent_blocks()] = palette.crowded(self.agents.colors, self.crowds)
        return colors


def scene_of(world: World, box: Box, step: int) -> Scene:
    sketch = sketch_of(world, box, step)
    return colored(sketch, scales_of([sketch]))


def scales_of(sketches: Iterable[Sketch], earlier: Scales | None = None) -> Scales:
    scales = dict(earlier or {})
    for _, values, _, scaled in (layer for sketch in sketches for layer in sketch.layers):
        if scaled:
            low, high = scales.get(scaled.key, (scaled.default, scaled.default))
            scales[scaled.key] = float(values.min(initial=low)), float(values.max(initial=high))
    return scales


def colored(sketch: Sketch, scales: Scales) -> Scene:
    box, step, base = sketch.box, sketch.step, sketch.base
    blank = _color(base.colors(numpy.array([base.default]), scales)[0]) if base else palette.GROUND
    colors = _filled(box, step, blank)
    for layer in sketch.layers:
        _lay(colors, layer, scales)
    ground = palette.OFF_WORLD
    if sketch.inside is not None:
        colors[~sketch.inside] = ground
    else:
        # `on draw` may paint empty space too, and a picture of an unbounded world has that in its margin.
        ground = blank = _color(colors[0, 0]) if (colors[0] == colors[-1, -1]).all() else blank
    agents = sketch.agents.picked((sketch.agents.shapes != NO_SHAPE) | (sketch.agents.labels != 0))
    rows, columns, _ = views.blocks_of(agents.xs, agents.ys, box, step, sketch.hex)
    _, from_last, crowds = numpy.unique((rows * colors.shape[1] + columns)[::-1], True, return_counts=True)
    shown = agents.picked(len(rows) - 1 - from_last)
    crowds = crowds if step == 1 else numpy.ones_like(crowds)
    return Scene(box, step, sketch.hex, colors, blank, ground, sketch.inside, sketch.labels, shown, crowds)


def _color(channels: Array) -> Color:
    red, green, blue = channels.tolist()
    return red, green, blue


def _filled(box: Box, step: int, color: Color) -> Array:
    rows, columns = box.blocks(step)
    return numpy.tile(numpy.array(color * columns, numpy.uint8), rows).reshape(rows, columns, 3)


def _lay(colors: Array, layer: Layer, scales: Scales) -> None:
    blocks, over = colors.reshape(-1, 3), layer.scaled.colors(layer.values, scales) if layer.scaled else layer.values
    if layer.strengths is not FULL:
        over = palette.blended(blocks.take(layer.blocks, axis=0), over, layer.strengths)
    # As one item each, colours are copied several times faster.
    blocks.view("V3")[layer.blocks, 0] = numpy.ascontiguousarray(over).view("V3")[:, 0]
