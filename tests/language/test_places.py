"""Neighbourhoods, offsets and cylinders on every path, against brute force."""

from collections import Counter
from itertools import product

import pytest
from support.lattices import SQUARE, Lattice
from support.running import command, finished, printed, script_of

from flatlang.stencils.driver import Stencils

SIZES = [(1, 1), (9, 2), (4, 6)]
EVERY = [Lattice(None, "", hex) for hex in (False, True)]
EVERY += [Lattice(*each) for each in product(SIZES, ["", "x", "y", "xy"], [False, True])]
SOME = [Lattice((3, 8), "xy", True)]
PLACES = [(4, 9), (1, 2), (-2, 1)]
RADII = [-1, 0, 1, 1.5, 2, 13**0.5, 7]

SURVEY = """{lattice}
def survey(p: point, r: real):
    print p.around(floor(r)), [q for q in p.around(floor(r))], p.within(r), [q for q in p.within(r)]
    for d in directions: print p.ray(d, floor(r)), [q for q in p.ray(d, floor(r))]
def relate(p: point, q: point):
    print offset(p, q), distance(p, q), norm(q), toward(p, q) if offset(p, q) != (0, 0) else east
for p in {places}:
    for r in {radii}: survey(p, r)
    for x in -2..4: for y in -2..4: relate(p, (x, y))
    {rays}
"""


def survey(lattice, places):
    for p in places:
        for r in RADII:
            yield [lattice.around(p, int(r))] * 2 + [lattice.within(p, r)] * 2
            yield from ([lattice.ray(p, way, int(r))] * 2 for way in lattice.ways)
        for q in product(range(-2, 5), repeat=2):
            way = lattice.toward(p, q) if any(lattice.offset(p, q)) else "east"
            yield lattice.offset(p, q), lattice.distance(p, q), lattice.norm(q), way
        yield from ([lattice.ray(p, way)] for way in lattice.ways if lattice.size)


@pytest.mark.parametrize("lattice, jit", [*product(EVERY, [False]), *product(SOME, [True])], ids=str)
def test_cells_near_a_place(lattice, jit, eager):
    rays = "for d in directions: print p.ray(d)" if lattice.size else "pass"
    places = PLACES[1:] if lattice.wraps == "xy" else PLACES
    script = SURVEY.format(lattice=lattice, places=places, radii=RADII, rays=rays)
    assert printed(script, jit=jit).splitlines() == [" ".join(map(str, line)) for line in survey(lattice, places)]


@pytest.mark.parametrize("wraps", ["", "x", "y", "xy"])
def test_a_huge_radius_costs_no_more_than_the_world(wraps):
    assert printed(f"{Lattice((5, 4), wraps)}\nprint len((1, 1).around(1e9)), len((1, 1).within(1e4))") == "19 20\n"


# A rule for a cell's new value, beside the cells whose values it adds up.
RULES = {
    "here.around(2)": lambda lattice, p: lattice.around(p, 2),
    "here.within(2.5) + here.ray(east, 3)": lambda lattice, p: lattice.within(p, 2.5) + lattice.ray(p, "east", 3),
    "[here + (32, -32), here - (9, 0)]": lambda lattice, p: lattice.reached(p, [(32, -32), (-9, 0)]),
}
NEAR, ROUND, FAR = RULES
OPEN = Lattice(None)
SUMMING = """{lattice}:
    cell v: 0..4
    on cell: if {test}: here.v = sum(p.v for p in {cells}) % 5
for p in {seeds}: p.v = 1
repeat 2: run 1
print [[p.x, p.y, p.v] for p in marked]
"""


@pytest.mark.parametrize(
    "lattice, cells, test",
    [
        (Lattice((7, 5), "x"), NEAR, "true"),
        (Lattice((5, 70), "y", True), ROUND, "true"),
        (Lattice((3, 2), "xy"), ROUND, "true"),
        (OPEN, NEAR, "true"),
        (OPEN, FAR, "true"),
        (OPEN, FAR, "here.x < 1000000"),
    ],
    ids=str,
)
@pytest.mark.parametrize("is_fast", [False, True])
def test_cell_rules_that_look_further(lattice, cells, test, is_fast, eager, monkeypatch):
    monkeypatch.setattr(Stencils, "worth", {True: 0, False: 0})
    seeds = [(0, 0), (2, 1)] if lattice.size else [(3, 30), (30, 60)] if cells == NEAR else [(30, 33), (56, 30)]
    values = dict.fromkeys(seeds, 1)
    for _ in range(2):
        shifts = OPEN.box(2) if cells == NEAR else [(0, 0), (-32, 32), (9, 0)]
        candidates = lattice.cells if lattice.size else {q for p in values for q in OPEN.reached(p, shifts)}
        sums = {p: sum(values.get(q, 0) for q in RULES[cells](lattice, p)) % 5 for p in candidates}
        values = {p: value for p, value in sums.items() if value}
    run = finished(SUMMING.format(lattice=lattice, cells=cells, seeds=seeds, test=test), jit=is_fast)
    wanted = [[*p, values[p]] for p in sorted(values, key=lambda p: (-p[1], p[0]))]
    assert run.console.output.getvalue() == f"{wanted}\n"
    assert is_fast == run.world.kernel.STENCILLED


ANT = """{lattice}:
    cell black: bool
agent Ant:
    on step:
        turn left if here.black else right
        here.black = not here.black
        move
let ant = spawn Ant at (3, 2)
run {ticks}
print ant.here, marked
"""


@pytest.mark.parametrize("wraps", ["x", "y"])
def test_an_ant_on_a_cylinder(wraps, eager):
    lattice, ticks = Lattice((13, 11), wraps), 40_000
    p, way, visits, steps = (3, 2), 0, Counter(), list(SQUARE.values())
    for _ in range(ticks):
        way = (way + (-2 if visits[p] % 2 else 2)) % 8
        visits[p] += 1
        p = lattice.cell((p[0] + steps[way][0], p[1] + steps[way][1])) or p
    assert printed(ANT.format(lattice=lattice, ticks=ticks)) == f"{p} {[q for q in lattice.cells if visits[q] % 2]}\n"


def test_a_far_place_that_is_put_in_a_list_is_seen():
    script = """world unbounded:
    cell live: bool
    on cell:
        let places = [here]
        places.append(here + (20, 0))
        here.live = chance(1) and any(p.live for p in places)
(10, 30).live = true
run 1
print marked"""
    assert printed(script, jit=False) == "[(-10, 30), (10, 30)]\n"


@pytest.mark.parametrize(
    "places, sight",
    [
        ("here.around", 1),
        ("[here + (x, y) for x in -1..1 for y in -1..1]", 1),
        ("[q + east for p in here.around(2) for q in p.sides]", 4),
        ("[here + (x * 2, 0) for x in 0..3]", 32),
    ],
)
def test_a_rule_that_plainly_looks_near_needs_no_wide_margin(places, sight):
    script = script_of(f"world unbounded:\n    cell v: int\n    on cell: here.v = choose({places}).v")
    assert script.code.outline.cell_sight == sight


def test_a_cylinder_is_saved_as_one(tmp_path):
    typed = 'use life\nworld 5 by 4, wrap y follows life("B3/S23")\n:save saved.flat\n'
    assert command("repl", input=typed, cwd=tmp_path).returncode == 0
    saved = (tmp_path / "saved.flat").read_text() + "\nprint (0, 9).inside, (9, 0).inside"
    assert printed(saved) == "true false\n"


def test_each_vacant_cell_is_as_likely():
    script = "world 3 by 2\nagent A\nfor x in 0..2: spawn A at (x, x % 2)\nrepeat 900: print choose(vacant)"
    counts = Counter(printed(script, jit=False).splitlines())
    assert sorted(counts) == ["(0, 1)", "(1, 0)", "(2, 1)"] and all(250 < count < 350 for count in counts.values())
