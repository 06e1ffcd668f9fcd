"""A bar on the terminal, with the rate and the time left."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from time import monotonic

UNITS = {"years": 365 * 86400, "days": 86400, "h": 3600, "min": 60}


def _figure(number: float | Decimal) -> str:
    """In decimals, as a pattern may match more texts than a float can count."""
    return f"{number:,.0f}" if number < 10**12 else f"{Decimal(number):.1e}"


def duration(seconds: float | Decimal) -> str:
    unit = next((unit for unit, length in UNITS.items() if seconds >= 2 * length), "s")
    return f"{_figure(seconds / UNITS.get(unit, 1))} {unit}"


@contextmanager
def progress_bar(total: int, before: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the count of runs made so far. `before` were made by earlier sweeps."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    bar = Progress(
        BarColumn(bar_width=20),
        TimeElapsedColumn(),
        "{task.description}",
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        refresh_per_second=4,
    )
    task, started = bar.add_task(f"{before:,} of {_figure(total)} runs", total=1), monotonic()
    bar.update(task, completed=before / total)

    def show(made: int) -> None:
        rate, done = made / (monotonic() - started), before + made
        speed = f"{rate:,.{0 if rate >= 100 else 1}f} a second" if rate >= 1 else f"{1 / rate:,.1f} s each"
        words = f"{done:,} of {_figure(total)} runs, {speed}, {duration((total - done) / Decimal(rate))} left"
        bar.update(task, completed=done / total, description=words)

    with bar:
        yield show
