"""Golly's own program, as an oracle."""

import io
import re
import shutil
import subprocess
from pathlib import Path

import numpy
import pytest

import flatlang
from support.running import IS_LONG

GOLLY = Path("/usr/share/golly")
ALGORITHMS = ("QuickLife", "Generations", "Larger than Life", "RuleLoader")

needs_golly = pytest.mark.skipif(not (shutil.which("bgolly") and GOLLY.is_dir()), reason="Golly is not installed")


def sample(cases, step):
    return [*cases][:: 1 if IS_LONG else step]


def golly_populations(file, last, rules=None):
    """By generation, up to the last, from the first algorithm that takes the file."""
    for algorithm in ("HashLife",) * (".mc" in file.suffixes) + ALGORITHMS:
        words = ["bgolly", "-a", algorithm, "-s", f"{rules or file.parent}/", "-m", str(last), "-i", "1", file]
        ran = subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=100)
        if ran.returncode == 0:
            return {
                int(tick): int(count) for tick, count in re.findall(r"(?m)^(\d+): (\d+)", ran.stdout.replace(",", ""))
            }
    raise AssertionError(ran.stdout + ran.stderr)


def opened(file, generations=0, rules=None, **params):
    return flatlang.run(file, params={"generations": generations, **params}, rules=rules, output=io.StringIO())


def assert_agrees(file, generations=12):
    """At every generation."""
    expected, world = golly_populations(file, generations), opened(file)
    world.execute(f"let counts = [count(marked)]\nrepeat {len(expected) - 1}:\n run 1\n counts.append(count(marked))")
    assert world.evaluate("counts") == list(expected.values())


def soup(file, rule, states=2, seed=0, size=(11, 14)):
    draw = numpy.random.default_rng(seed)
    cells = draw.integers(1, states, size) * (draw.random(size) < 0.45)
    rows = ("".join(".ABCDEFGHIJKLMNOPQRSTUVWX"[state] for state in row) for row in cells)
    file.write_text(f"x = {size[1]}, y = {size[0]}, rule = {rule}\n" + "$\n".join(rows) + "!\n")
    return file
