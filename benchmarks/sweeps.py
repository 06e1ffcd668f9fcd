"""Sweeps as whole commands: chaotic ants beside C, two cores beside one, and the cost of a tiny run."""

import csv

from benchmarks.measure import FLATLANG, Result, Side, compiled, process, row, scratch

# Each of them stays inside the rival's array.
CHAOTIC = ["RLR", "LLRR", "RLLR", "RLRR", "RLRRR", "RLRLL", "RLRLLR", "RRLRLR"]
STEPS = "1e9"
SHORT_RUNS = 100
TINY_RUNS = 10_000
ANT = """use turmite
param table = "RL"
param steps = 0
world unbounded
agent Ant follows turmite(table)
spawn Ant at (0, 0)
run steps
report population = count(marked)
"""


def sweep(script: object, column: str, *options: object) -> Side:
    side = process([*FLATLANG, "sweep", script, *options])
    side.answer = [line[column] for line in csv.DictReader(str(side.answer).splitlines())]
    return side


@row
def sweep_ants() -> list[Result]:
    options = ["--vary", f"table={','.join(CHAOTIC)}", "--set", f"steps={STEPS}"]
    one, two = (sweep(scratch("ants.flat", ANT), "population", *options, "-j", cores) for cores in (1, 2))
    rivals = [process([compiled("ant"), "table", table, STEPS]) for table in CHAOTIC]
    answers = [str(side.answer).strip() for side in rivals]
    rival = Side(sum(side.seconds for side in rivals), answers, max(side.peak for side in rivals))
    work = f"sweep of {len(CHAOTIC)} chaotic ants, {STEPS} steps each"
    return [
        Result(f"{work}, one core", one, "ant.c table", rival, 2),
        Result(f"{work}, two cores", two, "one core", one, 1.8),
    ]


@row
def sweep_short_ants() -> list[Result]:
    """Each ant has several seeds, which change nothing, so that start-up is a small share."""
    options = ["--vary", f"table={','.join(CHAOTIC)}", "--set", "steps=4e6", "--seeds", SHORT_RUNS, "-j", 1]
    ours = sweep("examples/turmite.flat", "population", *options)
    rivals = [process([compiled("ant"), "table", table, "4e6", 2048], repeats=5) for table in CHAOTIC]
    answers = [str(side.answer).strip() for side in rivals for _ in range(SHORT_RUNS)]
    rival = Side(SHORT_RUNS * sum(side.seconds for side in rivals), answers, max(side.peak for side in rivals))
    return [Result("sweep of chaotic ants, 4e6 steps each, looking for highways", ours, "ant.c table", rival, 2)]


@row
def sweep_tiny_runs() -> list[Result]:
    options = ["--seeds", TINY_RUNS, "--set", "steps=100", "-j", 1]
    expected = str(process([compiled("ant"), "table", "RL", 100]).answer).strip()
    allowance = Side(TINY_RUNS / 1000, [expected] * TINY_RUNS)
    results = []
    for name, column in (("langtons_ant", "black_cells"), ("turmite", "population")):
        ours = sweep(f"examples/{name}.flat", column, *options)
        work = f"sweep of {TINY_RUNS:,} runs of {name}, 100 steps each, one worker"
        results.append(Result(work, ours, "1 ms each", allowance, 1))
    return results
