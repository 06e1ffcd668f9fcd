"""The planner: against searches written for one puzzle, and a large maze against the judge's time limit."""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks.measure import (
    FLATLANG,
    FOLDER,
    ROOT,
    SCRATCH,
    Result,
    Side,
    Unavailable,
    process,
    processor_time,
    row,
    scratch,
)

SHARED = ROOT.parent / "shared"
SOKOBAN = ROOT / "examples" / "sokoban.flat"
JUDGES_SECONDS = 2.0
LEVEL_SECONDS = 10
# The levels of Microban that take the rival over a second, and that it solves.
SLOW_LEVELS = (98, 99, 109, 111, 112, 117, 122, 126, 138, 143, 150)

CHEAPEST_PATH = """
use arrows
world from read_all():
    cell risk: 0..9
agent Walker follows arrows:
    var paid = 0
    on enter: paid += here.risk
let walker = spawn Walker at (0, height - 1)
print (plan walker until here == (width - 1, 0) minimizing paid).cost
"""


def shared(*parts: str) -> Path:
    if not (path := SHARED.joinpath(*parts)).exists():
        raise Unavailable("the published cases")
    return path


def time_limited(command: list[object], input: Path) -> Side:
    """A whole process. It has no answer if it fails, or is cut off at the time that a level is given."""
    limited = ["sh", "-c", f'ulimit -t {LEVEL_SECONDS}; "$@" 2> /dev/null || true', "sh", *command]
    return processor_time(limited, input)


def warm(script: Path, input: Path) -> Side:
    return min((time_limited([*FLATLANG, "run", script], input) for _ in range(2)), key=lambda side: side.seconds)


def microban_levels() -> dict[int, Path]:
    parts = shared("cases", "sokoban", "published_microban.xsb").read_text().split("\n; ")
    levels = [part for part in parts if "@" in part or "+" in part]
    return {number: scratch(f"{number}.xsb", level) for number, level in enumerate(levels, 1)}


@row
def sokoban() -> list[Result]:
    rival, levels = Path(SCRATCH.name) / "sokoban", microban_levels()
    subprocess.run(["c++", "-O3", shared("baselines", "sokoban.cpp"), "-o", rival], check=True)
    pairs = [(warm(SOKOBAN, levels[n]), time_limited([rival, "1e8"], levels[n])) for n in SLOW_LEVELS]
    ours, theirs = (
        Side(sum(side.seconds for side in sides), [side.answer for side in sides], max(side.peak for side in sides))
        for sides in zip(*pairs, strict=True)
    )
    return [Result(f"Sokoban, {len(SLOW_LEVELS)} slow levels of Microban", ours, "C++", theirs, 1)]


@row
def cheapest_path() -> list[Result]:
    chance = random.Random(1)
    grid = scratch("grid", "".join("".join(chance.choices("123456789", k=1000)) + "\n" for _ in range(1000)))
    ours = warm(scratch("cheapest.flat", CHEAPEST_PATH), grid)
    rival = time_limited([sys.executable, FOLDER / "rivals" / "cheapest_path.py"], grid)
    return [Result("a cheapest path, 1000 by 1000", ours, "heapq", rival, 4)]


def count_microban() -> None:
    """`python -m benchmarks.planning`: how many levels are solved in time."""
    fewest = json.loads(shared("cases", "sokoban", "made_fewest_moves.json").read_text())
    for quick in ("false", "true"):
        command: list[object] = [*FLATLANG, "run", SOKOBAN, f"--set=quick={quick}"]
        sides = {n: time_limited(command, level) for n, level in microban_levels().items()}
        solved = {n: int(str(side.answer)) for n, side in sides.items() if side.answer}
        for number, moves in solved.items():
            known = fewest.get(str(number), {}).get("moves", moves)
            assert moves == known or (quick == "true" and moves > known), number
        slowest = max(sides[n].seconds for n in solved)
        print(f"quick={quick}: {len(solved)}, the slowest in {slowest:.1f} s; not {sorted(sides.keys() - solved)}")


def winding_maze(side: int) -> str:
    """Every other row is a wall of traps, open at alternate ends. Both pairs of buttons are swapped."""
    walls = ["*" * (side - 1) + ".", "." + "*" * (side - 1)]
    rows = [walls[number // 2 % 2] if number % 2 else "." * side for number in range(side)]
    rows[-1] = rows[-1].replace(".", "F")
    return "\n".join([f"{side} {side} 1 1", *rows, ""])


@row
def maze() -> list[Result]:
    judge = [sys.executable, ROOT / "tests" / "oracles" / "cf811d" / "judge.py", scratch("maze", winding_maze(100))]
    results = []
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, FLATLANG_CACHE=cache):
        for state in ("cold", "warm"):
            game = process([*judge, *FLATLANG, "run", ROOT / "examples" / "mirrored_maze.flat"])
            game.answer = str(game.answer).split()[0]
            work = f"a 100 by 100 winding maze, with its judge, cache {state}"
            results.append(Result(work, game, "the judge's limit", Side(JUDGES_SECONDS, "ok"), 1))
    return results


if __name__ == "__main__":
    count_microban()
