"""Thirty public puzzles: each script against recorded answers, and twenty against their oracles on random inputs."""

import io
import runpy
from functools import cache
from random import Random

import pytest
from support.running import CASES, IS_LONG, ROOT, printed, script_of

from benchmarks.task_inputs import MAKERS
from benchmarks.tasks import HARDER, TASKS, script_for
from flatlang.api import Interpreter

NAMES = sorted(MAKERS)
SMALL = 0.02
# Its runs are far too long for the plain engine.
SKIPPING = "ant_highway"
# These take CPython most of a minute together, so it gets them only with LONG_TESTS=1.
LONG = ["sokoban_fewest_moves/*.in", "hex_tile_life/*.in"]
LONG += [f"{task}/made.in" for task in ("guard_traps", "life_stuck_corners", "lumber_cycle", "wireworld")]


@cache
def compiled(task):
    return script_of(script_for(task))


def answer(task, input, jit):
    output = io.StringIO()
    interpreter = Interpreter(input=input, output=output, jit=jit)
    interpreter.is_fast_without_jit = task == SKIPPING
    interpreter.run(compiled(task), timeout=100)
    return output.getvalue()


@pytest.fixture
def oracle(monkeypatch, capsys):
    def ask(task, input):
        monkeypatch.setattr("sys.stdin", io.StringIO(input))
        runpy.run_path(str(TASKS / task / "oracle.py"))
        return capsys.readouterr().out

    return ask


@pytest.mark.parametrize("task", NAMES)
def test_recorded_answers(task, jit):
    inputs = [*(TASKS / task).glob("made*.in"), *(CASES / "tasks" / task).glob("published*.in")]
    assert inputs
    for path in inputs:
        if not jit and any(map(path.match, LONG)) and not IS_LONG:
            continue
        assert answer(task, path.read_bytes(), jit) == path.with_suffix(".out").read_text(), path.name


@pytest.mark.parametrize("task", NAMES)
def test_random_inputs(task, oracle):
    for seed in range(3):
        input = MAKERS[task](Random(seed), SMALL)
        assert answer(task, input, jit=seed > 0) == oracle(task, input), input


@pytest.mark.parametrize("task", HARDER)
def test_harder_tasks(task):
    """The large input takes a search to machine code part of the way through."""
    for name in ["made", "made_2"] if IS_LONG or task == "all_best_paths" else ["made"]:
        path = TASKS / task / f"{name}.in"
        assert answer(task, path.read_bytes(), jit=True) == path.with_suffix(".out").read_text(), name


@pytest.mark.parametrize("task", ["crucible_runs", "four_robots", "rush_hour"])
def test_the_gallerys_way_with_plan(task):
    given, expected = (TASKS / task / f"made.{ending}" for ending in ("in", "out"))
    assert printed(ROOT / "examples" / f"{task}.flat", input=given.read_bytes()) == expected.read_text()


def test_every_task_is_tried():
    assert (len(NAMES), len(HARDER)) == (20, 10)


@pytest.mark.parametrize(("tasks", "share"), [(NAMES, 1), (HARDER, 0.6)], ids=["first", "harder"])
def test_the_scripts_have_fewer_lines_than_their_oracles(tasks, share):
    def total(paths):
        return sum(bool(line.strip()) for path in paths for line in path.read_text().splitlines())

    assert total(map(script_for, tasks)) < share * total(TASKS / task / "oracle.py" for task in tasks)
