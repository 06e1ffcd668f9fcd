"""Takes a running script and leaves a bounded number of frames, evenly spread over its moments."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from flatlang.base import limits
from flatlang.recording.following import Follower
from flatlang.session.state import Session

# Frames that are large are fewer, but never fewer than this.
KEPT_BYTES, FEWEST_FRAMES = 600 * 2**20, 30


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


Frame = TypeVar("Frame", bound=Sized)


class Recorder(Follower, Generic[Frame]):
    """Keeps a frame in each interval. When it has too many, it widens the intervals and drops some.

    Unless the user says how often, an interval is one moment or an even number, and every other frame comes a moment
    late. So the gaps are two odd numbers in turn, and no period divides them both.
    """

    def __init__(self, session: Session, take: Callable[[], Frame], most: int, every: int | None) -> None:
        super().__init__(session)
        self._take, self._most = take, limits.CHOSEN_FRAMES if every else most
        self.every, self.interval = every, every or 1
        self._frames: dict[int, Frame] = {}  # by their moments
        self._is_finished = False

    def _start_of(self, number: int) -> int:
        return number * self.interval + (number % 2 if self.interval > 1 and not self.every else 0)

    def _number_at(self, moment: int) -> int:
        number = moment // self.interval
        return number - (self._start_of(number) > moment)

    def observe(self, remaining: int | None) -> int:
        # Knowing the end saves taking frames that would be dropped.
        end = self.moments + (0 if self.session.runner.may_end_early else remaining or 0)
        if end // self.interval >= self._most - 1:
            self.thin(self._most * 2 // 3, end)
        number = self._number_at(self.moments)
        if not self._frames or next(reversed(self._frames)) < self._start_of(number):
            frame = self._frames[self.moments] = self._take()
            self._most = min(self._most, max(KEPT_BYTES // (frame.nbytes + 1), FEWEST_FRAMES))
        return self._start_of(number + 1) - self.moments

    def thin(self, count: int, end: int) -> None:
        """So that there are at most so many intervals up to the end."""
        times = max(-(-end // (count * self.interval)), 2)
        # Only these multiples start where a frame has been taken.
        self.interval *= times if self.every else times + times % 2 if self.interval == 1 else times | 1
        firsts = {self._number_at(moment): moment for moment in reversed(self._frames)}
        last = next(reversed(self._frames), 0) if self._is_finished else 0
        kept = {*firsts.values(), last}
        self._frames = {moment: frame for moment, frame in self._frames.items() if moment in kept}

    def frames(self) -> list[Frame]:
        """They end on the world as it was when they were first asked for."""
        if not self._is_finished:
            self._frames[self.moments], self._is_finished = self._take(), True
        return [*self._frames.values()]
