"""Cells that a run has skipped to: a highway's rays or a tree, of which a chunk gets its share when it is first used.

A chunk that exists is always right. One that does not holds what the skips say, and is otherwise blank.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from typing import TYPE_CHECKING

from flatlang.base.subset import LARGEST, SMALLEST, Fault, add, clear_items
from flatlang.engine.rays import Bounds, Skip, line_along, steps_between
from flatlang.engine.world import World
from flatlang.kernel import shared
from flatlang.kernel.shared import CHUNK_CELLS, CHUNK_MASK, CHUNK_SHIFT, CHUNK_SIDE, CHUNKS, SKIPS, UNWRITTEN
from flatlang.language.types import Point

if TYPE_CHECKING:
    from flatlang.engine.trees import Tree

# Of a skipped highway that lies along the way of a new one, this many cells' length is written out to look at it.
LONGEST_UNCOVERED = 1 << 16
MOST_CHUNKS_WRITTEN_OUT = 1 << 20
TOO_LARGE = "this needs every cell of a pattern of {:,} cells, which is too large to write out"


def _chunk_bounds(column: int, row: int) -> Bounds:
    x, y = column << CHUNK_SHIFT, row << CHUNK_SHIFT
    return (x, y, x + CHUNK_MASK, y + CHUNK_MASK)


def _chunk_places(world: World) -> list[Point]:
    places = world.kernel.chunk_places[2 : 2 * world.registers[CHUNKS]]
    return list(zip(places[::2], places[1::2], strict=True))


def tree_of_world(world: World) -> Tree | None:
    """All its cells, unless some lie too far out or on a skipped highway."""
    import numpy

    from flatlang.engine.trees import Tree

    size = world.layout.size
    tree = world.skips[0] if world.skips else Tree.blank(size)
    chunks = numpy.asarray(world.kernel.cells)[CHUNK_CELLS * size : world.kernel.cell_total() * size]
    blocks = chunks.reshape(-1, CHUNK_SIDE, CHUNK_SIDE, size)
    return tree.with_chunks(_chunk_places(world), blocks) if isinstance(tree, Tree) and not world.skips[1:] else None


class Skips:
    def __init__(self, world: World) -> None:
        self._world, self._kernel = world, world.kernel
        world.names.update(write_out_chunk=self.write_out_chunk, write_out_skips=self.write_out, uncover=self.uncover)

    def add(self, last_written: dict[Point, bytes], drift: Point, periods: int) -> None:
        """Leaves the cells as this many periods would, given what the next one writes last in each."""
        lines: dict[Point, list[tuple[int, Point]]] = defaultdict(list)
        for p in last_written:
            line, along = line_along(p, drift)
            lines[line].append((along, p))
        # A cell ends up as the hindmost touched cell that passes over it leaves it.
        hindmost = [min(cells)[1] for cells in lines.values()]
        palette = tuple({last_written[p] for p in hindmost})
        whole = Skip(drift, periods, {p: palette.index(last_written[p]) for p in hindmost}, palette)
        written = sum(self._paint(whole, chunk) for chunk in range(1, self._world.registers[CHUNKS]))
        if rays := {p: number for p, number in whole.rays.items() if any(palette[number])}:
            self._keep((*self._world.skips, Skip(drift, periods, rays, palette)), len(rays) * periods - written)
        size = self._world.layout.size
        for cells in lines.values():
            for (behind, _), (along, (x, y)) in pairwise(sorted(cells)):
                for period in range(max(periods - (along - behind), 0), periods):
                    start = self._kernel.cell_to_write((x + period * drift[0], y + period * drift[1])) * size
                    self._kernel.cells[start : start + size] = last_written[x, y]

    def adopt(self, skip: Skip) -> None:
        """Of a saved world, whose chunks already hold their share."""
        boxes = (_chunk_bounds(*place) for place in self.chunk_places())
        written = sum(length for box in boxes for _, length, _ in skip.stretches(box))
        self._keep((*self._world.skips, skip), len(skip.rays) * skip.periods - written)

    def adopt_tree(self, tree: Tree) -> None:
        """It gives the cells of every chunk that does not exist."""
        self.write_out()
        population = tree.without(self.chunk_places()).population
        # The count stays below zero, where `count(marked)` finds it too large.
        self._keep((tree,), population if population <= LARGEST else SMALLEST // 2)

    def replace_cells(self, tree: Tree) -> None:
        """Of a world with no agents."""
        kernel, registers = self._kernel, self._world.registers
        clear_items(kernel.cells, 0, kernel.cell_total() * self._world.layout.size)
        clear_items(kernel.directory, 0, len(kernel.directory))
        registers[CHUNKS], registers[shared.RECENT_CHUNK], registers[UNWRITTEN] = 1, 0, 0
        self._keep((), 0)
        self.adopt_tree(tree)

    def chunk_places(self) -> list[Point]:
        return _chunk_places(self._world)

    def _keep(self, skips: tuple[Skip | Tree, ...], more_unwritten: int) -> None:
        registers = self._world.registers
        registers[UNWRITTEN] = add(registers[UNWRITTEN], more_unwritten)
        registers[SKIPS], self._world.skips = len(skips), skips

    def _paint(self, skip: Skip | Tree, chunk: int) -> int:
        """Gives the number of cells that it marks."""
        places, cells, size = self._kernel.chunk_places, self._kernel.cells, self._world.layout.size
        if not isinstance(skip, Skip):
            block = skip.chunk(places[2 * chunk], places[2 * chunk + 1])
            cells[chunk * block.size : (chunk + 1) * block.size] = block.tobytes()
            return int(block.any(axis=-1).sum())
        step, marked = skip.drift[0] + skip.drift[1] * CHUNK_SIDE, 0
        for p, length, number in skip.stretches(_chunk_bounds(places[2 * chunk], places[2 * chunk + 1])):
            first = self._kernel.cell_in_chunk(chunk, p) + min(step, 0) * (length - 1)
            stride = max(abs(step), 1) * size
            for at, byte in enumerate(skip.palette[number], first * size):
                cells[at : at + (length - 1) * stride + 1 : stride] = bytes([byte]) * length
            marked += length * any(skip.palette[number])
        return marked

    def paint(self, chunk: int) -> int:
        return sum(self._paint(skip, chunk) for skip in self._world.skips)

    def write_out_chunk(self, column: int, row: int) -> int:
        """Of a chunk that does not exist: makes it if a skip reaches it, and otherwise gives the blank one."""
        box = _chunk_bounds(column, row)
        skips = self._world.skips
        if not any(any(each.stretches(box)) if isinstance(each, Skip) else each.at(column, row) for each in skips):
            return 0
        chunk: int = self._kernel.add_chunk(column, row)
        self._world.registers[UNWRITTEN] -= self.paint(chunk)
        return chunk

    def write_out(self) -> None:
        """For what must see every cell."""
        if not (skips := self._world.skips):
            return
        if sum(skip.chunk_count for skip in skips) > MOST_CHUNKS_WRITTEN_OUT:
            title = "this needs every cell of a highway of {:,} cells, which is too long to write out"
            count = self._world.registers[UNWRITTEN]
            if not isinstance(tree := skips[0], Skip):
                title, count = TOO_LARGE, tree.population
            raise Fault(title + "\nrun for fewer ticks", count)
        for skip in skips:
            if isinstance(skip, Skip):
                self._write_out(skip, range(skip.periods))
            else:
                self._write_out_tree(skip)
        self._keep((), 0)
        if self._kernel.STENCILLED:
            self._kernel.lose_track()

    def _write_out_tree(self, tree: Tree) -> None:
        kernel, size = self._kernel, CHUNK_CELLS * self._world.layout.size
        self._world.budget.reserve(tree.chunk_count * size)
        for places, blocks in tree.without(self.chunk_places()).chunks():
            first = self._world.registers[CHUNKS]
            for column, row in places:
                kernel.add_chunk(column, row)
            kernel.cells[first * size : (first + len(places)) * size] = blocks.tobytes()
            self._world.registers[UNWRITTEN] -= int(blocks.any(axis=-1).sum())

    def _write_out(self, skip: Skip, periods: range) -> None:
        for column, row in skip.chunks(periods):
            self._kernel.find_chunk(column, row)

    def uncover(self, bounds: Bounds, drift: Point) -> bool:
        """Writes out whatever a box may meet as it drifts on for ever. False if that is too much."""
        (dx, dy), endless = drift, 1 << 256
        for skip in self._world.skips:
            if not isinstance(skip, Skip):
                if skip.chunk_count > LONGEST_UNCOVERED:
                    return False
                self.write_out()
                break
            periods = range(skip.periods)
            for a, b, is_two_sided in ((-dy, dx, True), (dx, dy, False)):
                (low, high), (own_low, own_high) = _span(bounds, a, b), _span(skip.bounds, a, b)
                step, high = a * skip.drift[0] + b * skip.drift[1], high - own_low if is_two_sided else endless
                periods = steps_between(periods, step, low - own_high, high)
            if (periods.stop - periods.start - 2) * max(map(abs, skip.drift)) > LONGEST_UNCOVERED:
                return False
            self._write_out(skip, periods)
        return True

    def blank_out(self, first_chunk: int) -> None:
        """Makes the chunks from this one on hold what they held before they existed."""
        size, end = CHUNK_CELLS * self._world.layout.size, self._world.registers[CHUNKS]
        for chunk in range(first_chunk, end):
            self._kernel.cells[chunk * size : (chunk + 1) * size] = bytes(size)
            self.paint(chunk)


def _span(bounds: Bounds, a: int, b: int) -> tuple[int, int]:
    """Of `a * x + b * y` over a box."""
    values = [a * x + b * y for x in bounds[::2] for y in bounds[1::2]]
    return min(values), max(values)
