"""The cells that a skipped highway has marked, as a description."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from flatlang.kernel.shared import CHUNK_SHIFT, CHUNK_SIDE
from flatlang.language.types import Point

Bounds = tuple[int, int, int, int]  # left, bottom, right and top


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
        return {line_along(start, self.drift)[0]: start for start in self.rays}

    @property
    def chunk_count(self) -> int:
        """Roughly."""
        return self.periods * max(map(abs, self.drift)) // CHUNK_SIDE

    def converted(self, convert: Callable[[memoryview, int], memoryview]) -> Skip:
        """`convert` takes some cells and their count, and gives them in another layout."""
        cells = convert(memoryview(b"".join(self.palette)), len(self.palette))
        size = len(cells) // len(self.palette)
        return replace(self, palette=tuple(bytes(cells[at : at + size]) for at in range(0, len(cells), size)))

    def periods_in(self, box: Bounds, own: Bounds | None = None) -> range:
        """Those that take `own`, or else the first cells, to somewhere that overlaps the box."""
        left, bottom, right, top = own or self.bounds
        found = steps_between(range(self.periods), self.drift[0], box[0] - right, box[2] - left)
        return steps_between(found, self.drift[1], box[1] - top, box[3] - bottom)

    def stretches(self, box: Bounds) -> Iterator[tuple[Point, int, int]]:
        """The part of each ray in a box: its first cell, its length, and its place in the palette."""
        (dx, dy), (left, bottom, right, top) = self.drift, box
        starts: Iterable[Point] = self.rays if self.periods_in(box) else ()
        if starts and len(self.rays) > (right - left + 1) * (top - bottom + 1):
            cells = ((x, y) for x in range(left, right + 1) for y in range(bottom, top + 1))
            starts = {start for p in cells if (start := self._starts.get(line_along(p, self.drift)[0]))}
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


def line_along(p: Point, drift: Point) -> tuple[Point, int]:
    """Names the line of cells along the drift by one of them, and says how many drifts from it this one is."""
    along = p[0] // drift[0] if drift[0] else p[1] // drift[1]
    return (p[0] - along * drift[0], p[1] - along * drift[1]), along


def steps_between(steps: range, step: int, low: int, high: int) -> range:
    """Those for which `low <= number * step <= high`."""
    if step == 0:
        return steps if low <= 0 <= high else range(0)
    if step < 0:
        step, low, high = -step, -high, -low
    return range(max(steps.start, -(-low // step)), min(steps.stop, high // step + 1))
