"""`on cell` as a circuit: against the plain engine on generated rules, and against NumPy on Life."""

import io
import math
from random import Random

import numpy
import pytest
from support.cell_rules import SHAPES
from support.running import FACTOR, finished, script_of

from flatlang.api import Interpreter
from flatlang.base.diagnostics import RunError
from flatlang.kernel.shared import CHUNKS
from flatlang.stencils import holding
from flatlang.stencils.driver import Stencils
from flatlang.stencils.holding import BitSlices


@pytest.fixture
def slices(monkeypatch, fast_on_cpython):
    """Switches the circuit on for the smallest job, or off for any. Its slabs are low, so that worlds have many."""

    def switch(is_on):
        monkeypatch.setattr(BitSlices, "worth", dict.fromkeys([True, False], 0 if is_on else math.inf))

    monkeypatch.setattr(BitSlices, "least_ticks", 1)
    monkeypatch.setattr(Stencils, "worth", dict.fromkeys([True, False], math.inf))
    monkeypatch.setattr(holding, "ROWS_FOR_A_WORD", 16)
    monkeypatch.setattr(holding, "OPEN_HEIGHT", 1)
    switch(True)
    return switch


def outcome(source, **settings):
    interpreter = Interpreter(output=(output := io.StringIO()), **settings)
    try:
        interpreter.run(script_of(source))
    except RunError as error:
        output.write(str(error))
    return output.getvalue(), "slabs" in interpreter.world.names


def number(random, depth):
    def part():
        return number(random, depth - 1)

    if depth == 0:
        near = f"(here + ({random.randint(-2, 2)}, {random.randint(-2, 2)}))"
        cells = random.choice(["here.around", "here.sides"])
        each = random.choice(["p.a", "int(p.b)", "int(p.a == 1)", "int(not p.b)"])
        return random.choice(["here.a", f"{near}.a", f"int({near}.b)", "beat", f"sum({each} for p in {cells})"])
    small = random.randint(1, 5)
    forms = [
        lambda: f"({part()} {random.choice('+-*&|^')} {part()})",
        lambda: f"({part()} {random.choice(['%', '//', '>>', '*', '-'])} {small})",
        lambda: f"{random.choice(['min', 'max'])}({part()}, {part()})",
        lambda: f"({part()} if {condition(random, depth - 1)} else {part()})",
        lambda: f"{[random.randrange(4) for _ in range(32)]}[{part()} % 32]",
    ]
    return random.choice(forms)()


def condition(random, depth):
    sign = random.choice(["<", "==", ">=", "!="])
    return f"{number(random, depth)} {sign} {number(random, 0)} + {random.randint(-1, 2)}"


def generated(random, shape):
    low, states = random.choice([-2, 0, 0, 1]), random.randint(2, 5)
    width, height = (9, 9) if "unbounded" in shape else random.choice([(61, 8), (8, 19), (29, 10)])
    is_near = "here.b or any(p.b for p in here.sides)" if "unbounded" in shape else "true"
    return f"""world {shape.format(width, height)}:
    cell a: {low}..{low + states - 1} = {low + random.randrange(states)}
    cell b: bool
    var beat = 0
    on tick: beat = {random.choice(["beat", "3 - beat", "3 - beat"])}
    on cell:
        if {is_near}:
            here.a = {number(random, 2)} % {states} + {low}
            here.b = {condition(random, 1)}
for x in 0..{width - 1}: for y in 0..{height - 1}:
    (x, y).a = random({states}) + {low}
    (x, y).b = chance(0.5)
run {random.randint(1, 5)}
print beat, [[p.x, p.y, p.a, int(p.b)] for p in marked]
"""


@pytest.mark.parametrize("shape", SHAPES)
def test_generated_rules(slices, monkeypatch, shape):
    monkeypatch.setattr("flatlang.stencils.words.GATES_FOR_A_TERM", 100)
    # Short words make for several slabs across.
    monkeypatch.setattr("flatlang.stencils.words.WORD_BITS", 16)
    monkeypatch.setattr("flatlang.stencils.words.WIDEST_SPAN", 3)
    monkeypatch.setattr("flatlang.stencils.words.MOST_GATES_SPANNED", 5000)
    sliced = 0
    for seed in range(2 * FACTOR):
        source = generated(Random(f"{shape}{seed}"), shape)
        slices(True)
        fast, was_sliced = outcome(source, jit=False)
        slices(False)
        assert (fast, False) == outcome(source, jit=False), source
        sliced += was_sliced
    assert sliced >= FACTOR


@pytest.mark.parametrize(("shape", "margin"), [("601 by 90, wrap", 0), ("601 by 90", 0), ("unbounded", 150)])
def test_life_as_it_settles(slices, eager, shape, margin):
    grid, runs = numpy.random.default_rng(1).integers(2, size=(90, 601), dtype=numpy.uint8), [201, 2, 97]
    source = f'use life\nworld {shape} follows life("B3/S23")\n'
    source += "for y in 0..89: for x in 0..600: (x, y).live = read_int() == 1\n"
    source += f"for ticks in {runs}: run ticks\nfor p in marked: print p.x, p.y"
    found, was_sliced = outcome(source, input=" ".join(map(str, grid.flat)))
    grid = numpy.pad(grid, margin)
    for _ in range(sum(runs)):
        padded = numpy.pad(grid, 1, "wrap" if "wrap" in shape else "constant")
        columns = padded[:-2] + padded[1:-1] + padded[2:]
        nine = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:]
        grid = (nine == 3) | (nine == 4) & grid
    assert sorted(found.splitlines()) == sorted(f"{x - margin} {y - margin}" for y, x in numpy.argwhere(grid))
    assert was_sliced


def life_from(pattern):
    return f'use life\nworld unbounded from "{pattern}" follows life("B3/S23")\n'


def test_a_blinker_sleeps_through_any_run():
    source = life_from("###") + "run 10 ** 18 + 1\nprint tick, marked"
    assert outcome(source)[0] == "1000000000000000001 [(1, 1), (1, 0), (1, -1)]\n"


def test_a_glider_leaves_no_slabs_behind():
    interpreter = finished(life_from(".#.\\n..#\\n###") + "run 400000\nprint marked[0], count(marked)")
    assert interpreter.console.output.getvalue() == "(100001, -99998) 5\n"
    assert interpreter.world.names["slab_state"][0] < 600 and interpreter.world.registers[CHUNKS] < 24


@pytest.mark.parametrize(
    ("rule", "message"),
    [("here.v += 1", "holds 0..3"), ("here.v = 3 // (3 - max(p.v for p in here.sides))", "zero")],
)
def test_a_rule_that_may_fail_is_left_to_the_plain_engine(slices, rule, message):
    found, was_sliced = outcome(
        f"world 9 by 9:\n    cell v: 0..3\n    on cell: {rule}\n(4, 4).v = 2\nrun 40", jit=False
    )
    assert message in found and not was_sliced


def test_a_supposed_run_is_taken_back(slices):
    source = 'use life\nworld 300 by 300 follows life("B3/S23")\nfor x in 4..6: (x, 5).live = true\n'
    source += "suppose:\n    run 41\n    print marked\nprint tick, marked"
    assert outcome(source) == ("[(5, 6), (5, 5), (5, 4)]\n0 [(4, 5), (5, 5), (6, 5)]\n", True)
