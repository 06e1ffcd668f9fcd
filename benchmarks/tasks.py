"""Each task of tests/tasks at ten times its usual size, as a whole process, beside its Python oracle."""

import sys
from pathlib import Path
from random import Random

from benchmarks.measure import FLATLANG, ROOT, Result, process, row, scratch
from benchmarks.task_inputs import MAKERS

TASKS = ROOT / "tests" / "tasks"
EXAMPLE_NAMES = {"last_mine_cart": "mine_carts", "sokoban_fewest_moves": "sokoban", "warehouse_push": "warehouse"}
SIZE = 10


def script_for(task: str) -> Path:
    example = ROOT / "examples" / f"{EXAMPLE_NAMES.get(task, task)}.flat"
    return example if example.is_file() else TASKS / f"{task}.flat"


def measured(task: str) -> Result:
    """An oracle that takes under a second sets no target: start-up decides those."""
    input = scratch(f"{task}.in", MAKERS[task](Random(0), SIZE))
    oracle = process([sys.executable, TASKS / task / "oracle.py"], input)
    ours = process([*FLATLANG, "run", script_for(task)], input, repeats=2)
    has_target = oracle.seconds > 1
    work = f"{task}, ten times its usual size" + ("" if has_target else " (no target)")
    return Result(work, ours, "oracle.py", oracle, float(has_target))


@row
def tasks() -> list[Result]:
    return [measured(task) for task in sorted(MAKERS)]
