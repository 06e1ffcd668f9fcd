"""Follows a script as it runs, and counts its moments: the ticks, and the commands sent between them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from flatlang.session.state import Session


class Follower(ABC):
    """Moments only go up, whatever `reset` and `suppose` do to the tick."""

    def __init__(self, session: Session) -> None:
        self.session, self.world = session, session.world
        self.moments = 0
        self._tick: int | None = None  # at the last look, while a run goes on

    @abstractmethod
    def observe(self, remaining: int | None) -> int:
        """As `Observer.look`. The world is whole while it runs."""

    def look(self, remaining: int | None) -> int:
        self.moments += 0 if self._tick is None else max(self.world.tick - self._tick, 0)
        self._tick = None if remaining == 0 else self.world.tick
        self.world.show_cells()
        return self.observe(remaining)

    def _commanded(self, count: int) -> None:
        if not self.session.console.muted:
            self.moments += count
            self.observe(None)

    @contextmanager
    def following(self) -> Iterator[None]:
        runner = self.session.runner
        runner.observers.append(self)
        try:
            with runner.hearing_commands(self._commanded):
                yield
        finally:
            runner.observers.remove(self)
