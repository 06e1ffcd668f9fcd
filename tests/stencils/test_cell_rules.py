"""`on cell`: the stencil against the plain engine on generated rules, and both against NumPy on well-known ones."""

import io
import math
import random

import numpy
import pytest
from support.cell_rules import SHAPES, generated_script
from support.running import finished, printed, script_of

from flatlang.api import Interpreter
from flatlang.base.diagnostics import RunError
from flatlang.engine.tiers import Tiers
from flatlang.explaining import paths
from flatlang.kernel.shared import CHUNKS
from flatlang.stencils.driver import Stencils
from flatlang.stencils.holding import BitSlices

SQUARE = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
HEX = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]
SIDES = [(0, 1), (1, 0), (0, -1), (-1, 0)]


@pytest.fixture
def stencils(monkeypatch, fast_on_cpython):
    """Switches the fast path on for the smallest job, or off for any."""

    def switch(is_on):
        monkeypatch.setattr(Stencils, "worth", dict.fromkeys([True, False], 0 if is_on else math.inf))

    monkeypatch.setattr(BitSlices, "least_ticks", math.inf)
    switch(True)
    return switch


def outcome(source, **settings):
    """What it prints and its error, and whether it ended on the fast path."""
    interpreter = Interpreter(output=(output := io.StringIO()), **settings)
    try:
        interpreter.run(script_of(source))
    except RunError as error:
        output.write(str(error))
    return output.getvalue(), interpreter.world.names["STENCILLED"]


def check_generated(seed, stencils, shape, jit):
    source = generated_script(random.Random(seed), shape, is_large=jit)
    stencils(True)
    fast, was_fast = outcome(source, jit=jit, seed=seed)
    stencils(False)
    assert (fast, False) == outcome(source, jit=jit, seed=seed), source
    return was_fast


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if "unbounded" not in shape])
def test_generated_rules_on_cpython(stencils, shape):
    assert sum(check_generated(seed, stencils, shape, jit=False) for seed in range(SHAPES.index(shape), 40, 4)) >= 7


@pytest.mark.parametrize("shape", SHAPES)
def test_generated_rules_in_machine_code(stencils, eager, shape):
    assert check_generated(110 + SHAPES.index(shape), stencils, shape, jit=True)


# ---- Well-known rules


def neighbours(grid, steps, wrap):
    padded, (height, width) = numpy.pad(grid.astype(int), 1, "wrap" if wrap else "constant"), grid.shape
    return sum(padded[1 + y : 1 + y + height, 1 + x : 1 + x + width] for x, y in steps)


def life(grid, count, born=(3,), survives=(2, 3)):
    return numpy.where(grid == 1, numpy.isin(count(grid), survives), numpy.isin(count(grid), born)).astype(int)


def wireworld(grid, count):
    return numpy.select([grid == 1, grid == 2, (grid == 3) & numpy.isin(count(grid == 1), (1, 2))], [2, 3, 1], grid)


def sandpile(grid, count):
    return grid % 4 + count(grid // 4, SIDES)


LIVE = "cell v: 0..1\n"
WELL_KNOWN = {
    "count": (life, 2, LIVE + "on cell:\n let n = count(p.v == 1 for p in here.around)\n"
              " here.v = int(n == 3 or here.v == 1 and n in [2, 3])"),
    "loop": (life, 2, LIVE + "on cell:\n let n = 0\n for d in directions:\n  if (here + d).v == 1: n += 1\n"
             " if n < 2 or n > 3: here.v = 0\n elif n == 3: here.v = 1"),
    "table": (life, 2, LIVE + "on cell:\n let table = [[0, 0, 0, 1, 0, 0, 0, 0, 0], [0, 0, 1, 1, 0, 0, 0, 0, 0]]\n"
              " here.v = table[here.v][len([p for p in here.around if p.v > 0])]"),
    "wireworld": (wireworld, 4, "cell v: 0..3\non cell:\n match here.v:\n  1, 2: here.v += 1\n"
                  "  3 if count(p.v == 1 for p in here.around) in 1..2: here.v = 1"),
    "sandpile": (sandpile, 8, "cell v: int\non cell: here.v = here.v % 4 + sum(p.v // 4 for p in here.sides)"),
}  # fmt: skip


def check_against_numpy(step, states, declarations, shape, size, ticks, **settings):
    generator, margin = numpy.random.default_rng(ticks), (ticks + 1) * ("unbounded" in shape)
    grid = generator.integers(states, size=size[::-1])
    source = (
        f"world {shape.format(*size)}:\n    "
        + declarations.replace("\n", "\n    ")
        + f"\nfor y in 0..{size[1] - 1}:\n    for x in 0..{size[0] - 1}: (x, y).v = read_int()\n"
        + f"run {ticks // 3}\nrun {ticks - ticks // 3}\nfor p in marked: print p.x, p.y, p.v\n"
    )
    found, was_fast = outcome(source, input=" ".join(map(str, grid.flat)), **settings)
    grid = numpy.pad(grid, margin)
    for _ in range(ticks):
        grid = step(
            grid, lambda cells, ways=SQUARE: neighbours(cells, HEX if "hex" in shape else ways, "wrap" in shape)
        )
    expected = [f"{x - margin} {y - margin} {grid[y, x]}" for y, x in numpy.argwhere(grid)]
    assert sorted(found.splitlines()) == sorted(expected)
    assert was_fast


@pytest.mark.parametrize("name", WELL_KNOWN)
@pytest.mark.parametrize("shape", SHAPES)
def test_well_known_rules(stencils, name, shape):
    if name != "table" or "hex" not in shape:
        for size in [(9, 7)] if "unbounded" in shape else [(1, 5), (2, 2), (9, 7)]:
            check_against_numpy(*WELL_KNOWN[name], shape, size, 2 if "unbounded" in shape else 6, jit=False)


@pytest.mark.parametrize(("shape", "size"), [("{} by {}, wrap", (1030, 67)), ("unbounded", (60, 20))])
def test_life_across_blocks(stencils, shape, size):
    check_against_numpy(*WELL_KNOWN["count"], shape, size, 90)


@pytest.mark.parametrize("shape", ["{} by {}", "{} by {}, wrap"])
def test_wide_sums_across_bands(stencils, shape):
    steps = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if x or y]

    def step(grid, count):
        padded = numpy.pad(grid + (grid == 2), 2, "wrap" if "wrap" in shape else "constant")
        return sum(padded[2 + y : 37 + y, 2 + x : 21 + x] for x, y in steps) % 5

    added = " + ".join(f"(here + {way}).v + int((here + {way}).v == 2)" for way in steps)
    check_against_numpy(step, 5, f"cell v: 0..4\non cell: here.v = ({added}) % 5", shape, (19, 35), 3, jit=False)


# ---- What must stay true of the fast path

GLIDER = 'use life\nworld unbounded from ".#.\\n..#\\n###" follows life("B3/S23")\n'


@pytest.mark.parametrize(("is_fast", "ticks"), [(True, 100_000), (False, 2000)])
def test_a_glider_leaves_no_chunks_behind(stencils, is_fast, ticks):
    stencils(is_fast)
    interpreter = finished(GLIDER + f"run {ticks}\nprint marked[0], count(marked)")
    assert interpreter.console.output.getvalue() == f"({1 + ticks // 4}, {2 - ticks // 4}) 5\n"
    assert interpreter.world.registers[CHUNKS] < 24


def test_a_small_run_makes_no_stencil():
    assert not finished(GLIDER + "run 4").world.names["STENCILLED"]


@pytest.mark.parametrize("draw", ["chance(0.25)", "random() < 0.25", "random(4) == 0", "chance(0.5) and chance(0.5)"])
def test_draws_are_independent(stencils, monkeypatch, draw):
    monkeypatch.setattr(Tiers, "warm_up", 10**9)
    source = f"world 120 by 120:\n    cell v: bool\n    on cell: here.v = {draw}\n"
    source += 'repeat 2:\n    run 1\n    print join([int(p.v) for p in cells], " ")'
    first, second = numpy.loadtxt(io.StringIO(printed(source))).reshape(2, 120, 120)
    for other, share in [(1, 1 / 4), (second, 1 / 16), *((numpy.roll(first, 1, axis), 1 / 16) for axis in (0, 1))]:
        assert abs((first * other).mean() - share) < 4.5 * math.sqrt(share / first.size)


@pytest.mark.parametrize(
    ("body", "place", "reason"),
    [
        ("here.v = sum(p.v for p in here.around) % states", "", ""),
        ("here.v = table[(here + north).v]", "", ""),
        ("for n in 1..states: here.v = (here + east * n).v", "", ""),
        ("print here.v", "print here.v", "prints"),
        ("here.v = (3, 4).v", "(3, 4)", "reads a cell that is not found by stepping from `here`"),
        ("here.v = (here + east * 33).v", "here + east * 33", "may read a cell that is more than 32 from `here`"),
    ],
)
def test_what_keeps_a_rule_off_the_fast_path(body, place, reason):
    source = f"let states = 3\nlet table = [1, 0]\nworld 5 by 5:\n    cell v: 0..9\n    on cell:\n        {body}\n"
    (path,) = paths(script_of(source))
    span, found = path.missed.get(Stencils.title, (None, ""))
    assert found == (reason and f"it {reason}")
    assert not span or place in span.text
