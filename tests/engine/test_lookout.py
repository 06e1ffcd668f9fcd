"""A long run finds its first repeat from samples, at the very tick that remembering every state would."""

import io
from random import Random

import pytest
from support.running import FACTOR, script_of
from support.walkers import Slicer, Turmite, braces, go_eagerly, random_table, state_of

from flatlang import Interpreter, RunError

TURMITE = """use turmite
param table = "RL"
param side = 3
param ticks = 0
world side by side, wrap
agent Ant follows turmite(table)
spawn Ant at (0, 0)
run ticks until repeats
print tick, repeats, period, onset
"""
WALKER = """world {world}:
    cell color: 0..2
{cells}
let writes = [random(3) for entry in 1..6]
let turns = [choose([left, right, 0, back]) for entry in 1..6]
agent Ant:
    var state = 0
    on step:
        turn turns[state * 3 + here.color]
        state = (state + here.color) % 2
        here.color = writes[state * 3 + here.color]
        {extra}
        if not move: turn right
let ant = spawn Ant at (0, 0)
repeat {others}: spawn Ant at (1, 1)
run 0 until stable or repeats
repeat 3:
    run random(9) + 1
    run random(500) until {condition}
    print tick, stable, repeats, period, onset, count(marked)
    (1, 0).color = random(3)
"""
WORLDS = ["3 by 2", "3 by 3, wrap", "2 by 4, wrap x, hex", "40 by 33, wrap", "unbounded"]
EXTRAS = [
    "pass",
    "if ahead.color == 2: print here",
    "if x == 1: turn left",
    "if here.color == 1 and ahead.color == 1: remove",
    "if here.color == 2 and heading == east: return",
    'if here.color == 2 and ahead.color == 2 and heading == west: fail("stuck")',
]
CONDITIONS = [
    "repeats",
    "stable",
    "repeats or ant.state == 1 and ant.x == 2 and ant.heading == west",
    "repeats and tick % 7 == 0",
    "stable or repeats or 1 // (tick - 90) == 5",
]


def first_repeat(table, side, ticks):
    turmite, seen = Turmite(table, side=side), {}
    for tick in range(ticks + 1):
        state = (turmite.place, turmite.heading, turmite.state, frozenset(turmite.marked.items()))
        if seen.setdefault(state, tick) < tick:
            return f"{tick} true {tick - seen[state]} {seen[state]}\n"
        turmite.run(1)
    return f"{ticks} false 0 0\n"


def test_it_stops_where_a_set_of_every_state_would():
    endings, script = set(), script_of(TURMITE)
    for seed in range(12 * FACTOR):
        random = Random(seed)
        table, side = random_table(random, random.randint(1, 2), 2), random.randint(2, 4)
        end = int(first_repeat(table, side, 600).split()[0])
        for ticks in (end - 1, end, 600):
            expected = first_repeat(table, side, ticks)
            params = {"table": braces(table), "side": side, "ticks": ticks}
            assert outcome(script, seed, True, params)[0] == expected, seed
            endings.add((expected.split()[1], expected.split()[3] == "0"))
    assert len(endings) == 3


def outcome(script, seed, is_on, params=None):
    interpreter = Interpreter(output=io.StringIO(), seed=seed, jit=False, params=params)
    interpreter.is_fast_without_jit = is_on
    go_eagerly(interpreter, seed)
    slicer = Slicer(interpreter, Random(seed), Random(seed).choice([9, 90, 9000]))
    interpreter.runner.observers.append(slicer)
    try:
        interpreter.run(script)
        ending = state_of(interpreter.world)
    except RunError as error:
        ending = str(error)
    return interpreter.console.output.getvalue(), slicer.seen, ending


def test_all_that_is_seen_is_as_on_the_plain_engine():
    for seed in range(10 * FACTOR):
        random = Random(seed)
        world = random.choice(WORLDS)
        has_rule = world in WORLDS[:3] and random.random() < 0.3
        text = WALKER.format(
            world=world,
            cells="    on cell:\n        if here.color == 2: here.color = 1" * has_rule,
            extra=random.choice(EXTRAS),
            others=random.choice([0, 0, 1]),
            condition=random.choice(CONDITIONS),
        )
        script = script_of(text)
        assert outcome(script, seed, True) == outcome(script, seed, False), text


@pytest.mark.parametrize("before", [0, 10**9])
def test_a_highway_never_repeats_and_is_skipped(before):
    """The count is Project Euler's, of problem 349."""
    interpreter = Interpreter(output=io.StringIO(), max_memory=2**32)
    interpreter.execute('use color_flip\nworld unbounded\nagent Ant follows color_flip("RL")\nspawn Ant at (0, 0)')
    interpreter.execute(f"run {before}\nrun {10**18 - before} until repeats")
    assert interpreter.evaluate("(repeats, count(marked))") == (False, 115_384_615_384_614_952)


def test_a_long_run_remembers_few_states():
    """The period is from a plain loop, which ran until the blank torus and the first pose came back."""
    interpreter = Interpreter(output=io.StringIO(), params={"side": 8, "ticks": 10**9})
    interpreter.run(script_of(TURMITE))
    assert interpreter.console.output.getvalue() == "11502464 true 11502464 0\n"
    assert len(interpreter.world.kernel.history) < 1_000_000
