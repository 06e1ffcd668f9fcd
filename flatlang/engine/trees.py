"""The cells of an unbounded world as a quadtree whose equal parts are shared, so that its size is no limit."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy

from flatlang.base.limits import QUADTREE_LEVELS
from flatlang.engine.layout import Slot
from flatlang.engine.rays import Bounds
from flatlang.kernel.shared import CHUNK_SIDE
from flatlang.language.types import Point

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]

TREE_LEAF, CHUNK_HEIGHT = 16, 2
WIDEST_TREE = 2**QUADTREE_LEVELS
CORNERS = numpy.array([(0, 0), (1, 0), (0, 1), (1, 1)])
# Nodes that are opened in one go.
NODES_IN_A_BATCH = 4096
# The ways in which a box has a side, on squares and on hex.
OUTWARDS = ((0, 1), (0, -1), (1, 0), (-1, 0), (2, 1), (-2, -1))


def quartered(blocks: Array) -> Array:
    count, side, _, size = blocks.shape
    return (
        blocks.reshape(count, 2, side // 2, 2, side // 2, size).swapaxes(2, 3).reshape(-1, side // 2, side // 2, size)
    )


def joined_blocks(quarters: Array) -> Array:
    count, _, side, _, size = quarters.shape
    return quarters.reshape(count, 2, 2, side, side, size).swapaxes(2, 3).reshape(count, 2 * side, 2 * side, size)


@dataclass(frozen=True, eq=False)
class Tree:
    """Its middle is at (0, 0), and it is at least two chunks wide. A leaf has height 0.

    At each height node 0 is blank. The root is the last at the top, and a node may be blank or unused.
    """

    leaves: Array  # bytes as a world stores them, by leaf, y, x and byte
    levels: tuple[Array, ...]  # from height 1 up: each node's quarters, in the order of CORNERS

    @classmethod
    def blank(cls, cell_bytes: int) -> Tree:
        leaves = numpy.zeros((1, TREE_LEAF, TREE_LEAF, cell_bytes), numpy.uint8)
        return cls(leaves, (numpy.zeros((1, 4), numpy.uint32),) * (CHUNK_HEIGHT + 1))

    @property
    def side(self) -> int:
        return TREE_LEAF << len(self.levels)

    @cached_property
    def _populations(self) -> list[Array]:
        return self.totals(self.leaves.any(axis=-1).sum(axis=(1, 2)), 0)

    def totals(self, counts: Array, height: int) -> list[Array]:
        """Of a count for each node at this height, for each height from there up."""
        totals = [counts]
        for level in self.levels[height:]:
            totals.append(totals[-1].astype(object if totals[-1].max() >> 60 else numpy.int64)[level].sum(axis=1))
        return totals

    @property
    def population(self) -> int:
        return int(self._populations[-1][-1])

    @cached_property
    def chunk_count(self) -> int:
        return int(self.totals(numpy.minimum(self._populations[CHUNK_HEIGHT], 1), CHUNK_HEIGHT)[-1][-1])

    def converted(self, convert: Callable[[memoryview, int], memoryview]) -> Tree:
        """`convert` takes some cells and their count, and gives them in another layout."""
        cells = convert(memoryview(self.leaves.tobytes()), self.leaves[..., 0].size)
        return Tree(numpy.asarray(cells).reshape(*self.leaves.shape[:3], -1), self.levels)

    # ---- By chunks

    def at(self, column: int, row: int) -> int:
        """The node that is this chunk, or 0 if it is blank."""
        half = self.side // CHUNK_SIDE // 2
        column, row, node = column + half, row + half, len(self.levels[-1]) - 1
        if not (0 <= column < 2 * half and 0 <= row < 2 * half):
            return 0
        for shift in reversed(range(len(self.levels) - CHUNK_HEIGHT)):
            if not (
                node := self.levels[CHUNK_HEIGHT + shift].item(node, (column >> shift & 1) + 2 * (row >> shift & 1))
            ):
                return 0
        return node if self._populations[CHUNK_HEIGHT][node] else 0

    def _blocks(self, nodes: Array) -> Array:
        leaves = self.levels[0][self.levels[1][nodes]].reshape(-1, 4)
        halves = joined_blocks(self.leaves[leaves])
        return joined_blocks(halves.reshape(-1, 4, *halves.shape[1:]))

    def chunk(self, column: int, row: int) -> Array:
        return self._blocks(numpy.array([self.at(column, row)]))

    def chunks(self) -> Iterator[tuple[list[Point], Array]]:
        """Batches of the places and cells of those that are not blank."""
        for nodes, corners in self._nodes(CHUNK_HEIGHT, self._populations, (-self.side,) * 2 + (self.side,) * 2):
            yield (corners // CHUNK_SIDE).tolist(), self._blocks(nodes)

    def widened(self) -> Tree:
        *lower, top = self.levels
        rim = numpy.vstack([top[:1], numpy.fliplr(numpy.diag(top[-1]))])
        return Tree(self.leaves, (*lower, rim, numpy.array([(0, 0, 0, 0), (1, 2, 3, 4)], numpy.uint32)))

    def with_chunks(self, places: Collection[Point], blocks: Array) -> Tree | None:
        """These take the place of its own. There is none if one of them lies too far out."""
        tree, farthest = self, max((max(each, ~each) for place in places for each in place), default=0)
        while tree.side // CHUNK_SIDE // 2 <= farthest and tree.side <= WIDEST_TREE:
            tree = tree.widened()
        if tree.side > WIDEST_TREE or not places:
            return None if places else tree
        leaves, levels = quartered(quartered(blocks)), list(tree.levels)
        is_used = leaves.any(axis=(1, 2, 3))
        nodes = (len(tree.leaves) - 1 + numpy.cumsum(is_used)) * is_used
        for height in range(CHUNK_HEIGHT):
            first, levels[height] = len(levels[height]), numpy.vstack([levels[height], nodes.reshape(-1, 4)])
            nodes = numpy.arange(first, len(levels[height]))
        return Tree(numpy.concatenate([tree.leaves, leaves[is_used]]), _grafted(levels, places, nodes))

    def without(self, places: Collection[Point]) -> Tree:
        """With these chunks blank."""
        inside = [place for place in places if self.at(*place)]
        return Tree(self.leaves, _grafted([*self.levels], inside, numpy.zeros(len(inside), int))) if inside else self

    # ---- Views

    def _nodes(self, height: int, counts: list[Array], bounds: Bounds) -> Iterator[tuple[Array, Array]]:
        """Batches of those at this height that count for something and overlap the box, with their first cells."""
        low, high = (
            numpy.array([min(max(end, -self.side), self.side) for end in ends]) for ends in (bounds[:2], bounds[2:])
        )
        waiting = [(len(self.levels), numpy.array([len(self.levels[-1]) - 1]), numpy.full((1, 2), -self.side // 2))]
        while waiting:
            above, nodes, corners = waiting.pop()
            if above == height:
                yield nodes, corners
                continue
            side = TREE_LEAF << above - 1
            nodes, corners = self.levels[above - 1][nodes].ravel(), (corners[:, None] + CORNERS * side).reshape(-1, 2)
            kept = numpy.flatnonzero(
                (counts[above - 1][nodes] != 0) & ((corners + side > low) & (corners <= high)).all(1)
            )
            for start in range(0, len(kept), NODES_IN_A_BATCH):
                batch = kept[start : start + NODES_IN_A_BATCH]
                waiting.append((above - 1, nodes[batch], corners[batch]))

    def stored(self, slot: Slot) -> Array:
        """One number of each cell of each leaf."""
        return self.leaves[..., slot.byte : slot.byte + slot.size].copy().view(slot.format)[..., 0]

    def marked(self, slot: Slot, bounds: Bounds, step: int) -> Iterator[tuple[Array, Array, Array, int]]:
        """Batches of x, y, stored value and weight. Zoomed out, one cell stands for each node that fits a block."""
        stored = self.stored(slot)
        counts = self.totals(numpy.count_nonzero(stored, axis=(1, 2)), 0)
        if step < TREE_LEAF:
            for nodes, corners in self._nodes(0, counts, bounds):
                ranks, ys, xs = stored[nodes].nonzero()
                yield corners[ranks, 0] + xs, corners[ranks, 1] + ys, stored[nodes[ranks], ys, xs], 1
            return
        height = min((step // TREE_LEAF).bit_length(), len(self.levels)) - 1
        for nodes, corners in self._nodes(height, counts, bounds):
            # Counts are rounded to two binary digits, so that there are few batches.
            shares, powers = numpy.frexp(counts[height][nodes].astype(float))
            weights = numpy.ldexp(numpy.round(shares * 4) / 4, powers)
            for below in reversed(range(height)):
                quarters = counts[below][self.levels[below][nodes]].argmax(axis=1)
                nodes, corners = self.levels[below][nodes, quarters], corners + CORNERS[quarters] * (TREE_LEAF << below)
            ys, xs = numpy.divmod((stored[nodes] != 0).reshape(len(nodes), -1).argmax(axis=1), TREE_LEAF)
            xs, ys, values = corners[:, 0] + xs, corners[:, 1] + ys, stored[nodes, ys, xs]
            for weight in numpy.unique(weights):
                yield xs[weights == weight], ys[weights == weight], values[weights == weight], int(weight)

    def ends_outside(self, chunks: Collection[Point]) -> Iterator[Point]:
        """Of the marked cells outside these chunks, one that is farthest in each way that a box has a side."""
        tree = self.without(chunks)
        return map(tree._farthest, OUTWARDS if tree.population else ())

    def _farthest(self, way: Point) -> Point:
        cells, lowest = numpy.indices((TREE_LEAF, TREE_LEAF))[::-1].reshape(2, -1).T, numpy.iinfo(numpy.int64).min
        order = cells[numpy.argsort(-(cells @ way))]
        ends = order[self.leaves[:, order[:, 1], order[:, 0]].any(axis=-1).argmax(axis=1)]
        for height, level in enumerate(self.levels):
            ends = ends[level] + CORNERS * (TREE_LEAF << height)
            best = numpy.where(self._populations[height][level] != 0, ends @ way, lowest).argmax(axis=1)
            ends = ends[numpy.arange(len(level)), best]
        x, y = (ends[-1] - self.side // 2).tolist()
        return (x, y)


def _grafted(levels: list[Array], places: Collection[Point], nodes: Array) -> tuple[Array, ...]:
    """With these nodes as the chunks at these places. Each node above one of them is copied."""
    above = len(levels) - CHUNK_HEIGHT
    columns, rows = numpy.array([*places]).T + (1 << above - 1)
    # For each place, the rank of the copy that it is in. The copies are numbered after their level's own nodes.
    ranks, originals = numpy.zeros(len(nodes), int), numpy.array([len(levels[-1]) - 1])
    for shift in reversed(range(above)):
        level = levels[CHUNK_HEIGHT + shift]
        quarters, at = level[originals].ravel(), 4 * ranks + (columns >> shift & 1) + 2 * (rows >> shift & 1)
        if shift:
            at, ranks = numpy.unique(at, return_inverse=True)
            originals = quarters[at]
        quarters[at] = len(levels[CHUNK_HEIGHT + shift - 1]) + numpy.arange(len(at)) if shift else nodes
        levels[CHUNK_HEIGHT + shift] = numpy.vstack([level, quarters.reshape(-1, 4)])
    return tuple(levels)
