"""What every benchmark row is made of: a measured side, a compiled rival, and the comparison of the two."""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
ROOT = FOLDER.parent
FLATLANG = [sys.executable, "-m", "flatlang"]
SCRATCH = tempfile.TemporaryDirectory(prefix="flatlang-benchmarks-")

# Both sides run as Python does by default.
for setting in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):
    os.environ.pop(setting, None)


class Unavailable(Exception):
    """The rival is not on this machine."""


@dataclass
class Side:
    seconds: float
    answer: object = None
    peak: int = 0  # bytes of memory


@dataclass
class Result:
    """`target` is the least `rival.seconds / ours.seconds` that is aimed for."""

    work: str
    ours: Side
    rival_name: str
    rival: Side
    target: float


ROWS: dict[str, Callable[[], list[Result]]] = {}


def row(measure: Callable[[], list[Result]]) -> Callable[[], list[Result]]:
    ROWS[measure.__name__] = measure
    return measure


# A child's peak memory starts from its parent's, so a bare Python stands in between.
LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
print(time.perf_counter() - started, usage.ru_maxrss, file=open(sys.argv[1], "w"), flush=True)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def process(command: Sequence[object], input: Path | None = None, repeats: int = 1) -> Side:
    """The best wall time of a whole process. Its answer is its output."""
    sides, figures = [], scratch("figures", "")
    launch = [sys.executable, "-S", "-c", LAUNCHER, str(figures), *map(str, command)]
    for _ in range(repeats):
        with open(input or os.devnull, "rb") as given, tempfile.TemporaryFile() as output:
            subprocess.run(launch, stdin=given, stdout=output, cwd=ROOT, check=True)
            seconds, peak = figures.read_text().split()
            output.seek(0)
            sides.append(
                Side(float(seconds), output.read().decode(), int(peak) * (1 if sys.platform == "darwin" else 1024))
            )
    return min(sides, key=lambda side: side.seconds)


def processor_time(command: Sequence[object], input: Path | None = None) -> Side:
    """A whole process, by the CPU time of all its threads."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    side = process(command, input)
    side.seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return side


def scratch(name: str, text: str) -> Path:
    path = Path(SCRATCH.name) / name
    path.write_text(text, encoding="utf-8")
    return path


@cache
def compiled(name: str) -> Path:
    """A C program of `rivals/`."""
    program = Path(SCRATCH.name) / name
    try:
        subprocess.run(["cc", "-O3", "-o", program, FOLDER / "rivals" / f"{name}.c", "-lm"], check=True)
    except FileNotFoundError:
        raise Unavailable("a C compiler") from None
    return program
