"""Walkers' tables give just what the handlers give, at every tick that can be seen."""

from functools import cache
from random import Random

import pytest
from support.running import script_of
from support.walkers import Slicer, Turmite, ant_table, braces, eagerly, random_table, state_of

from flatlang.base.diagnostics import RunError
from flatlang.walkers.analysis import find_walkers

WORLDS = ["unbounded", "unbounded, hex", "37 by 34", "35 by 40, wrap", "33 by 36, wrap, hex", "2 by 1, wrap"]
WORLDS += ["34 by 33, wrap x"]
TEMPLATE = """
param colors = 2
param ants = 1
param cuts = [1]
world {world}:
    cell color: 0..colors - 1
{world_members}
let writes = [random(colors) for entry in 1..3 * colors]
let turns = [choose([left, right, left, right, 0, back]) for entry in 1..3 * colors]
let states = [random(3) for entry in 1..3 * colors]
def react(ant: Ant, p: point):
    let entry = ant.state * colors + p.color
    if p.inside: p.color = writes[entry] if entry >= colors else (entry + 1) % colors
    ask ant:
        state = states[entry]
        turn turns[entry]
agent Ant:
    var state: 0..2
    def walk(): react(self, here); move
{members}
repeat 60: (random(30), random(30)).color = random(colors)
repeat ants: spawn Ant at (random(2), 0) facing choose(directions)
for ticks in cuts:
    run ticks
    run ticks // 2 until any(ant.state == 2 and ant.here.color == 1 and ant.x % 7 == 3 for ant in Ant)
    print tick, count(marked), [(ant.x, ant.y) for ant in Ant]
    turns[random(colors)] = choose([left, right])
"""
SPELLINGS = {
    "plain": "on step: react(self, here); move",
    "on enter": "on step: move\non enter: react(self, here)\non edge: turn back",
    "two fields": "cell seen: bool\non step: react(self, here); move\non enter: here.seen = not here.seen",
    "looks ahead": "on step:\n    if ahead.color == 1: turn right\n    react(self, here)\n    move",
    "writes ahead": "on step:\n    react(self, ahead)\n    if not move: turn right",
    "counts sides": "on step:\n    if count(p.color > 0 for p in here.sides) == 2: turn left\n    walk()",
    "counters": "var steps = 0\nvar dark = 5\non step:\n    steps += 1\n    dark -= here.color\n    walk()",
    "leaps": "on step:\n    react(self, here)\n    repeat state * 2: move",
    "on move": "on step: react(self, here); move\non move:\n    if there.color == 1 and state == 0: cancel",
    "prints": "on step:\n    if state == 2 and ahead.color == 1 and heading == east: print here\n    walk()",
    "splits": (
        "var age: 0..40\non step:\n    age = (age + here.color) % 41\n    if age == 40 and heading == east: remove\n"
        "    if age == 39 and state == 1 and count(Ant) < 4: spawn Ant at here\n    react(self, here); move"
    ),
    "meets": "on step: react(self, here); move\non settle:\n    if count(Ant at here) > 2: remove",
    "wide cells": "cell visits: int\non step: here.visits += 1; react(self, here); move",
    "shared counter": "var steps = 0\non step:\n    steps += 1\n    flips += here.color - 1\n    walk()",
    "own clock": "cell heat: real\non step: here.heat = here.color / 2; walk()",
    "world's var": "on step:\n    phase = (phase + here.color) % 3\n    if phase == 0: turn right\n    walk()",
}
WORLD_MEMBERS = {
    "world's var": "    var phase = 0\n    var ticks = 0\n    on tick: ticks += 1",
    "shared counter": "    var flips = 0",
    "own clock": "    var luck = 0\n    on tick:\n        luck += random(3)\n        if tick % 50 == 0: print luck",
}
# Only a few, because compiling them takes time.
NATIVE = [("plain", world) for world in WORLDS[:2]] + [
    ("two fields", WORLDS[2]),
    ("wide cells", WORLDS[3]),
    ("splits", WORLDS[0]),
]


@cache
def spelled(spelling, world):
    members = "\n".join(f"    {line}" for line in SPELLINGS[spelling].split("\n"))
    return script_of(TEMPLATE.format(world=world, members=members, world_members=WORLD_MEMBERS.get(spelling, "")))


def compare(script, seed, longest, jit):
    """Gives whether a table was in play."""
    random = Random(seed)
    params = {"colors": random.choice([2, 2, 3, 4, 12, 50]), "ants": random.choice([1, 1, 3])}
    params["cuts"] = [random.randint(0, longest // params["ants"]) for _ in range(3)]
    watch = random.choice([None, lambda live: Slicer(live, Random(seed), longest // 3)])
    fast, plain = (eagerly(script, on, watch, params=params, seed=seed, jit=jit) for on in (True, False))
    assert fast.console.output.getvalue() == plain.console.output.getvalue()
    assert state_of(fast.world) == state_of(plain.world)
    assert [slicer.seen for slicer in fast.runner.observers] == [slicer.seen for slicer in plain.runner.observers]
    return "moves" in fast.world.names and "moves" not in plain.world.names


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_tables_equal_handlers_on_cpython(spelling):
    tabled = [compare(spelled(spelling, world), seed, 250, False) for seed, world in enumerate(WORLDS, len(spelling))]
    assert sum(tabled) >= 3


@pytest.mark.parametrize(("spelling", "world"), NATIVE)
def test_tables_equal_handlers_as_machine_code(spelling, world, eager):
    for seed in range(8):
        assert compare(spelled(spelling, world), seed, 3000, jit=True)


TURMITE = """
use turmite
param table = "RL"
param ticks = 0
world unbounded
agent Turmite follows turmite(table)
let turmite = spawn Turmite at (0, 0)
run ticks
report place = turmite.here, cells = [p for p in marked], colors = [p.color for p in marked]
"""


def test_turmites_do_what_a_plain_one_does():
    random, script = Random(1), script_of(TURMITE)
    tables = [ant_table("RLR"), ant_table("RRLLLRLLLRRR"), *(random_table(random, 3, 3) for _ in range(10))]
    for table in tables:
        plain = Turmite(table).run(ticks := random.randint(10_000, 20_000))
        reports = eagerly(script, params={"table": braces(table), "ticks": ticks}).reports
        assert reports["place"] == plain.place
        assert dict(zip(reports["cells"], reports["colors"], strict=True)) == plain.marked


def test_a_fault_comes_at_its_own_tick():
    script = "world unbounded:\n    cell n: 0..3\nagent A:\n    on step: here.n += 1; turn right; move\n"
    with pytest.raises(RunError, match="at tick 12"):
        eagerly(script + "spawn A at (0, 0)\nrun 100")


def test_the_walkers_kernel_is_all_machine_code(eager):
    runs = "let other = spawn Turmite at (99, 0)\nrun 9\nask other: remove\nrun 3000 until highway"
    world = eagerly(TURMITE.replace("run ticks", runs)).world
    world.names["return_to_start"] = world.names["write_out_skips"]
    for name, arguments in {"walk_alone": 3, "walk_crowd": 2, "find_period": 4, "put_tiles_back": 0}.items():
        assert world.tiers.machine.obstacles(name, *[1] * arguments) == []
    assert world.tiers.machine.obstacles("find_onset", 1, 1, 1, True) == []


@pytest.mark.parametrize(
    ("statement", "culprit", "reason"),
    [
        ("if here.x > 3: turn left", "here", "where the agent is"),
        ("if here == home: turn left", "here", "where the agent is"),
        ("turn right * away(ahead)", "p", "where the agent is"),
        ("(0, 0).lit = true", "(0, 0)", "not reckoned from `here`"),
        ("(here if here.lit else home).lit = true", "here if here.lit else home", "not reckoned from `here`"),
        ("jump home", "home", "not reckoned from `here`"),
        ("if chance(0.5): turn left", "chance(0.5)", "random"),
        ("if tick > 5: turn left", "tick", "`tick`"),
        ("if count(marked) > 5: turn left", "count(marked)", "marked"),
        ("face leader.heading", "leader", "an agent that a variable"),
    ],
)
def test_what_keeps_an_agent_from_being_a_walker(statement, culprit, reason):
    script = script_of(
        "world unbounded:\n    cell lit: bool\nlet home = (1, 1)\nlet leader = spawn B at home\n"
        "def away(p: point) -> int: return distance(p, home)\n"
        f"agent A:\n    on step:\n        {statement}\nagent B:\n    on step: (ahead + north).lit = true; move"
    )
    span, words = script.code.analysed(find_walkers)["A"].obstacle
    assert span.text.strip("()") == culprit.strip("()") and reason in words
    assert script.code.analysed(find_walkers)["B"].obstacle is None


def test_a_walker_goes_from_box_to_box_of_a_very_wide_world():
    script = "world 16_777_226 by 3:\n    cell seen: bool\nagent A:\n    on step: here.seen = true; move\n"
    script += "let a = spawn A at (16_777_200, 1) facing east\nrun 20\n"
    reports = eagerly(script + "report x = a.x, seen = [(x, 1).seen for x in 16_777_199..16_777_220]").reports
    assert reports == {"x": 16_777_220, "seen": [False, *[True] * 20, False]}
