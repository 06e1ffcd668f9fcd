"""Takes a part of a world and leaves a sketch: layers over its cells, or blocks of cells, and the agents on them.

A sketch holds nothing of the world, so it can be coloured later, on a scale that suits a whole run. On hex its box is
staggered, as `engine.views` explains.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy

from flatlang.builtins.drawing import NO_SHAPE
from flatlang.engine import views
from flatlang.engine.maps import first_field
from flatlang.engine.views import Box, Patch
from flatlang.engine.world import World
from flatlang.language.outline import Field
from flatlang.language.types import BOOL, TEXT
from flatlang.pictures import easel, palette
from flatlang.pictures.palette import Coloring
from flatlang.pictures.plain import speller

if TYPE_CHECKING:
    from flatlang.engine.views import Array

# How strongly the emptiest block shows its marked cells, beside the fullest. Without it thin lines would fade away.
FAINTEST = 0.45
# How strongly a bool shows on a cell that an earlier field has coloured.
TINT = 0.45
# In a larger box, `on draw` runs for one cell of each block.
DRAWN_CELLS = 1 << 21
# Glyphs that mean no more than empty and full, which the colour tells.
PLAIN_GLYPHS = ".#"
FULL = numpy.ones(1, numpy.float32)


class Layer(NamedTuple):
    blocks: Array  # numbered row by row
    values: Array  # colours, or the amounts of a field that has no fixed scale
    strengths: Array = FULL  # for each, or one for all
    scaled: Coloring | None = None  # of the amounts


class Figures(NamedTuple):
    """The agents that can be seen, in spawn order."""

    records: Array
    kinds: Array
    xs: Array
    ys: Array
    headings: Array
    colors: Array
    labels: Array
    shapes: Array

    def picked(self, which: Array) -> Figures:
        return Figures(*(column[which] for column in self))


@dataclass
class Sketch:
    box: Box
    step: int  # cells along the side of a block
    hex: bool
    base: Coloring | None  # that of the first field, whose default fills the box
    layers: list[Layer]  # from the bottom up
    inside: Array | None  # which blocks have a cell of a bounded world
    labels: Array | None  # by row and column, for blocks of one cell: a character's code, or 0
    agents: Figures


def whole_box(world: World) -> Box:
    """The bounding box, with a margin around an unbounded world."""
    box = views.bounding_box(world, world.outline.hex)
    margin = 0 if world.outline.bounded else 1 + max(box.width, box.height) // 40
    return Box(box.left - margin, box.bottom - margin, box.width + 2 * margin, box.height + 2 * margin)


def sketch_of(world: World, box: Box, step: int) -> Sketch:
    colorings, inside = palette.colorings(world), _on_world(world, box, step) if world.outline.bounded else None
    layers, labels = [], _letters(world, box) if step == 1 else None
    is_covered = False
    if world.outline.world.is_drawn:
        blocks, looks = _drawn_cells(world, box, step)
        painted = slice(None) if looks.covers.all() else looks.covers > 0
        layers = [_coat(blocks[painted], looks.colors[painted], looks.covers[painted], box, step)]
        is_covered = bool((looks.covers == 255).all())
        if step == 1 and len(labelled := numpy.flatnonzero(looks.labels)):
            labels = numpy.zeros(box.blocks(1), numpy.uint32) if labels is None else labels
            labels.reshape(-1)[blocks[labelled]] = looks.labels[labelled]
    layers[:0] = [] if is_covered else _field_layers(world, colorings, box, step)
    base = next(iter(colorings.values()), None)
    return Sketch(box, step, world.outline.hex, base, layers, inside, labels, _figures(world, box))


def _on_world(world: World, box: Box, step: int) -> Array:
    assert world.shape
    rows, columns = box.blocks(step)
    ys, xs = box.top - step * numpy.arange(rows)[:, None], box.left + step * numpy.arange(columns)
    starts = ys // 2 * world.outline.hex
    found: Array = (ys >= 0) & (ys - step + 1 < world.shape.height) & (starts < xs + step)
    return found & (xs < starts + world.shape.width)


# ---- The default look


def _field_layers(world: World, colorings: dict[Field, Coloring], box: Box, step: int) -> list[Layer]:
    """The first field that marks a cell gives its colour."""
    layers = {field: _field_layer(world, field, coloring, box, step) for field, coloring in colorings.items()}
    flags = [layer for field, layer in [*layers.items()][1:] if field.type == BOOL]
    tints = [each._replace(strengths=TINT * each.strengths) for each in flags]
    return [*reversed(layers.values()), *tints]


def _field_layer(world: World, field: Field, coloring: Coloring, box: Box, step: int) -> Layer:
    columns, is_scaled = box.blocks(step)[1], coloring.paint is None

    def parts() -> Iterator[tuple[Array, Array, int]]:
        yield numpy.zeros(0, numpy.int32), numpy.zeros(0) if is_scaled else numpy.zeros((0, 3), numpy.uint8), 1
        for rows, across, values, weight in _patches(world, field, box, step):
            yield (rows * columns + across).astype(numpy.int32), (coloring.paint or numpy.asarray)(values), weight

    if step == 1:
        blocks, values, _ = zip(*parts(), strict=True)
        layer = Layer(numpy.concatenate(blocks), numpy.concatenate(values))
    else:
        layer = mixed(parts(), box, step)
    return layer._replace(scaled=coloring if is_scaled else None)


def _patches(world: World, field: Field, box: Box, step: int) -> Iterator[Patch]:
    for word in range(field.words):
        for patch in views.patches(world, field, box, step, world.outline.hex, word):
            yield patch if palette.is_simple(field) else patch._replace(values=numpy.ones(len(patch.values), bool))


def mixed(parts: Iterable[tuple[Array, Array, int]], box: Box, step: int) -> Layer:
    """From the blocks, values and weight of cells. A block has their mean, and is fainter the fewer they are."""
    rows, columns = box.blocks(step)
    counts, sums = numpy.zeros(rows * columns), numpy.zeros((1, 1))
    for blocks, values, weight in parts:
        counts += weight * numpy.bincount(blocks, minlength=len(counts))
        channels = numpy.atleast_2d(values.T)
        sums = sums + weight * numpy.array([numpy.bincount(blocks, each, len(counts)) for each in channels])
    marked = numpy.flatnonzero(counts).astype(numpy.int32)
    means = numpy.nan_to_num(sums[:, marked] / counts[marked]).T
    strengths = (FAINTEST + (1 - FAINTEST) * counts[marked] / counts.max(initial=1)).astype(numpy.float32)
    return Layer(marked, means[:, 0] if len(sums) == 1 else numpy.rint(means).astype(numpy.uint8), strengths)


def _letters(world: World, box: Box) -> Array | None:
    field = first_field(world.outline)
    if field is None or field.type != TEXT:
        return None
    spell, window = speller(world, field), views.window(world, field, box, staggered=world.outline.hex)
    codes, places = numpy.unique(window, return_inverse=True)
    letters = [0 if (glyph := spell(code)) in PLAIN_GLYPHS + " " else ord(glyph) for code in codes.tolist()]
    return numpy.array(letters, numpy.uint32)[places].reshape(window.shape)


# ---- `on draw`


def _drawn_cells(world: World, box: Box, step: int) -> tuple[Array, easel.Looks]:
    """With the block of each."""
    rows, columns = box.blocks(step)
    blocks: Array
    if step == 1 or box.width * box.height <= DRAWN_CELLS:
        downs, acrosses = numpy.arange(box.height)[:, None], numpy.arange(box.width)
        blocks = (downs // step * columns).astype(numpy.int32) + (acrosses // step).astype(numpy.int32)
        ys, xs = numpy.broadcast_arrays(box.top - downs, box.left + acrosses)
        xs = xs - (ys >> 1) if world.outline.hex else xs
    else:
        blocks, (xs, ys) = numpy.arange(rows * columns).reshape(rows, columns), views.samples(world, box, step)
    kept: Array | slice = slice(None)
    if world.outline.bounded and world.shape:
        is_cell = ((xs >= 0) & (xs < world.shape.width) & (ys >= 0) & (ys < world.shape.height)).ravel()
        kept = kept if is_cell.all() else is_cell
    return blocks.ravel()[kept], easel.of_cells(world, xs.ravel()[kept], ys.ravel()[kept])


def _coat(blocks: Array, colors: Array, covers: Array, box: Box, step: int) -> Layer:
    if step == 1:
        return Layer(blocks, colors, FULL if (covers == 255).all() else covers / numpy.float32(255))
    blocks, values, strengths, _ = mixed([(blocks, numpy.column_stack([colors, covers]), 1)], box, step)
    return Layer(blocks, values[:, :3], strengths * (values[:, 3] / numpy.float32(255)))


def _figures(world: World, box: Box) -> Figures:
    crowd = views.crowd(world)
    inside = views.blocks_of(crowd.xs, crowd.ys, box, 1, world.outline.hex)[2]
    crowd = views.Crowd(*(column[inside] for column in crowd))
    colors = palette.kind_colors(crowd.kinds)
    if not any(kind.is_drawn for kind in world.outline.kinds.values()):
        return Figures(*crowd, colors, numpy.zeros(len(colors), numpy.uint32), numpy.zeros(len(colors), numpy.uint8))
    looks = easel.of_agents(world, crowd.records)
    figures = Figures(*crowd, palette.blended(colors, looks.colors, looks.covers / 255), looks.labels, looks.shapes)
    return figures.picked((looks.shapes != NO_SHAPE) | (looks.labels != 0))
