"""Golly's own HashLife folder, and some of its rule tables, beside `bgolly`, by CPU time."""

import io
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean

import flatlang
from benchmarks.measure import Result, Side, Unavailable, process, processor_time, row

PATTERNS, RULES = Path("/usr/share/golly/Patterns"), Path("/usr/share/golly/Rules")
TABLES = {
    "Loops/Langtons-Loops.rle": 10_000,
    "Loops/Evoloop.rle": 10_000,
    "Loops/SDSR-Loop.rle": 5_000,
    "Loops/Tempesti-Loop.rle": 5_000,
    "WireWorld/primes.mc": 1_000_000,
    "WireWorld/NylesHeise.mcl": 10_000,
    "Self-Rep/Devore/Devore-rep.rle": 100_000,
    "Self-Rep/Codd/golly-constructor.rle.gz": 10_000,
    "Other-Rules/HPP-demo.rle": 1_000,
}
# A pattern that takes bgolly longer is left out.
MOST_SECONDS = 10
# So that bgolly never has to collect its cache.
GOLLY = ["bgolly", "-M", "8000", "-s", f"{RULES}/"]


def golly_side(file: Path, ticks: int, algorithm: str) -> Side | None:
    limited = ["sh", "-c", f'ulimit -t {MOST_SECONDS}; exec "$@"', "sh", *GOLLY, "-a", algorithm, "-i", ticks]
    try:
        whole, reading = (processor_time([*limited, "-m", count, file]) for count in (ticks, 0))
    except subprocess.CalledProcessError:
        return None
    population = int(str(whole.answer).split()[-1].replace(",", ""))
    return Side(max(whole.seconds - reading.seconds, 1e-3), population, whole.peak)


def our_side(file: Path, ticks: int) -> Side:
    side = process([sys.executable, "-m", "benchmarks.hashing", file, ticks])
    seconds, population = str(side.answer).split()
    return Side(float(seconds), int(population), side.peak)


def compared(runs: dict[Path, int], algorithm: str) -> list[Result]:
    if not (shutil.which("bgolly") and PATTERNS.is_dir()):
        raise Unavailable("Golly")
    results = [
        Result(f"{file.name}, {ticks:,} ticks", our_side(file, ticks), "bgolly", rival, 2)
        for file, ticks in runs.items()
        if (rival := golly_side(file, ticks, algorithm))
    ]
    ours, rival = (
        Side(geometric_mean(each.seconds for each in sides), None, int(geometric_mean(each.peak for each in sides)))
        for sides in zip(*((result.ours, result.rival) for result in results), strict=True)
    )
    return [*results, Result(f"geometric mean of {len(results)}", ours, "bgolly", rival, 2)]


@row
def hashlife_20() -> list[Result]:
    return compared(dict.fromkeys(sorted(PATTERNS.glob("HashLife/*")), 2**20), "HashLife")


@row
def hashlife_24() -> list[Result]:
    return compared(dict.fromkeys(sorted(PATTERNS.glob("HashLife/*")), 2**24), "HashLife")


@row
def rule_tables() -> list[Result]:
    return compared({PATTERNS / name: ticks for name, ticks in TABLES.items()}, "RuleLoader")


def main(file: str, ticks: str) -> None:
    """A blinker goes first, so that loading LLVM is not counted."""
    blinker = 'use life\nworld unbounded from ["###"] follows life("B3/S23")\nrun 1000000000'
    flatlang.Interpreter().execute(blinker)
    world = flatlang.run(Path(file), rules=RULES, output=io.StringIO())
    started = time.process_time()
    world.execute(f"run {ticks}")
    population = world.evaluate("count(marked)")
    print(time.process_time() - started, population)


if __name__ == "__main__":
    main(*sys.argv[1:])
