"""Reproduces published figures on ants and turmites, the long ones too: `python -m benchmarks.published [FILE]`.

FILE is a JSON list of figures, each with `what`, `spec`, `lattice`, `steps` and `expected`.
"""

import io
import json
import sys
import time
from pathlib import Path
from typing import Any

import click

from benchmarks.measure import ROOT
from flatlang.api import Interpreter
from flatlang.session.preparing import prepare
from flatlang.syntax.sources import source_of

Figure = dict[str, Any]
FIGURES = ROOT.parent / "shared" / "cases" / "published_ants.json"
TIMEOUT_SECONDS = 900

# Cells that are not blank, from a blank start. Two independent programs agree on each.
COUNTS: list[Figure] = [
    {"what": "count", "spec": spec, "lattice": "square", "steps": steps, "expected": {"population": population}}
    for spec, steps, population in [
        ("RL", 10**6, 114_952),
        ("RLR", 10**7, 103_861),
        ("LLRR", 10**7, 17_030),
        ("RRLLLRLLLRRR", 10**8, 4_210_610),
        ("RLR", 10**9, 2_672_996),
        ("LLRR", 10**9, 259_119),
        ("LRRRRRLLR", 10**9, 233_226_923),
        ("RRLLLRLLLRRR", 10**9, 41_794_512),
    ]
]

TURMITE = """
use turmite
world {shape}
agent Ant follows turmite(\"""{spec}\""")
"""
EIGHT_HEADINGS = """
world unbounded:
    cell color: 0..1
agent Ant:
    on step: turn [-45, 45][here.color]; here.color = 1 - here.color; move
"""
# The OEIS starts its ant facing west.
START = "let ant = spawn Ant at (0, 0) facing west\n"

SEQUENCE = """
let terms: list[int] = []
repeat {steps} + 1:
    {term}
    run 1
report terms
"""
TERMS = {
    "black cells": "terms.append(count(marked))",
    "colour under": "terms.append(ant.here.color)",
    " x after": "terms.append(ant.x)",
    " y after": "terms.append(ant.y)",
    "at the origin": "if ant.here == (0, 0): terms.append(tick)",
}
HIGHWAY = """
run 12 * {steps} + 1e4 until highway
expect highway
report period, onset, dx = drift.x, dy = drift.y, abs_dx = abs(drift.x), abs_dy = abs(drift.y)
report abs_drift_sorted = sorted([abs(drift.x), abs(drift.y)])
"""
GROWTH = """
let before = count(marked)
run period
report population_per_period = count(marked) - before
"""
RECURRENCE = "run until repeats\nreport period\n"
HALTING = "run\nreport steps = tick, population = count(marked)\n"
POPULATION = "run {steps}\nreport population = count(marked)\n"


def script_for(figure: Figure) -> str:
    lattice, expected = figure["lattice"], figure["expected"]
    shape, term = "unbounded, hex" if lattice == "hex" else "unbounded", ""
    if "terms" in expected:
        work, term = SEQUENCE, next(term for words, term in TERMS.items() if words in figure["what"])
    elif "torus" in lattice:
        work, shape = RECURRENCE, lattice.split()[-1].replace("x", " by ") + ", wrap"
    elif "period" in expected or "onset_between" in expected:
        work = HIGHWAY + GROWTH * ("population_per_period" in expected)
    else:
        work = HALTING if "{" in figure["spec"] else POPULATION
    ant = EIGHT_HEADINGS if "8 headings" in lattice else TURMITE
    return (ant + START + work).format(shape=shape, spec=figure["spec"], steps=figure["steps"], term=term)


def differences(figure: Figure) -> dict[str, Any]:
    """What flatlang finds, under each name where the figure says otherwise."""
    interpreter = Interpreter(output=io.StringIO())
    interpreter.run(prepare(source_of(script_for(figure), "figure.flat"), Path()), TIMEOUT_SECONDS)
    found, wrong = interpreter.reports, {}
    for name, wanted in figure["expected"].items():
        value = found[name.removesuffix("_between")]
        if not (wanted[0] <= value <= wanted[1] if name.endswith("_between") else value == wanted):
            wrong[name] = value
    return wrong


def read_figures(path: Path) -> list[Figure]:
    figures: list[Figure] = json.loads(path.read_text(encoding="utf-8"))
    return figures


@click.command(help=__doc__)
@click.argument("file", default=FIGURES, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(file: Path) -> None:
    figures, failed = [*read_figures(file), *COUNTS], 0
    for figure in figures:
        started = time.perf_counter()
        wrong = differences(figure)
        failed += bool(wrong)
        verdict = f"DIFFERS: {wrong}" if wrong else "agrees"
        seconds = time.perf_counter() - started
        click.echo(f"{seconds:6.1f} s  {verdict}  {figure['what'][:40]}: {figure['spec']}, {figure['steps']:,} steps")
    click.echo(f"{len(figures) - failed} of {len(figures)} figures are reproduced")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
