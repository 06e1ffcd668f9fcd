"""UVa 118 as a whole process: many robots against the Python oracle, and a few against Python's own start-up."""

import random
import sys

from benchmarks.measure import FLATLANG, ROOT, Result, process, row, scratch

SCRIPT = [*FLATLANG, "run", ROOT / "examples" / "martian_robots.flat"]
ORACLE = [sys.executable, ROOT / "tests" / "oracles" / "uva118" / "oracle.py"]


@row
def robots() -> list[Result]:
    draw = random.Random(118)
    lines = ["50 50"]
    for _ in range(200_000):
        lines += [
            f"{draw.randint(0, 50)} {draw.randint(0, 50)} {draw.choice('NESW')}",
            "".join(draw.choices("LRF", k=99)),
        ]
    input = scratch("robots.in", "\n".join(lines) + "\n")
    return [
        Result("200,000 robots of 99 commands", process(SCRIPT, input, 2), "oracle.py", process(ORACLE, input, 2), 1.5)
    ]


@row
def start_up() -> list[Result]:
    input = ROOT / "examples" / "martian_robots.in"
    imports = process([sys.executable, "-c", "import lark, numpy, llvmlite.binding"], repeats=10)
    imports.answer = process(ORACLE, input).answer
    return [Result("start-up: a few robots", process(SCRIPT, input, 10), "importing our libraries", imports, 0.5)]
