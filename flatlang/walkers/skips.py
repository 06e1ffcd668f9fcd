"""Highways that were skipped: each is kept as a description, and a chunk gets its share when it is first used.

A chunk that exists is always right. One that does not holds what the skips say, and is otherwise blank.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from flatlang.base.subset import Fault, add
from flatlang.kernel.shared import CHUNK_CELLS, CHUNK_MASK, CHUNK_SHIFT, CHUNK_SIDE, CHUNKS, SKIPS, UNWRITTEN
from flatlang.language.types import Point

if TYPE_CHECKING:
    from flatlang.engine.world import World

Bounds = tuple[int, int, int, int]  # left, bottom, right and top

# Of a skipped highway that lies along the way of a new one, this many cells' length is written out to look at it.
LONGEST_UNCOVERED = 1 << 16
MOST_CHUNKS_WRITTEN_OUT = 1 << 20


@dataclass(frozen=True)
class Skip:
    """Parallel rays of `periods` cells each, a `drift` apart. All the cells of a ray hold the same."""

    drift: Point
    periods: int
    rays: dict[Point, int]  # from each one's first cell to its place in the palette
    palette: tuple[bytes, ...]

    @cached_property
    def bounds(self) -> Bounds:
        """Of the rays' first cells."""
        xs, ys = zip(*self.rays, strict=True)
        return (min(xs), min(ys), max(xs), max(ys))

    @cached_property
    def _starts(self) -> dict[Point, Point]:
        return {_line_through(start, self.drift)[0]: start for start in self.rays}

    def periods_in(self, box: Bounds, own: Bounds | None = None) -> range:
        """Those that take `own`, or else the first cells, to somewhere that overlaps the box."""
        left, bottom, right, top = own or self.bounds
        found = _steps_between(range(self.periods), self.drift[0], box[0] - right, box[2] - left)
        return _steps_between(found, self.drift[1], box[1] - top, box[3] - bottom)

    def stretches(self, box: Bounds) -> Iterator[tuple[Point, int, int]]:
        """The part of each ray in a box: its first cell, its length, and its place in the palette."""
        (dx, dy), (left, bottom, right, top) = self.drift, box
        starts: Iterable[Point] = self.rays if self.periods_in(box) else ()
        if starts and len(self.rays) > (right - left + 1) * (top - bottom + 1):
            cells = ((x, y) for x in range(left, right + 1) for y in range(bottom, top + 1))
            starts = {start for p in cells if (start := self._starts.get(_line_through(p, self.drift)[0]))}
        for x, y in starts:
            if part := self.periods_in(box, (x, y, x, y)):
                yield (x + part[0] * dx, y + part[0] * dy), part.stop - part.start, self.rays[x, y]

    def ends_outside(self, chunks: set[Point]) -> Iterator[Point]:
        """The first cell and the last that each ray has outside these chunks."""
        dx, dy = self.drift
        for x, y in self.rays:
            for periods in (range(self.periods), range(self.periods)[::-1]):
                cells = ((x + period * dx, y + period * dy) for period in periods)
                yield from islice((p for p in cells if (p[0] >> CHUNK_SHIFT, p[1] >> CHUNK_SHIFT) not in chunks), 1)

    def chunks(self, periods: range) -> Iterator[Point]:
        """The column and row of every chunk that these periods may reach, some more than once."""
        (dx, dy), (left, bottom, right, top) = self.drift, self.bounds
        together = max(CHUNK_SIDE // max(abs(dx), abs(dy)), 1)
        for first in periods[::together]:
            ends = (first, min(first + together, periods.stop) - 1)
            xs, ys = sorted(dx * end for end in ends), sorted(dy * end for end in ends)
            for column in range(left + xs[0] >> CHUNK_SHIFT, (right + xs[1] >> CHUNK_SHIFT) + 1):
                for row in range(bottom + ys[0] >> CHUNK_SHIFT, (top + ys[1] >> CHUNK_SHIFT) + 1):
                    yield column, row


def _line_through(p: Point, drift: Point) -> tuple[Point, int]:
    """Names the line of cells along the drift by one of them, and says how many drifts from it this one is."""
    along = p[0] // drift[0] if drift[0] else p[1] // drift[1]
    return (p[0] - along * drift[0], p[1] - along * drift[1]), along


def _steps_between(steps: range, step: int, low: int, high: int) -> range:
    """Those for which `low <= number * step <= high`."""
    if step == 0:
        return steps if low <= 0 <= high else range(0)
    if step < 0:
        step, low, high = -step, -high, -low
    return range(max(steps.start, -(-low // step)), min(steps.stop, high // step + 1))


def _chunk_bounds(column: int, row: int) -> Bounds:
    x, y = column << CHUNK_SHIFT, row << CHUNK_SHIFT
    return (x, y, x + CHUNK_MASK, y + CHUNK_MASK)


class Skips:
    def __init__(self, world: World) -> None:
        self._world, self._names = world, world.names
        world.names.update(write_out_chunk=self.write_out_chunk, write_out_skips=self.write_out, uncover=self.uncover)

    def add(self, last_written: dict[Point, bytes], drift: Point, periods: int) -> None:
        """Leaves the cells as this many periods would, given what the next one writes last in each."""
        lines: dict[Point, list[tuple[int, Point]]] = defaultdict(list)
        for p in last_written:
            line, along = _line_through(p, drift)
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
                    start = self._names["cell_to_write"]((x + period * drift[0], y + period * drift[1])) * size
                    self._names["cells"][start : start + size] = last_written[x, y]

    def adopt(self, skip: Skip) -> None:
        """Of a saved world, whose chunks already hold their share."""
        boxes = (_chunk_bounds(*place) for place in self.chunk_places())
        written = sum(length for box in boxes for _, length, _ in skip.stretches(box))
        self._keep((*self._world.skips, skip), len(skip.rays) * skip.periods - written)

    def chunk_places(self) -> list[Point]:
        places = self._names["chunk_places"][2 : 2 * self._world.registers[CHUNKS]]
        return list(zip(places[::2], places[1::2], strict=True))

    def _keep(self, skips: tuple[Skip, ...], more_unwritten: int) -> None:
        registers = self._world.registers
        registers[UNWRITTEN] = add(registers[UNWRITTEN], more_unwritten)
        registers[SKIPS], self._world.skips = len(skips), skips

    def _paint(self, skip: Skip, chunk: int) -> int:
        """Gives the number of cells that it marks."""
        places, cells, size = self._names["chunk_places"], self._names["cells"], self._world.layout.size
        step, marked = skip.drift[0] + skip.drift[1] * CHUNK_SIDE, 0
        for p, length, number in skip.stretches(_chunk_bounds(places[2 * chunk], places[2 * chunk + 1])):
            first = self._names["cell_in_chunk"](chunk, p) + min(step, 0) * (length - 1)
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
        chunk: int = self._names["add_chunk"](column, row)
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
            self._names["find_chunk"](column, row)

    def uncover(self, bounds: Bounds, drift: Point) -> bool:
        """Writes out whatever a box may meet as it drifts on for ever. False if that is too much."""
        (dx, dy), endless = drift, 1 << 256
        for skip in self._world.skips:
            periods = range(skip.periods)
            for a, b, is_two_sided in ((-dy, dx, True), (dx, dy, False)):
                (low, high), (own_low, own_high) = _span(bounds, a, b), _span(skip.bounds, a, b)
                step, high = a * skip.drift[0] + b * skip.drift[1], high - own_low if is_two_sided else endless
                periods = _steps_between(periods, step, low - own_high, high)
            if (periods.stop - periods.start - 2) * max(map(abs, skip.drift)) > LONGEST_UNCOVERED:
                return False
            self._write_out(skip, periods)
        return True

    def blank_out(self, first_chunk: int) -> None:
        """Makes the chunks from this one on hold what they held before they existed."""
        size, end = CHUNK_CELLS * self._world.layout.size, self._world.registers[CHUNKS]
        for chunk in range(first_chunk, end):
            self._names["cells"][chunk * size : (chunk + 1) * size] = bytes(size)
            self.paint(chunk)


def _span(bounds: Bounds, a: int, b: int) -> tuple[int, int]:
    """Of `a * x + b * y` over a box."""
    values = [a * x + b * y for x in bounds[::2] for y in bounds[1::2]]
    return min(values), max(values)
