"""The three judge scripts, on the judges' cases and on seeded random ones against programs written apart."""

import io
import random
import runpy
import subprocess
import sys
from contextlib import redirect_stdout
from functools import cache
from itertools import product

import pytest
from support.running import CASES, EXAMPLES, FLATLANG, ROOT, needs_cases, script_of

from flatlang.api import Interpreter
from flatlang.base.diagnostics import RunError

JUDGES = CASES / "judges"
ORACLES = ROOT / "tests" / "oracles"
SCRIPTS = {"uva118": "martian_robots", "lanqiao1429": "grid_ant", "cf811d": "mirrored_maze"}
STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
INVALID_LINES = {
    "starting_point_error": 5,
    "starting_point_not_parsable": 5,
    "starting_point_unknown_orientation": 5,
    "truncated": 5,
    "unknown_command": 3,
}


@cache
def script_for(judge):
    return script_of(EXAMPLES / f"{SCRIPTS[judge]}.flat")


def answer(judge, input, jit):
    output = io.StringIO()
    Interpreter(input=input, output=output, jit=jit).run(script_for(judge))
    return output.getvalue()


def oracle(judge, input, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO(input))
    with redirect_stdout(io.StringIO()) as output:
        runpy.run_path(str(ORACLES / judge / "oracle.py"))
    return output.getvalue()


@needs_cases
@pytest.mark.parametrize("judge", ["uva118", "lanqiao1429"])
def test_the_judges_cases(judge, jit):
    cases = sorted((JUDGES / judge).glob("*.in"))
    assert cases
    for case in cases:
        assert answer(judge, case.read_bytes(), jit) == case.with_suffix(".out").read_text(), case.name


@needs_cases
@pytest.mark.parametrize(("name", "line"), INVALID_LINES.items())
def test_invalid_input_is_named_by_its_line(name, line, jit):
    with pytest.raises(RunError) as caught:
        answer("uva118", (JUDGES / "uva118" / "invalid" / f"{name}.in").read_bytes(), jit)
    assert f"line {line}" in caught.value.diagnostics[0].render()


def random_robots(chance):
    right, top = chance.randrange(7), chance.randrange(4)
    lines = [f"{right} {top}"]
    for _ in range(chance.randrange(12)):
        lines.append(f"{chance.randint(0, right)} {chance.randint(0, top)} {chance.choice('NESW')}")
        lines.append("".join(chance.choices("LRFF", k=chance.choice([0, 5, 30]))))
    return "\n".join(lines) + "\n"


def random_ant(chance):
    rows, columns = chance.randint(9, 20), chance.randint(9, 20)
    grid = [" ".join(chance.choices("01", k=columns)) for _ in range(rows)]
    ant = f"{rows // 2} {columns // 2} {chance.choice('UDLR')} {chance.randrange(40)}"
    return "\n".join([f"{rows} {columns}", *grid, ant])


@pytest.mark.parametrize(("judge", "make"), [("uva118", random_robots), ("lanqiao1429", random_ant)])
def test_random_cases(judge, make, jit, monkeypatch):
    compared = 0
    for seed in range(30):
        input = make(random.Random(seed))
        try:
            expected = oracle(judge, input, monkeypatch)
        except SystemExit:  # the ant left the grid, which the statement rules out
            continue
        assert answer(judge, input, jit) == expected, input
        compared += 1
    assert compared > 20


class MazeJudge:
    """Both ends of the script's conversation, with no process in between."""

    def __init__(self, case):
        words = case.split()
        (height, width, self.swaps_across, self.swaps_down), self.rows = map(int, words[:4]), words[4:]
        self.row = self.column = 0
        self.presses_left = 2 * height * width
        self.unread = "\n".join([f"{height} {width}", *self.rows, ""])

    def read(self, size):
        text, self.unread = self.unread[:size], self.unread[size:]
        return text.encode()

    def write(self, line):
        assert self.rows[self.row][self.column] == "." and self.presses_left > 0
        down, across = STEPS[line.strip()]
        row = self.row + (-down if self.swaps_down else down)
        column = self.column + (-across if self.swaps_across else across)
        if 0 <= row < len(self.rows) and 0 <= column < len(self.rows[0]):
            self.row, self.column = row, column
        self.presses_left -= 1
        self.unread += f"{self.row + 1} {self.column + 1}\n"

    def flush(self):
        pass


def is_won(case, jit, seed=0):
    judge = MazeJudge(case)
    Interpreter(input=judge, output=judge, jit=jit, seed=seed).run(script_for("cf811d"))
    return judge.rows[judge.row][judge.column] == "F"


@needs_cases
def test_the_judges_mazes(jit):
    cases = sorted((JUDGES / "cf811d").glob("*.hack"))
    assert cases
    # On CPython each 100 by 100 maze takes seconds, and the planner's own tests compare the two paths.
    for case in cases if jit else [case for case in cases if case.stat().st_size < 1000]:
        assert is_won(case.read_text(), jit), case.name


def random_maze(chance):
    """Its finish is one of the cells that can be reached."""
    height, width = chance.randint(2, 6), chance.randint(2, 8)
    grid = {place: chance.choice("..*") for place in product(range(height), range(width))}
    grid[0, 0] = grid[chance.choice([(0, 1), (1, 0)])] = "."
    reached = [(0, 0)]
    for row, column in reached:
        sides = [(row + down, column + across) for down, across in STEPS.values()]
        reached += [side for side in sides if grid.get(side) == "." and side not in reached]
    grid[chance.choice(reached[len(reached) // 2 :])] = "F"
    return height, width, "\n".join("".join(grid[row, column] for column in range(width)) for row in range(height))


@pytest.mark.parametrize("swaps", ["0 0", "0 1", "1 0", "1 1"])
def test_random_mazes(swaps, jit):
    for seed in range(6):
        height, width, rows = random_maze(random.Random(seed))
        assert is_won(f"{height} {width} {swaps}\n{rows}", jit, seed), rows


@pytest.mark.parametrize(("swaps", "options"), [("0 0", []), ("0 1", ["--no-jit"]), ("1 0", []), ("1 1", ["--no-jit"])])
def test_a_game_against_the_judges_own_program(swaps, options, tmp_path):
    (case := tmp_path / "maze.hack").write_text(f"4 5 {swaps}\n...*.\n**.*.\nF*...\n...**\n")
    player = [*FLATLANG, "run", EXAMPLES / "mirrored_maze.flat", *options]
    game = subprocess.run([sys.executable, ORACLES / "cf811d" / "judge.py", case, *player], capture_output=True)
    assert game.stdout.split()[0] == b"ok"


@pytest.mark.parametrize(
    ("judge", "input", "words"),
    [
        ("uva118", "5 5\n1 1 NE\nFF\n", "N E S W"),
        ("uva118", "5 5\n1 1 southwest\nFF\n", "N E S W"),
        ("uva118", "5 5\n1 1\nR\n", "N E S W"),
        ("lanqiao1429", "2 2\n0 0\n0 0\n1 0 NE 1\n", "U D L R"),
    ],
)
def test_a_heading_that_the_judge_does_not_have(judge, input, words):
    with pytest.raises(RunError, match=words):
        answer(judge, input, False)
