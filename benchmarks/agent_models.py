"""Nine well-known models beside a C program for each, and two of them beside Mesa."""

import json
import sys
from dataclasses import replace
from importlib.util import find_spec
from statistics import geometric_mean

from benchmarks.measure import FLATLANG, FOLDER, Result, Side, Unavailable, compiled, process, row

# For each, the steps to time, and the figures that it prints, with their spread over seeds.
SUMMARIES = json.loads((FOLDER / "models" / "summaries.json").read_text())
MESA_SHARE = 20  # Mesa runs one in so many of the steps, and its time is scaled up


def stepping(name: str, command: list[object], option: str = "", share: int = 1) -> Side:
    """A whole run less a run of one step. The answer is whether the figures are those expected."""
    steps, figures, spreads = (SUMMARIES[name][key] for key in ("steps", "summary", "tolerance"))
    long, short = (
        process([*command, f"{option}{count}"], repeats=1 if share > 1 else 3) for count in (steps // share, 1)
    )
    given = zip(map(float, long.answer.split()), figures, spreads, strict=True)
    is_right = share > 1 or all(abs(value - figure) <= spread for value, figure, spread in given)
    return Side((long.seconds - short.seconds) * share, is_right, long.peak)


def ours(name: str, spelling: str = "") -> Side:
    return stepping(name, [*FLATLANG, "run", FOLDER / "models" / f"{name}{spelling}.flat"], "--set=steps=")


@row
def models() -> list[Result]:
    plain, rewritten = [], []
    for name in SUMMARIES:
        rival = stepping(name, [compiled(name)])
        plain.append(Result(name, ours(name), "C", rival, 0.25))
        if (FOLDER / "models" / f"{name}_built_ins.flat").exists():
            rewritten.append(replace(plain[-1], work=f"{name}, with built-ins", ours=ours(name, "_built_ins")))
    means = [Side(geometric_mean(getattr(each, side).seconds for each in plain)) for side in ("ours", "rival")]
    return [*plain, Result("the nine, geometric mean", means[0], "C", means[1], 0.5), *rewritten]


@row
def models_in_mesa() -> list[Result]:
    if not find_spec("mesa"):
        raise Unavailable("Mesa")
    mesa = [sys.executable, FOLDER / "rivals" / "mesa_models.py"]
    return [
        Result(name, ours(name), "Mesa", stepping(name, [*mesa, name], share=MESA_SHARE), 2)
        for name in ("wolf_sheep", "schelling")
    ]
