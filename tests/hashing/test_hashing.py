"""Hashing and trees, against NumPy and published figures."""

import io
import shutil
import subprocess
from random import Random

import numpy
import pytest
from support.running import FACTOR, printed, script_of

import flatlang
from flatlang import Interpreter, RunError
from flatlang.engine import views
from flatlang.explaining import paths
from flatlang.hashing.cache import SquareCache
from flatlang.hashing.driver import Hashing
from flatlang.stencils.holding import BitSlices

GUN = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!"
LIFE = 'use life\nworld unbounded from pattern("{}") follows life("B3/S23")\n'
# The gun has 36 cells, and adds a glider of 5 every 30 ticks.
PERIODS = 10**12
GUN_CELLS = 36 + 5 * PERIODS


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(Hashing, "is_eager", True)
    monkeypatch.setattr(Hashing, "few_chunks", 0)


def live(source, **settings):
    interpreter = Interpreter(output=io.StringIO(), **settings)
    interpreter.execute(source)
    return interpreter


def at(grid, x, y):
    return numpy.roll(grid, (-y, -x), (0, 1))


def around(grid, reach=1):
    return sum(at(grid, x, y) for x in range(-reach, reach + 1) for y in range(-reach, reach + 1)) - grid


def table_rule(seed):
    table = numpy.array([0, *Random(seed).choices([0, 1], [3, 1], k=511)])
    places = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)]
    case = " + ".join(f"{1 << bit} * (here + {p}).n" for bit, p in enumerate(places))
    return (
        "0..1",
        [f"here.n = {table.tolist()}[{case}]"],
        lambda grid: table[sum(at(grid, *p) << bit for bit, p in enumerate(places))],
    )


RULES = {
    "sides": ("0..1", ["here.n = sum(p.n for p in here.sides) % 2"], lambda g: sum(at(g, *p) for p in SIDES) % 2),
    "three states": (
        "0..2",
        ["here.n = 2 if here.n == 1 else int(here.n == 0 and count(p.n == 1 for p in here.around) == 2)"],
        lambda g: numpy.where(g == 1, 2, (g == 0) & (around((g == 1) * 1) == 2)),
    ),
    "wide cells": (
        "int",
        ["here.n = (here.n * 7 + (here + (1, -1)).n) % 9999"],
        lambda g: (g * 7 + at(g, 1, -1)) % 9999,
    ),
    "far sight, once marked": (
        "0..1",
        ["here.n = 1 - (here + (3, 0)).n if here.n == 1 else (here + (0, 1)).n"],
        lambda g: numpy.where(g == 1, 1 - at(g, 3, 0), at(g, 0, 1)),
    ),
    "phases": (
        "0..2",
        ["here.n = (here.n + (here + (1, 0)).n) % 3", "here.n = (here + (0, -1)).n"],
        lambda g: at((g + at(g, 1, 0)) % 3, 0, -1),
    ),
    **{f"table {seed}": table_rule(seed) for seed in range(FACTOR)},
}
SIDES = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def check_rule(name, runs):
    type, phases, step = RULES[name]
    handlers = "    on cell: " + "\n    then: ".join(phases) + "\n"
    half = sum(runs) + 12
    grid = numpy.zeros((2 * half, 2 * half), int)
    grid[half - 4 : half + 4, half - 4 : half + 4] = numpy.random.default_rng(1).integers(2, size=(8, 8))
    marked = [(x - half, y - half) for y, x in numpy.argwhere(grid).tolist()]
    flat = live(f"world unbounded:\n    cell n: {type}\n{handlers}for p in {marked}: p.n = 1\n")
    for ticks in runs:
        flat.execute(f"run {ticks}")
        for _ in range(ticks):
            grid = step(grid)
        assert flat.world.skips
        box = views.Box(-half, -half, 2 * half, 2 * half)
        assert (views.window(flat.world, flat.world.outline.cells["n"], box)[::-1] == grid).all()
        assert flat.evaluate("count(marked)") == numpy.count_nonzero(grid)
        ys, xs = grid.nonzero()
        assert flat.box == (xs.min() - half, ys.min() - half, numpy.ptp(xs) + 1, numpy.ptp(ys) + 1)
        flat.execute("(2, -3).n = 1")
        grid[half - 3, half + 2] = 1


@pytest.mark.parametrize("name", RULES)
def test_rules_agree_with_numpy(name, eager):
    check_rule(name, [1, 23, 48])


@pytest.mark.parametrize("is_hashed", [True, False])
def test_a_rule_of_two_beats_agrees_with_numpy(is_hashed, monkeypatch, eager):
    monkeypatch.setattr(Hashing, "_is_worth", lambda *_: is_hashed)
    monkeypatch.setattr(BitSlices, "worth", {True: 0})
    monkeypatch.setattr(BitSlices, "least_ticks", 1)
    grid = numpy.pad(numpy.random.default_rng(2).integers(2, size=(9, 9)), 120)
    source = (
        f'use life_with_b0\nworld unbounded follows life_with_b0("B013/S24")\nfor p in {places_in(grid)}: p.live = true'
    )
    flat = live(source)
    for ticks in [1, 33, 64, 7, 6]:
        flat.execute(f"run {ticks}")
        for _ in range(ticks):
            grid = numpy.where(grid, numpy.isin(around(grid), [2, 4]), numpy.isin(around(grid), [0, 1, 3])).astype(int)
        assert flat.evaluate("is_inverted") == grid[0, 0]
        assert sorted(flat.evaluate("marked")) == places_in(grid ^ grid[0, 0])
    assert ("squares" if is_hashed else "slabs") in flat.world.names


def places_in(grid):
    return [*map(tuple, numpy.argwhere(grid.T).tolist())]


def test_a_full_cache_is_collected(eager, monkeypatch):
    collect, collected = SquareCache.collect, []
    monkeypatch.setattr(SquareCache, "collect", lambda cache: collected.append(1) or collect(cache))
    monkeypatch.setattr(SquareCache, "in_a_go", 64)
    monkeypatch.setattr(SquareCache, "most_words", 7000)
    # The acorn's published end.
    assert printed(LIFE.format("bo$3bo$2o2b3o!") + "run 5206\nprint count(marked)") == "633\n"
    assert collected


@pytest.fixture
def gun():
    return live(LIFE.format(GUN) + f"run {30 * PERIODS}")


def test_a_tree_is_counted_read_and_written(gun):
    assert gun.evaluate("count(marked)") == GUN_CELLS
    # Each glider is 7.5 cells further on than the last, so every second one looks the same.
    near = gun.evaluate("[p for p in (150, -130).around(30) if p.live]")
    far = [(x + 15 * 10**11, y - 15 * 10**11) for x, y in near]
    assert len(near) >= 20 and gun.evaluate(f"all(p.live for p in {far})")
    gun.execute(f"suppose:\n    for p in {far}: p.live = false\n    print count(marked)\n    run 3000000")
    assert gun.console.output.getvalue() == f"{GUN_CELLS - len(far)}\n"
    gun.execute(f"run {30 * PERIODS}")
    assert gun.evaluate("count(marked)") == GUN_CELLS + 5 * PERIODS
    gun.undo()
    assert gun.evaluate("count(marked)") == GUN_CELLS
    with pytest.raises(RunError, match="too large to write out"):
        gun.execute("run 5 until stable")


def test_a_tree_is_drawn_saved_and_given_a_new_field(gun, tmp_path):
    assert abs(gun.box.width - 7.5 * PERIODS) < 50
    shown = views.window(gun.world, gun.world.outline.cells["live"], step=gun.box.width // 50)
    assert shown.diagonal()[:-1].all() and shown.sum() < 160
    gun.execute("for p in [(-500, 0), (-501, 0), (-502, 0)]: p.live = true")
    gun.execute("agent Painter:\n    cell paint: int")
    assert gun.save(tmp_path / "gun.flat") is None
    again = live("")
    again.load(tmp_path / "gun.flat")
    assert again.evaluate("count(marked)") == GUN_CELLS + 3
    again.execute("run 60")
    assert again.evaluate("count(marked)") == GUN_CELLS + 13


@pytest.mark.parametrize("line", ["leaf 3*0", "leaf 256*1", "leaf 300*0 -44*0", "1 1 0 0 0", "2 0 0 0 0", "0 0 0 0 0"])
def test_a_damaged_tree_is_refused(line):
    with pytest.raises(RunError, match="does not suit"):
        printed(LIFE.format("o!") + f'restore_tree("{line}")')


def test_futures_are_forgotten_when_a_variable_changes(eager):
    script = "let way = east\nworld unbounded:\n    cell n: bool\n    on cell: here.n = (here + way).n\n"
    script += "(0, 0).n = true\nrun 4096\nway = north\nrun 4096\nprint marked"
    assert printed(script) == "[(-4096, -4096)]\n"


def test_an_error_comes_at_its_own_tick(eager):
    script = "world unbounded:\n    cell n: 0..99\n    on cell: here.n += min(here.n, 1)\n(0, 0).n = 1\nrun 5000"
    flat = Interpreter()
    with pytest.raises(RunError, match="100"):
        flat.run(script_of(script))
    assert flat.tick == 98


def test_a_count_that_is_too_large_is_an_error():
    script = (
        "world unbounded:\n    cell n: bool\n    on cell: here.n = any(p.n for p in here.around)\n(0, 0).n = true\n"
    )
    flat = live(script + "run 1000000000")
    assert flat.evaluate("count(marked)") == 2_000_000_001**2
    flat.execute("run 1000000000")
    assert flat.evaluate("(2000000000, -2000000000).n and not (2000000001, 0).n")
    with pytest.raises(RunError, match="too large for a whole number"):
        flat.evaluate("count(marked)")


@pytest.mark.parametrize(
    ("handler", "reason"),
    [
        ("on cell: here.n = here.n and tick < 9", "it reads `tick`"),
        ("on cell: here.n = here.n and here.x < 9", "it depends on where the cell is"),
        ("on cell: here.n = here.n and chance(0.5)", "it draws random numbers"),
        ("on cell: here.n = false\n    on tick: print 1", "`on tick` does more than work on the world's own fields"),
    ],
)
def test_explain_names_the_obstacle(handler, reason):
    found = paths(script_of(f"world unbounded:\n    cell n: bool\n    {handler}\n"))
    assert [path.missed[Hashing.title][1] for path in found if path.handler.event == "cell"] == [reason]


def doubled(leaves, first_level):
    """A macrocell pattern in which the last of these lines is tiled, out to level 30."""
    lines = [f"{level} " + f"{len(leaves) + level - first_level} " * 4 for level in range(first_level, 31)]
    return "\n".join(["[M2]", *leaves, *lines])


def test_a_macrocell_pattern_is_never_laid_out():
    blinkers = doubled(["$$.***$"], 4)
    flat = live(f'use life\nworld unbounded follows life("B3/S23")\nplace_pattern("""\n{blinkers}\n""")\nrun 1')
    assert flat.evaluate("count(marked)") == 3 * 4**27
    # Golly's row 3 is the third of a leaf, and its y is ours negated.
    assert flat.evaluate("[p for p in (3, -4).around(3) if p.live]") == [(2, -2), (2, -3), (2, -4)]


def test_a_tree_is_written_as_a_macrocell_pattern(gun, tmp_path):
    gun.execute("(-900, 7).live = true")
    gun.picture(file := tmp_path / "gun.mc")
    again = flatlang.run(file, output=io.StringIO())
    assert again.evaluate("(-900, 7).live") and again.evaluate("count(marked)") == GUN_CELLS + 1
    if shutil.which("bgolly"):
        counts = subprocess.run(["bgolly", "-a", "HashLife", "-m", "30", file], capture_output=True, text=True).stdout
        assert counts.split()[-1] == f"{GUN_CELLS + 5:,}"
