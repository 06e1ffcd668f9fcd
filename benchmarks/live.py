"""The loop of exploring: redefine an ant's rule, run a million steps and draw. Its rival is a time allowed for that."""

import io
import random
import time
from statistics import median

import psutil

import flatlang
from benchmarks.measure import Result, Side, row

ALLOWED_SECONDS = 0.15
ROUNDS = 500
SAMPLE = 20
START = "world unbounded:\n    cell color: 0..3\nagent Ant\nspawn Ant at (0, 0)"
# Each round's rule differs from the one before it, and is written out, so that its code is new.
RULE = """
agent Ant:
    on step:
        turn {turns}[here.color]
        here.color = (here.color + {stride}) % 4
        move
"""


class Terminal(io.StringIO):
    def isatty(self) -> bool:
        return True


def rounds(count: int) -> tuple[list[float], list[int]]:
    """The seconds that each took, and the process's memory after it."""
    script, draws = flatlang.Interpreter(output=(screen := Terminal())), random.Random(0)
    script.execute(START + "\nrun 1; show")
    seconds, memory = [], []
    for number in range(count):
        turns = draws.sample(["left", "right", draws.choice(["left", "right"]), draws.choice(["back", "0"])], 4)
        script.execute("reset; spawn Ant at (0, 0)")
        screen.seek(0)
        started = time.perf_counter()
        for entry in (RULE.format(turns=f"[{', '.join(turns)}]", stride=1 + 4 * number), "run 1e6", "show"):
            script.execute(entry)
        seconds.append(time.perf_counter() - started)
        memory.append(psutil.Process().memory_info().rss)
    return seconds, memory


@row
def live() -> list[Result]:
    seconds, memory = rounds(ROUNDS)
    early, late = Side(median(seconds[:SAMPLE])), Side(median(seconds[-SAMPLE:]), peak=max(memory[-ROUNDS // 4 :]))
    # By then the stores of undone entries and of machine code, both bounded, are full.
    settled = Side(early.seconds, peak=max(memory[ROUNDS // 4 : ROUNDS // 2]))
    return [
        Result(f"redefine, run 1e6, draw: median of the first {SAMPLE}", early, "allowed", Side(ALLOWED_SECONDS), 1),
        Result(f"the last {SAMPLE} of {ROUNDS}", late, f"the first {SAMPLE}; memory at half way", settled, 0.9),
    ]
