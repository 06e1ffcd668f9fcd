"""Follows the runs of one entry, and leaves what it takes to find any of its ticks again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic

from flatlang.base.subset import LARGEST
from flatlang.engine.snapshots import supposing
from flatlang.engine.world import World
from flatlang.session.checkpoints import Checkpoint

# A long run is marked this often, so that going back in it replays only a little.
MARK_SECONDS = 0.25
MOST_MARKS = 8
# Marking takes at most this share of a run's time.
MARKING_SHARE = 0.03


class Arrived(Exception):
    """A replay has reached its tick."""


@dataclass
class Mark:
    """From its checkpoint, at the tick `first`, nothing but ticks happened up to `last`."""

    checkpoint: Checkpoint
    first: int
    last: int


class Timeline:
    """The entry ran the ticks from `first` to `last`, after time had jumped `breaks` times, as at a `reset`."""

    def __init__(self, world: World, makes_world: bool, mark: Callable[[], Checkpoint | None] | None = None) -> None:
        self._world, self._mark = world, mark
        self.first = self.last = -1 if makes_world else world.tick
        self.breaks = 0
        self.marks: list[Mark] = []
        self.run_start = self.first  # of the latest run
        self.early_ends: Counter[int] = Counter()  # the runs that their condition ended, by tick
        self.target: tuple[int, int, int] | None = None  # of a replay: the breaks, the tick, and its early ends
        self._planned_end: int | None = None
        self.is_running = False
        self.looked = self.marked = monotonic()
        self._due = self.marked + MARK_SECONDS
        self._open: Mark | None = None
        self._suppositions = 0

    @contextmanager
    def supposing(self) -> Iterator[None]:
        self._suppositions += 1
        try:
            with supposing(self._world):
                yield
        finally:
            self._suppositions -= 1

    def look(self, remaining: int | None) -> int:
        if self._suppositions:
            return LARGEST
        self.catch_up()
        if not self.is_running:
            self.run_start, self._planned_end = self.last, None if remaining is None else self.last + remaining
        elif remaining == 0 and self.last != self._planned_end:
            self.early_ends[self.last] += 1
        self.is_running, self.looked = remaining != 0, monotonic()
        if self.target and self.target[0] == self.breaks:
            _, tick, early_ends = self.target
            if self.last > tick or (self.last == tick and self.is_running and self.early_ends[tick] == early_ends):
                raise Arrived
            return max(tick - self.last, 1)
        if not self.is_running:
            self._open = None
        elif self._mark and self.looked > self._due:
            self._add_mark(self._mark())
        return LARGEST

    def catch_up(self) -> None:
        tick = self._world.tick
        if tick != self.last and not self.is_running:
            self.first, self.breaks, self.marks = tick, self.breaks + 1, []
            self.early_ends.clear()
        self.last = tick
        if self._open:
            self._open.last = tick

    def _add_mark(self, checkpoint: Checkpoint | None) -> None:
        now = monotonic()
        self._due = now + max(MARK_SECONDS, (now - self.looked) / MARKING_SHARE)
        if checkpoint:
            self._open, self.marked = Mark(checkpoint, self.last, self.last), now
            self.marks.append(self._open)
        if len(self.marks) > MOST_MARKS:
            self._thin()

    def _thin(self) -> None:
        """Drops the mark that is missed least, so that they lie closest together near the present."""
        marks = self.marks

        def loss(at: int) -> float:
            return (marks[at + 1].first - marks[at - 1].first) / (self.last - marks[at].first + 1)

        at = min(range(1, len(marks) - 1), key=loss)
        gone = marks.pop(at)
        if marks[at - 1].last == gone.first:
            marks[at - 1].last = gone.last
