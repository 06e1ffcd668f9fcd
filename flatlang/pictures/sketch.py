"""Takes a part of a world and leaves a sketch: layers over its cells, or blocks of cells, and the agents on them.

A sketch holds nothing of the world, so it can be coloured later, on a scale that suits a whole run. On hex its box is
staggered, as `engine.views` explains.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy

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
    """The agents in a box, in spawn order."""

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

    @property
    def nbytes(self) -> int:
        arrays = [self.inside, self.labels, *self.agents, *(array for layer in self.layers for array in layer[:3])]
        return sum(array.nbytes for array in arrays if array is not None)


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
        coats, drawn_labels, is_covered = _drawn_cells(world, box, step)
        layers = [_coat(coats, 1 if coats.shape[:2] == box.blocks(step) else step)]
        if step == 1 and drawn_labels.any():
            labels = drawn_labels if labels is None else numpy.where(drawn_labels, drawn_labels, labels)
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

    stored = (
        views.stored_plane(world, field, box, world.outline.hex) if step == 1 and palette.is_simple(field) else None
    )
    if stored is not None:
        marked = numpy.flatnonzero(stored != 0)
        amounts = views.decoded(world, field, 0, stored.take(marked))
        layer = Layer(marked.astype(numpy.int32), (coloring.paint or numpy.asarray)(amounts))
    elif step == 1:
        blocks, values, _ = zip(*parts(), strict=True)
        layer = Layer(numpy.concatenate(blocks), numpy.concatenate(values))
    else:
        layer = mixed(parts(), box, step)
    return layer._replace(scaled=coloring if is_scaled else None)


def _patches(world: World, field: Field, box: Box, step: int) -> Iterator[Patch]:
    for word in range(field.words_up_to(int(views.default_of(world, field)) if field.is_list else 0)):
        for patch in views.patches(world, field, box, step, world.outline.hex, word):
            yield patch if palette.is_simple(field) else patch._replace(values=numpy.ones(len(patch.values), bool))


def mixed(parts: Iterable[tuple[Array, Array, int]], box: Box, step: int) -> Layer:
    """From the blocks, values and weight of cells."""
    rows, columns = box.blocks(step)
    totals = numpy.zeros((4, rows * columns))  # of the cells, and of each channel
    for blocks, values, weight in parts:
        channels = [numpy.ones(len(blocks)), *numpy.atleast_2d(values.T)]
        totals = totals[: len(channels)]
        with numpy.errstate(all="ignore"):
            for total, channel in zip(totals, channels, strict=True):
                numpy.add.at(total, blocks, channel * float(weight))
    return _means(totals[0], totals[1:])


def _means(counts: Array, sums: Array) -> Layer:
    """`sums` has a row for each channel. A block is fainter the fewer its cells are."""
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


def _drawn_cells(world: World, box: Box, step: int) -> tuple[Array, Array, bool]:
    """The coats and labels of the box's cells, or of one for each block, and whether they hide the default look."""
    is_sampled = step > 1 and box.width * box.height > DRAWN_CELLS
    xs: Array
    if not is_sampled:
        ys, xs = box.top - numpy.arange(box.height)[:, None], box.left + numpy.arange(box.width)
        xs = xs - (ys >> 1) if world.outline.hex else xs
    else:
        xs, ys = views.samples(world, box, step)
    is_cell = numpy.ones(1, bool)
    if world.outline.bounded and world.shape:
        is_cell = ((xs >= 0) & (xs < world.shape.width)) & ((ys >= 0) & (ys < world.shape.height))
    xs, ys = numpy.broadcast_arrays(xs, ys)
    if is_cell.all():
        looks = easel.of_cells(world, xs.ravel(), ys.ravel(), is_sampled)
        coats, labels = looks.coats.reshape(*xs.shape, 4), looks.labels.reshape(xs.shape)
    else:
        looks = easel.of_cells(world, xs[is_cell], ys[is_cell], is_sampled)
        coats, labels = numpy.zeros((*xs.shape, 4), numpy.uint8), numpy.zeros(xs.shape, numpy.uint32)
        coats[is_cell], labels[is_cell] = looks.coats, looks.labels
    return coats, labels, bool(looks.coats[:, 3].min(initial=255) == 255)


def _coat(coats: Array, step: int) -> Layer:
    """With so many coats along the side of a block."""
    if step == 1:
        blocks = numpy.flatnonzero(coats[..., 3]).astype(numpy.int32)
        painted = coats.reshape(-1, 4).take(blocks, axis=0)
        covers = painted[:, 3]
        return Layer(blocks, painted[:, :3].copy(), FULL if (covers == 255).all() else covers / numpy.float32(255))
    counts, sums = _block_sums(coats[..., 3:] > 0, step)[:, 0], _block_sums(coats, step)
    blocks, values, strengths, _ = _means(counts, sums.T)
    return Layer(blocks, values[:, :3], strengths * (values[:, 3] / numpy.float32(255)))


def _block_sums(cells: Array, step: int) -> Array:
    # Whole rows add up several times faster than `reduceat` can.
    bands = numpy.array([cells[row : row + step].sum(0, numpy.uint32) for row in range(0, len(cells), step)])
    sums: Array = numpy.add.reduceat(bands, range(0, cells.shape[1], step), axis=1, dtype=numpy.uint32)
    return sums.reshape(-1, cells.shape[2])


def _figures(world: World, box: Box) -> Figures:
    crowd = views.crowd(world)
    inside = views.blocks_of(crowd.xs, crowd.ys, box, 1, world.outline.hex)[2]
    crowd = views.AgentColumns(*(column[inside] for column in crowd))
    colors = palette.kind_colors(crowd.kinds)
    if not any(kind.is_drawn for kind in world.outline.kinds.values()):
        return Figures(*crowd, colors, numpy.zeros(len(colors), numpy.uint32), numpy.zeros(len(colors), numpy.uint8))
    looks = easel.of_agents(world, crowd.records)
    colors = palette.blended(colors, looks.coats[:, :3], looks.coats[:, 3] / 255)
    return Figures(*crowd, colors, looks.labels, looks.shapes)
