"""The planner: Sokoban against a search written for it in Python, and a large maze against the judge's time limit."""

import io
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest.mock import patch

from benchmarks.measure import FLATLANG, ROOT, Result, Side, process, row, scratch
from flatlang.api import Interpreter
from flatlang.session.preparing import prepare_file

JUDGES_SECONDS = 2.0

BOXES_AS_AGENTS = """
use arrows
world from read_all():
    cell tile: floor " " | wall "#" | goal "."
    on glyph "$*": spawn Box at here
    on glyph "*+": here.tile = goal
    on glyph "@+": spawn Player at here

agent Box:
    on move:
        if there.tile == wall or any(Box at there): cancel

agent Player follows arrows:
    on move:
        ask Box at there: move way
        if there.tile == wall or any(Box at there): cancel

print len(plan first(Player) until all(box.here.tile == goal for box in Box))
"""

LEVELS = {
    "4 boxes": """\
#########
#.     .#
#  #    #
#  $$ # #
#   $$  #
#. @   .#
#########
""",
    "5 boxes": """\
########
#.  # .#
#  $   #
# #$$  #
#  $ $ #
#. @ ..#
########
""",
}
WARMING_LEVEL = "########\n#      #\n# $ $  #\n#     @#\n#.    .#\n########\n"


def searching(script: Path, level: str) -> Side:
    """Without start-up: a small level has had the machine code made first."""
    prepared, output = prepare_file(script), io.StringIO()
    Interpreter(input=WARMING_LEVEL, output=io.StringIO()).run(prepared)
    started = time.perf_counter()
    Interpreter(input=level, output=output).run(prepared)
    return Side(time.perf_counter() - started, output.getvalue())


@row
def sokoban() -> list[Result]:
    scripts = {"cells": ROOT / "examples" / "sokoban.flat", "agents": scratch("boxes.flat", BOXES_AS_AGENTS)}
    results = []
    for name, level in LEVELS.items():
        input = scratch("level.in", level)
        rival = process([sys.executable, ROOT / "tests" / "tasks" / "sokoban_fewest_moves" / "oracle.py"], input)
        for form, script in scripts.items():
            work, whole = f"Sokoban, {name} as {form}", process([*FLATLANG, "run", script], input)
            # In a process of its own, so that the peak memory is the search's.
            with ProcessPoolExecutor(1) as worker:
                search = worker.submit(searching, script, level).result()
            results.append(Result(f"{work}, the search", search, "Python", rival, 10))
            results.append(Result(f"{work}, whole process", whole, "Python", rival, 1))
    return results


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
