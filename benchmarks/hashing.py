"""Golly's own HashLife folder beside `bgolly -a HashLife`, by CPU time."""

import io
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean

import flatlang
from benchmarks.measure import Result, Side, Unavailable, process, row

PATTERNS = Path("/usr/share/golly/Patterns/HashLife")
# A pattern that takes bgolly longer is left out.
MOST_SECONDS = 10
# So that bgolly never has to collect its cache.
GOLLY = ["bgolly", "-a", "HashLife", "-M", "8000"]


def timed(command: list[object]) -> Side:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    side = process(command)
    side.seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return side


def golly_side(file: Path, ticks: int) -> Side | None:
    limited = ["sh", "-c", f'ulimit -t {MOST_SECONDS}; exec "$@"', "sh", *GOLLY]
    try:
        whole, reading = (timed([*limited, "-m", count, file]) for count in (ticks, 0))
    except subprocess.CalledProcessError:
        return None
    population = int(str(whole.answer).split()[-1].replace(",", ""))
    return Side(max(whole.seconds - reading.seconds, 1e-3), population, whole.peak)


def our_side(file: Path, ticks: int) -> Side:
    side = process([sys.executable, "-m", "benchmarks.hashing", file, ticks])
    seconds, population = str(side.answer).split()
    return Side(float(seconds), int(population), side.peak)


def compared(power: int) -> list[Result]:
    if not (shutil.which("bgolly") and PATTERNS.is_dir()):
        raise Unavailable("Golly")
    results = [
        Result(f"{file.name}, 2^{power} ticks", our_side(file, 2**power), "bgolly", rival, 2)
        for file in sorted(PATTERNS.iterdir())
        if (rival := golly_side(file, 2**power))
    ]
    ours, rival = (
        Side(geometric_mean(each.seconds for each in sides), None, int(geometric_mean(each.peak for each in sides)))
        for sides in zip(*((result.ours, result.rival) for result in results), strict=True)
    )
    return [*results, Result(f"geometric mean of {len(results)}, 2^{power} ticks", ours, "bgolly", rival, 2)]


@row
def hashlife_20() -> list[Result]:
    return compared(20)


@row
def hashlife_24() -> list[Result]:
    return compared(24)


def main(file: str, ticks: str) -> None:
    """A blinker goes first, so that loading LLVM is not counted."""
    blinker = 'use life\nworld unbounded from ["###"] follows life("B3/S23")\nrun 1000000000'
    flatlang.Interpreter().execute(blinker)
    world = flatlang.run(Path(file), output=io.StringIO())
    started = time.process_time()
    world.execute(f"run {ticks}")
    population = world.evaluate("count(marked)")
    print(time.process_time() - started, population)


if __name__ == "__main__":
    main(*sys.argv[1:])
