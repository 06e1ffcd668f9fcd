"""Highways that were skipped: each is kept as a description, and a chunk gets its share when it is first used.

A chunk that exists is always right. One that does not holds what the skips say, and is otherwise blank.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise

from flatlang.base.subset import Fault, add
from flatlang.engine.rays import Bounds, Skip, line_along, steps_between
from flatlang.engine.world import World
from flatlang.kernel.shared import CHUNK_CELLS, CHUNK_MASK, CHUNK_SHIFT, CHUNK_SIDE, CHUNKS, SKIPS, UNWRITTEN
from flatlang.language.types import Point

# Of a skipped highway that lies along the way of a new one, this many cells' length is written out to look at it.
LONGEST_UNCOVERED = 1 << 16
MOST_CHUNKS_WRITTEN_OUT = 1 << 20


def _chunk_bounds(column: int, row: int) -> Bounds:
    x, y = column << CHUNK_SHIFT, row << CHUNK_SHIFT
    return (x, y, x + CHUNK_MASK, y + CHUNK_MASK)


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

    def chunk_places(self) -> list[Point]:
        places = self._kernel.chunk_places[2 : 2 * self._world.registers[CHUNKS]]
        return list(zip(places[::2], places[1::2], strict=True))

    def _keep(self, skips: tuple[Skip, ...], more_unwritten: int) -> None:
        registers = self._world.registers
        registers[UNWRITTEN] = add(registers[UNWRITTEN], more_unwritten)
        registers[SKIPS], self._world.skips = len(skips), skips

    def _paint(self, skip: Skip, chunk: int) -> int:
        """Gives the number of cells that it marks."""
        places, cells, size = self._kernel.chunk_places, self._kernel.cells, self._world.layout.size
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
        if not any(any(skip.stretches(box)) for skip in self._world.skips):
            return 0
        chunk: int = self._kernel.add_chunk(column, row)
        self._world.registers[UNWRITTEN] -= self.paint(chunk)
        return chunk

    def write_out(self) -> None:
        """For what must see every cell."""
        skips = self._world.skips
        if sum(skip.periods * max(map(abs, skip.drift)) for skip in skips) > MOST_CHUNKS_WRITTEN_OUT * CHUNK_SIDE:
            title = "this needs every cell of a highway of {:,} cells, which is too long to write out"
            raise Fault(title + "\nrun for fewer ticks", self._world.registers[UNWRITTEN])
        for skip in skips:
            self._write_out(skip, range(skip.periods))
        self._keep((), 0)

    def _write_out(self, skip: Skip, periods: range) -> None:
        for column, row in skip.chunks(periods):
            self._kernel.find_chunk(column, row)

    def uncover(self, bounds: Bounds, drift: Point) -> bool:
        """Writes out whatever a box may meet as it drifts on for ever. False if that is too much."""
        (dx, dy), endless = drift, 1 << 256
        for skip in self._world.skips:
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
