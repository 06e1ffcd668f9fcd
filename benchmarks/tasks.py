"""Each task of tests/tasks on a large input, as a whole process, beside its Python oracle."""

import sys
from pathlib import Path
from random import Random
from statistics import geometric_mean

from benchmarks.measure import FLATLANG, ROOT, Result, Side, process, row, scratch
from benchmarks.task_inputs import MAKERS

TASKS = ROOT / "tests" / "tasks"
EXAMPLE_NAMES = {"last_mine_cart": "mine_carts", "sokoban_fewest_moves": "sokoban", "warehouse_push": "warehouse"}
SIZE = 10
# These need a queue, a set or a search. They have no maker, and `made_2.in` is their large input.
HARDER = sorted({oracle.parent.name for oracle in TASKS.glob("*/oracle.py")} - MAKERS.keys())


def script_for(task: str) -> Path:
    own = TASKS / f"{task}.flat"
    return own if own.is_file() else ROOT / "examples" / f"{EXAMPLE_NAMES.get(task, task)}.flat"


def both_sides(task: str, input: Path) -> tuple[Side, Side]:
    ours = process([*FLATLANG, "run", script_for(task)], input, repeats=3)
    return ours, process([sys.executable, TASKS / task / "oracle.py"], input)


def measured(task: str) -> Result:
    """An oracle that takes under a second sets no target: start-up decides those."""
    ours, oracle = both_sides(task, scratch(f"{task}.in", MAKERS[task](Random(0), SIZE)))
    has_target = oracle.seconds > 1
    work = f"{task}, ten times its usual size" + ("" if has_target else " (no target)")
    return Result(work, ours, "oracle.py", oracle, float(has_target))


@row
def tasks() -> list[Result]:
    return [measured(task) for task in sorted(MAKERS)]


@row
def harder_tasks() -> list[Result]:
    """Each aims to be within our start-up of its oracle."""
    start_up = process([*FLATLANG, "run", ROOT / "examples" / "langtons_ant.flat"], repeats=3).seconds
    results = []
    for task in HARDER:
        ours, oracle = both_sides(task, TASKS / task / "made_2.in")
        results.append(Result(task, ours, "oracle.py", oracle, oracle.seconds / (oracle.seconds + start_up)))
    long = [(each.ours.seconds, each.rival.seconds) for each in results if each.rival.seconds > 1]
    ours, oracle = (Side(geometric_mean(seconds)) for seconds in zip(*long, strict=True))
    return [*results, Result("geometric mean, where the oracle takes over a second", ours, "oracle.py", oracle, 5)]
