"""A line on standard error that says how far a long run or search has come."""

from time import monotonic

import click

from flatlang.base.subset import LARGEST
from flatlang.planning.planner import Progress
from flatlang.session.state import Session

QUIET_SECONDS = 1.0
REFRESH_SECONDS = 0.2
ERASE = "\r\x1b[K"


class ProgressLine:
    """Observes a session's runs, and stands before its output so that it can take its line away first."""

    def __init__(self, session: Session) -> None:
        console = session.console
        self._world, self._output, self._shares_terminal = session.world, console.output, console.is_terminal
        console.output = self
        session.runner.observers.append(self)
        session.planner.observers.append(self.look_at_search)
        self._search_start: tuple[float, int] | None = None  # the time, and the states visited by then
        self._due = monotonic() + QUIET_SECONDS
        self._start: tuple[float, int] | None = None  # of this run: the time and the tick
        self._is_shown = False

    def look(self, remaining: int | None) -> int:
        now = monotonic()
        started, first_tick = self._start or (now, self._world.tick)
        self._start = None if remaining == 0 else (started, first_tick)
        if now >= self._due and remaining != 0:
            self._show(_words(self._world.tick, self._world.tick - first_tick, remaining, now - started))
        return LARGEST

    def look_at_search(self, progress: Progress | None) -> None:
        if progress is None:
            self._search_start = None
            self.erase()
            return
        now = monotonic()
        started, first = self._search_start = self._search_start or (now, progress.states)
        if now >= started + QUIET_SECONDS and now >= self._due:
            import psutil

            rate, memory = max(progress.states - first, 0) / (now - started), psutil.Process().memory_info().rss
            self._show(
                f"plan: {progress.states:,} states  {rate:,.0f}/s  cost {progress.cost:,.12g}  {memory >> 20:,} MB"
            )

    def _show(self, line: str) -> None:
        self._due, self._is_shown = monotonic() + REFRESH_SECONDS, True
        click.echo(ERASE + line, err=True, nl=False)

    def write(self, text: str) -> None:
        if self._shares_terminal:
            self.erase()
            self._due = monotonic() + QUIET_SECONDS
        self._output.write(text)

    def flush(self) -> None:
        """It comes between two entries of a REPL, where the next run starts afresh."""
        self.erase()
        self._due, self._start = monotonic() + QUIET_SECONDS, None
        self._output.flush()

    def erase(self) -> None:
        if self._is_shown:
            self._is_shown = False
            click.echo(ERASE, err=True, nl=False)


def _words(tick: int, done: int, remaining: int | None, seconds: float) -> str:
    words = [f"tick {tick:,}"]
    if done > 0 and seconds > REFRESH_SECONDS:
        words.append(f"{done / seconds:,.0f}/s")
        if remaining:
            from flatlang.sweeps.progress import duration

            words += [f"{100 * done // (done + remaining)}%", f"{duration(remaining * seconds / done)} left"]
    return "  ".join(words)
