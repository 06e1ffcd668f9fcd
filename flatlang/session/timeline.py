"""Follows the runs of one entry, and leaves what it takes to find any of its ticks again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic

from flatlang.base.subset import LARGEST
from flatlang.engine.fast_paths import Condition
from flatlang.engine.supposing import supposing
from flatlang.engine.watchdog import PATIENCE_SECONDS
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
    """From its checkpoint, at the tick `first`, nothing happened up to `last` but ticks and the run's condition."""

    checkpoint: Checkpoint
    first: int
    last: int
    condition: Condition | None  # if it changes anything
    is_kept: bool  # otherwise it serves only to take back half a tick, and goes when the next comes
    follows_on: bool = False  # in the same run as the mark before it


class Timeline:
    """The entry ran the ticks from `first` to `last`, after time had jumped `breaks` times, as at a `reset`."""

    def __init__(self, world: World, makes_world: bool, mark: Callable[[], Mark | None] | None = None) -> None:
        self._world, self._mark = world, mark
        self.first = self.last = -1 if makes_world else world.tick
        self.breaks = 0
        self.marks: list[Mark] = []
        self.early_ends: Counter[int] = Counter()  # the runs that their condition ended, by tick
        self.target: tuple[int, int, int] | None = None  # of a replay: the breaks, the tick, and its early ends
        self._planned_end: int | None = None
        self.is_running = False
        self._started = self._looked = self._marked = monotonic()
        self._due, self._slice_seconds = self._started + MARK_SECONDS, 0.0
        self.open_mark: Mark | None = None  # the latest of the run that is going on
        self._suppositions = 0

    @contextmanager
    def supposing(self, is_noted: bool) -> Iterator[None]:
        self._suppositions += 1
        try:
            with supposing(self._world, is_noted):
                yield
        finally:
            self._suppositions -= 1

    def look(self, remaining: int | None) -> int:
        if self._suppositions:
            return LARGEST
        self.catch_up()
        if not self.is_running:
            self._planned_end = None if remaining is None else self.last + remaining
        elif remaining == 0 and self.last != self._planned_end:
            self.early_ends[self.last] += 1
        now = monotonic()
        self._slice_seconds = now - self._looked if self.is_running else self._slice_seconds
        self.is_running, self._looked = remaining != 0, now
        if self.target and self.target[0] == self.breaks:
            _, tick, early_ends = self.target
            if self.last > tick or (self.last == tick and self.is_running and self.early_ends[tick] == early_ends):
                raise Arrived
            return max(tick - self.last, 1)
        if not self.is_running:
            self.open_mark = None
        elif self._mark and now > self._due:
            self._add_mark(self._mark())
        # A stop waits for a tick that is as slow as the last, if replaying up to it would take longer.
        replay_seconds = now - (self._marked if self.open_mark else self._started)
        self._world.watchdog.patience = max(PATIENCE_SECONDS, min(2 * self._slice_seconds, replay_seconds))
        return LARGEST

    def catch_up(self) -> None:
        tick = self._world.tick
        if tick != self.last and not self.is_running:
            self.first, self.breaks, self.marks = tick, self.breaks + 1, []
            self.early_ends.clear()
        self.last = tick
        if self.open_mark:
            self.open_mark.last = tick

    def mark_before(self, tick: int) -> Mark | None:
        return next((mark for mark in reversed(self.marks) if mark.first <= tick < mark.last), None)

    def _add_mark(self, mark: Mark | None) -> None:
        now = monotonic()
        self._due = now + max(MARK_SECONDS, (now - self._looked) / MARKING_SHARE)
        if mark:
            mark.follows_on = self.open_mark is not None
            self.open_mark, self._marked = mark, now
            self.marks += [mark] * mark.is_kept
        if len(self.marks) > MOST_MARKS:
            self._thin()

    def _thin(self) -> None:
        """Drops the mark that is missed least, so that they lie closest together near the present."""
        marks = self.marks

        def loss(at: int) -> float:
            return (marks[at + 1].first - marks[at - 1].first) / (self.last - marks[at].first + 1)

        at = min(range(1, len(marks) - 1), key=loss)
        gone = marks.pop(at)
        if gone.follows_on and marks[at - 1].last == gone.first:
            marks[at - 1].last = gone.last
        else:
            marks[at].follows_on = False
