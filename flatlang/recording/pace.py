"""How many moments a run that somebody watches may take, at a speed or step by step."""

from time import monotonic

# Time that a slow script could not use is saved up for no longer than this.
SAVED_SECONDS = 0.1


class Pace:
    def __init__(self) -> None:
        self.speed = 0.0  # in moments a second
        self.is_paused = False
        # So many moments were allowed at that moment, and at that time.
        self._allowed, self._moment = 0.0, 0
        self._time: float | None = None

    def allowance(self, moment: int) -> float:
        """The moments that may pass now."""
        now, left = monotonic(), max(self._allowed - (moment - self._moment), 0)
        if not self.is_paused:
            left = min(left + self.speed * (now - (self._time or now)), max(self.speed * SAVED_SECONDS, 1.5))
        self._allowed, self._moment, self._time = left, moment, now
        return left

    def set_paused(self, is_paused: bool, moment: int) -> None:
        self.is_paused, self._allowed, self._moment, self._time = is_paused, 0, moment, monotonic()

    def step(self, moment: int) -> None:
        if not self.is_paused:
            self.set_paused(True, moment)
        self._allowed = self.allowance(moment) + 1
