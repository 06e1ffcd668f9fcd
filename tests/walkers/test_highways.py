"""`highway` is proved and never guessed, and a skip along one leaves just what stepping would."""

import json
from functools import cache
from random import Random

import pytest
from support.running import CASES, EXAMPLES, finished, needs_cases, printed, script_of
from support.walkers import Slicer, Turmite, ant_table, braces, eagerly, random_cells, random_table, state_of

from flatlang.base.diagnostics import RunError
from flatlang.engine.views import Box, bounding_box, window

TURMITE = """
use turmite
param table = "RL"
param numbers = [0]
param ticks = 0
world {world}
agent Turmite follows turmite(table)
for at in 0..len(numbers) // 3 - 1: (numbers[3 * at], numbers[3 * at + 1]).color = numbers[3 * at + 2]
let turmite = spawn Turmite at (0, 0)
{ending}
"""
HUNT = "run ticks until highway\nreport highway, period, drift, onset, tick"
LANGTON = 'use color_flip\nworld unbounded\nagent Ant follows color_flip("RL")\nlet ant = spawn Ant at (0, 0)\n'


@cache
def turmite_script(world, ending):
    return script_of(TURMITE.format(world=world, ending=ending))


def params_of(table, cells, ticks):
    return {"table": braces(table), "numbers": [n for p, color in cells.items() for n in (*p, color)], "ticks": ticks}


def random_case(seed):
    random = Random(seed)
    colors = random.randint(2, 3)
    table = random_table(random, random.randint(1, 3), colors, (0, 1, 1, 2, 3, 3))
    table = ant_table(random.choice(["RL", "LLR", "LLLR", "RRLRRLR"])) if seed % 4 == 0 else table
    return table, random_cells(random, len(table[0]), random.choice([0, 10, 200]), random.choice([3, 40]))


@pytest.mark.parametrize(("world", "side"), [("unbounded", None), ("4 by 4, wrap", 4)])
def test_random_turmites_against_a_plain_one(world, side):
    proved = 0
    for seed in range(30):
        table, cells = random_case(seed)
        found = finished(turmite_script(world, HUNT), params=params_of(table, cells, 16_384)).reports
        seen = Turmite(table, cells, side).run(max(20_000, 3 * found["onset"] + 6 * found["period"])).highway()
        if found["highway"]:
            assert (found["period"], found["drift"], found["onset"]) == seen
            assert found["tick"] <= 4 * (found["onset"] + 2 * found["period"]) + 10_000
            proved += 1
        else:
            assert not seen or 4 * (seen[2] + 2 * seen[0]) + 10_000 > 16_384
            assert (found["period"], found["drift"], found["onset"]) == (0, (0, 0), 0)
    assert proved >= 15


@pytest.mark.parametrize("seed", [0, 1, 2, 3])
def test_the_proof_comes_at_the_same_tick_however_the_run_goes(seed):
    script, params = turmite_script("unbounded", HUNT), params_of(*random_case(seed), 17_000)
    ways = [
        eagerly(script, params=params, jit=False),
        eagerly(script, params=params, by_table=False),
        eagerly(script, params=params, watch=lambda live: Slicer(live, Random(seed), 3000)),
        eagerly(turmite_script("unbounded", HUNT.replace("until", "until turmite.x > 1e9 or")), params=params),
    ]
    usual = finished(script, params=params)
    assert [(way.reports, state_of(way.world)) for way in ways] == [(usual.reports, state_of(usual.world))] * 4


@needs_cases
def test_published_highways_and_cycles():
    for case in json.loads((CASES / "published_ants.json").read_text()):
        expected, lattice = case["expected"], case["lattice"].split()
        if ("period" in expected or "onset_between" in expected) and case["steps"] <= 12_000_000:
            world = f"{lattice[2].replace('x', ' by ')}, wrap" if "torus" in lattice else "unbounded"
            params = {"table": case["spec"], "ticks": 8 * case["steps"] + 20_000}
            found = finished(turmite_script(world, HUNT), params=params).reports
            first, last = expected.get("onset_between", [expected.get("onset", found["onset"])] * 2)
            assert found["highway"] and first <= found["onset"] <= last, case
            assert found["period"] == expected.get("period", found["period"]), case
            assert abs(found["drift"][0]) == expected.get("abs_dx", abs(found["drift"][0])), case


@pytest.mark.parametrize("letters", ["LRRRRRLLR", "RRLLLRLLLRRR"])
def test_false_highways_along_an_edge(letters):
    assert finished(EXAMPLES / "turmite.flat", params={"table": letters, "steps": 20_000_000}).reports["period"] == 0


def test_a_mark_far_down_the_road_puts_off_the_proof():
    plain = Turmite(ant_table("RL")).run(60_000)
    x, y = plain.places[-1]
    seen = Turmite(ant_table("RL"), {(x, y): 1}).run(250_000).highway()
    ending = f"({x}, {y}).color = 1\nrun 1e6 until highway\nprint period, drift, onset"
    assert seen[2] > 50_000 and printed(LANGTON + ending) == "{} {} {}\n".format(*seen)


def test_a_guard_who_looks_ahead():
    """It starts on its loop, which is 3 cells by 4, and each turn takes a tick."""
    script = '''
world from """
        .#.....
        ......#
        .......
        .^.....
        #......
        .....#.
        """:
    cell wall: bool
agent Guard "^>v<":
    var steps = 0
    on step:
        steps += 1
        if ahead.wall: turn right
        else: move
run until highway
print period, drift, onset
'''
    assert printed(script) == f"{2 * (3 + 4) + 4} (0, 0) 0\n"


def test_no_lone_agent_no_highway():
    ending = "run 1e5 until highway\nprint highway, period, drift, onset, tick"
    assert printed(LANGTON + "spawn Ant at (900, 0)\n" + ending) == "false 0 (0, 0) 0 100000\n"
    assert printed(LANGTON + "ask ant: remove\n" + ending) == "false 0 (0, 0) 0 100000\n"


def test_the_hunt_begins_when_one_is_left():
    script = "agent Fly:\n    var age: 0..3000\n    on step:\n        age += 1\n        if age == 3000: remove\n"
    assert printed(LANGTON + script + "spawn Fly at (0, 0)\nrun until highway\nprint period, onset") == "104 9977\n"


@pytest.mark.parametrize(
    ("statement", "reason"),
    [("if here.x == 3: turn left", "where the agent is"), ("if count(Rock at ahead) > 0: turn left", "other agents")],
)
def test_what_cannot_be_proved_is_refused(statement, reason):
    script = f"world unbounded\nagent Rock\nagent A:\n    on step:\n        {statement}\n        move\n"
    with pytest.raises(RunError, match=f"cannot be proved for this `A`, because .*{reason}"):
        printed(script + "spawn Rock at (5, 5)\nspawn A at (0, 0)\nrun 1e5 until highway")


# ---- Skips

STAGES = """
repeat 3:
    run ticks
    print turmite.here, turmite.heading, count(marked), (turmite.x // 2, turmite.y // 2).color
    suppose:
        run ticks // 2
        print count(marked)
    ask turmite:
        jump (here.x * 2 // 3 + random(40), here.y * 2 // 3)
        turn right * random(4)
"""


def test_skips_equal_stepping():
    script, skipped = turmite_script("unbounded", STAGES), 0
    for seed in range(24):
        params = params_of(*random_case(seed), Random(seed).randint(5000, 30_000))
        fast, plain = (eagerly(script, on, params=params, seed=seed) for on in (True, False))
        assert fast.console.output.getvalue() == plain.console.output.getvalue()
        assert bounding_box(fast.world) == bounding_box(plain.world)
        skipped += bool(fast.world.skips)
        x, y = plain.world.names["place_of"](1)
        field, box = fast.world.outline.cells["color"], Box(x - 300, y - 300, 600, 600)
        assert (window(fast.world, field, box) == window(plain.world, field, box)).all()
        lists = [each.world.call(each.world.kernel.marked, 10**6) for each in (fast, plain)]
        assert lists[0] == lists[1] and not fast.world.skips
    assert skipped >= 8


def test_a_quintillion_steps(jit, fast_on_cpython):
    """The count is Project Euler's, problem 349. Each period of 104 moves the ant 2 west and 2 south."""
    plain = Turmite(ant_table("RL")).run(early := 12_000 + (10**18 - 12_000) % 104)
    shift = -2 * ((10**18 - early) // 104)
    near = [(plain.place[0] + x, plain.place[1] + y) for x in range(-5, 20) for y in range(-5, 20)]
    ending = f"run 1e18\nprint count(marked), ant.here\nprint [(p + ({shift}, {shift})).color for p in {near}]"
    place = (plain.place[0] + shift, plain.place[1] + shift)
    assert printed(LANGTON + ending, jit=jit) == f"115384615384614952 {place}\n{[plain.cells[p] for p in near]}\n"


def test_a_skipped_highway_is_not_written_out():
    world = finished(LANGTON + "repeat 5: run 1e17").world
    assert world.names["cell_total"]() < 500_000
    picture = window(world, world.outline.cells["color"], step=bounding_box(world).width // 100 + 1)
    assert picture[::-1].diagonal().all() and picture.sum() < 400
    with pytest.raises(RunError, match="more than the limit"):
        printed(LANGTON + "run 1e18\nfor p in marked: print p")


def test_a_skip_keeps_counters_and_their_overflow():
    script = LANGTON.replace('"RL")', '"RL"):\n    var steps = 0\n    on step: steps += 10')
    assert printed(script + "run 9e17\nprint ant.steps") == f"{9 * 10**18}\n"
    with pytest.raises(RunError, match=f"at tick {(2**63 - 1) // 10}"):
        printed(script + "run 1e18")


def test_a_skip_stops_at_a_mark_in_the_road():
    """What follows is the same as for a mark a whole number of periods nearer."""
    x, y = Turmite(ant_table("RL")).run(early := 60_000 + (10**15 - 60_000) % 104).place
    later_x, later_y = Turmite(ant_table("RL"), {(x, y): 1}).run(early + 5000).place
    ending = "suppose:\n    run 1e15\n    far = ant.here\nfar.color = 1\nrun 1e15 + 5000\nprint ant.here - far"
    assert printed(f"{LANGTON}let far = (0, 0)\n{ending}") == f"{(later_x - x, later_y - y)}\n"


def test_a_plan_leaves_a_skipped_highway_as_it_was():
    ending = """
agent Walker:
    on "F": move east
run 1e12
let before = count(marked)
let walker = spawn Walker at (-5300, -5000)
print (plan walker until here.color == 1).found, count(marked) == before
"""
    assert printed(LANGTON + ending) == "true true\n"
