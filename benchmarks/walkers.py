"""Ants and turmites beside C and Mesa, late highways, and skips."""

import sys
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec

from benchmarks.measure import FLATLANG, FOLDER, Result, Side, Unavailable, compiled, process, row, scratch

STEPS = 500_000_000
# Long enough that every part of a run has been compiled.
WARM_STEPS = 5_000_000
WALKER = """use color_flip, turmite, trail
param steps = 0
world {world}
agent Ant follows {rule}
let ant = spawn Ant at (0, 0)
{running}
print {answer}
"""
CROWD = """use color_flip
param steps = 0
world 512 by 512, wrap{world}
agent Ant{ant}
for i in 0..9999: spawn Ant at (37 * i % 512, 101 * i // 7 % 512)
run steps
print count(marked)
"""
BY_HAND = """:
    cell color: {type}
    var steps_taken = 0
    on step:
        turn right if here.color == 0 else left
        here.color = 1 - here.color
        {counting}
        move"""
STANDARD_CROWD = CROWD.format(world="", ant=' follows color_flip("RL")')
CHAOTIC_TURMITE = "{{{1,2,0},{0,8,1}},{{1,8,0},{0,4,0}}}"
MANY_STATES = (
    "{{{1,8,7},{1,8,3}},{{1,2,6},{1,8,10}},{{0,2,4},{1,2,10}},{{0,4,9},{1,2,3}},{{1,2,2},{0,8,7}},{{1,8,4},{1,2,6}},"
    "{{0,2,7},{1,1,10}},{{0,1,4},{0,2,1}},{{0,1,5},{0,8,2}},{{1,2,5},{1,8,1}},{{0,4,7},{0,8,7}},{{0,8,11},{0,8,9}}}"
)
HEX_ANT = "{{{1,8,0},{2,1,0},{3,1,0},{4,2,0},{5,8,0},{0,2,0}}}"
LANGTONS_ANT = "{{{1,2,0},{0,8,0}}}"

Timed = Callable[[int], Side]


def script(text: str) -> Timed:
    return lambda steps: process([*FLATLANG, "run", scratch("walker.flat", text), "--set", f"steps={steps}"], repeats=2)


def walker(rule: str, world: str = "unbounded", running: str = "run steps", answer: str = "count(marked)") -> Timed:
    return script(WALKER.format(world=world, rule=rule, running=running, answer=answer))


def ant(letters: str) -> str:
    return f'color_flip("{letters}")'


def turmite(table: str) -> str:
    return f'turmite("""{table}""")'


def rival(name: str, *arguments: object, side: int | None = None) -> Timed:
    return lambda steps: process([compiled(name), *arguments, steps, *filter(None, [side])], repeats=2)


def stepping(timed: Timed, steps: int, warm_steps: int = WARM_STEPS) -> Side:
    """A short run is taken off, which leaves start-up out."""
    short, long = timed(warm_steps), timed(steps)
    return replace(long, seconds=(long.seconds - short.seconds) * steps / (steps - warm_steps))


def race(work: str, ours: Timed, rival_name: str, theirs: Timed, target: float, steps: int = STEPS) -> Result:
    return Result(f"{work}, {steps:.0e} steps", stepping(ours, steps), rival_name, stepping(theirs, steps), target)


def race_ant(letters: str, target: float, side: int | None = None) -> Result:
    return race(
        f"ant {letters}", walker(ant(letters)), "ant.c table", rival("ant", "table", letters, side=side), target
    )


def race_turmite(work: str, table: str, world: str, lattice: str, side: int, target: float) -> Result:
    return race(work, walker(turmite(table), world), "turmite.c", rival("turmite", lattice, table, side=side), target)


@row
def chaotic_ants() -> list[Result]:
    hunting = walker(ant("RLR"), running="run steps until highway")
    return [
        race_ant("RLR", 2),
        race_ant("LLRR", 2),
        race_turmite("turmite of 2 states", CHAOTIC_TURMITE, "unbounded", "square", 8192, 2),
        race("ant RLR until highway", hunting, "the same, with plain `run`", walker(ant("RLR")), 0.95),
    ]


@row
def other_walkers() -> list[Result]:
    return [
        race_ant("RLLRLRRLLRRL", 1),
        race_ant("RRLLLRLLLRRR", 1, side=32768),
        race_turmite("turmite of 12 states", MANY_STATES, "unbounded", "square", 32768, 1),
        race_turmite("hex ant of 6 colours", HEX_ANT, "unbounded, hex", "hex", 32768, 1),
        race_turmite("ant RL on a 512 torus", LANGTONS_ANT, "512 by 512, wrap", "torus", 512, 1),
    ]


@row
def walker_variants() -> list[Result]:
    painted, rule = "count(p.color != 0 for p in marked)", ant("RLR")
    # The second ant is too far off to meet the first. Each takes half of the steps.
    pair = walker(rule, running="spawn Ant at (1e6, 0)\nrun steps // 2", answer="count(marked) // 2")
    plain = rival("ant", "plain", "RLR")
    variants = {
        "a counter": walker(f"{rule}:\n    var taken = 0\n    on step: taken += 1"),
        "a second field": walker(f"{rule}, trail", answer=painted),
        "a count in each cell": walker(f"{rule}:\n    cell visits: int\n    on step: here.visits += 1", answer=painted),
        "an `until`": walker(turmite("RLR"), running="run steps until ant.x > 1e6"),
    }
    results = [race(f"RLR with {work}", ours, "ant.c plain", plain, 1 / 3, 10**8) for work, ours in variants.items()]
    two = race("RLR with a second ant", pair, "ant.c plain", plain, 1 / 3, 10**8)
    two.rival.answer = plain(10**8 // 2).answer
    return [*results, two]


@row
def skips() -> list[Result]:
    """The counts are Project Euler's (problem 349), and the blank world that a torus returns to."""
    results = []
    for work, timed, ticks, answer in (
        ("Langton's ant", walker(ant("RL")), 10**18, 115_384_615_384_614_952),
        ("ant RL on a 5 by 5 torus", walker(ant("RL"), "5 by 5, wrap"), 10**18 // 11_710 * 11_710, 0),
    ):
        start_up = replace(process([*FLATLANG, "run", "examples/langtons_ant.flat"], repeats=5), answer=f"{answer}\n")
        ours = min((timed(ticks) for _ in range(3)), key=lambda side: side.seconds)
        results.append(Result(f"{work}, 1e18 steps, whole process", ours, "our start-up", start_up, 0.5))
    return results


@row
def repeats() -> list[Result]:
    results = []
    for work, rule, world in (("RL on a 512 torus", "RL", "512 by 512, wrap"), ("RLR", "RLR", "unbounded")):
        ours, plain = (walker(ant(rule), world, f"run steps {end}")(64_000_000) for end in ("until repeats", ""))
        work = f"ant {work} until repeats, 6.4e7 steps, whole process"
        results.append(Result(work, ours, "the same, with plain `run`", plain, 1 / 3))
    return results


@row
def late_highways() -> list[Result]:
    results = []
    for letters, onset, period in (("RRUU", 148_555_690, 327_776), ("RUUL", 1_589_106_747, 1136)):
        proved = walker(ant(letters), running="run until highway", answer="onset, period")(0)
        stepped = replace(walker(ant(letters))(onset), answer=f"{onset} {period}\n")
        results.append(Result(f"proving the highway of {letters}", proved, "stepping to its onset", stepped, 0.5))
    return results


@row
def crowd() -> list[Result]:
    plain = BY_HAND.format(type="0..1", counting="")
    spellings = {
        "the standard rule": STANDARD_CROWD,
        "cells of `int`": CROWD.format(world="", ant=BY_HAND.format(type="int", counting="")),
        "an `on tick`": CROWD.format(world=":\n    var age = 0\n    on tick: age += 1", ant=plain),
        "a counter": CROWD.format(world="", ant=BY_HAND.format(type="0..1", counting="steps_taken += 1")),
    }
    theirs = stepping(rival("crowd", 10_000), 50_000, 1000)
    return [
        Result(f"10,000 ants with {work}, 50,000 ticks", stepping(script(text), 50_000, 1000), "crowd.c", theirs, 1)
        for work, text in spellings.items()
    ]


@row
def crowd_in_mesa() -> list[Result]:
    """Mesa runs 100 ticks, and is checked on those. Its time is scaled up."""
    if not find_spec("mesa"):
        raise Unavailable("Mesa")
    command = [sys.executable, FOLDER / "rivals" / "mesa_crowd.py", 10_000]
    mesa = stepping(lambda ticks: process([*command, ticks]), 100, 1)
    ours = replace(stepping(script(STANDARD_CROWD), 50_000, 1000), answer=script(STANDARD_CROWD)(100).answer)
    return [
        Result("10,000 ants on a torus, 50,000 ticks", ours, "Mesa", replace(mesa, seconds=mesa.seconds * 500), 200)
    ]
