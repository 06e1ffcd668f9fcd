"""A world that is driven from Python, beside Minigrid's empty room and beside times allowed. All in CPU time."""

from collections.abc import Callable
from importlib import import_module
from time import process_time
from timeit import repeat

import flatlang
from benchmarks.measure import Result, Side, Unavailable, row

CALLS = 20_000
CALLS_A_SECOND, TABLE_SECONDS = 5000, 0.05
ROOM = """
world 8 by 8, wrap:
    cell seen: bool
agent Robot:
    var energy = 0
    on "L": turn left
    on "R": turn right
    on "F": move
    on step:
        turn choose([left, right]); move
        here.seen = true; energy += 1
let robot = spawn Robot at (1, 1)
"""
LONG_SCRIPT = ROOM + "".join(f"agent Other{n}:\n    on step: if tick == {n}: move\n" for n in range(50))


def _timed(job: Callable[[], object], times: int = 1) -> Side:
    return Side(min(repeat(job, timer=process_time, number=times, repeat=4)))


def _started(script: str) -> flatlang.Interpreter:
    world = flatlang.Interpreter()
    world.execute(script)
    return world


@row
def minigrid() -> list[Result]:
    try:
        room = import_module("minigrid.envs").EmptyEnv(size=8)
    except ImportError:
        raise Unavailable("Minigrid") from None
    room.reset()
    world = _started(ROOM)
    rival = _timed(lambda: [room.step(action) for action in range(3)], CALLS // 3)
    sending = _timed(lambda: [world.send(command, "robot") for command in "LRF"], CALLS // 3)
    return [
        Result(f"{CALLS:,} calls of `step`, 8 by 8", _timed(world.step, CALLS), "Minigrid", rival, 2),
        Result(f"{CALLS:,} calls of `send`, 8 by 8", sending, "Minigrid", rival, 2),
    ]


@row
def driving() -> list[Result]:
    world, allowed = _started(LONG_SCRIPT), Side(1)
    entering = _timed(lambda: (world.execute("run 1"), world.evaluate("robot.energy")), CALLS_A_SECOND // 2)
    results = [
        Result(f"{CALLS_A_SECOND:,} calls of `execute` and `evaluate`, 51 kinds", entering, "allowed", allowed, 1)
    ]
    for robots, ticks in (1, 2_000_000), (100, 50_000):
        world = _started(f"{ROOM}repeat {robots - 1}: spawn Robot at (0, 0)")
        results += _series(world, f"`series` of two numbers at each tick, {robots} of the robots", ticks)
    world.execute("repeat 999_900: spawn Robot at (0, 0)")
    table = _timed(lambda: world.table("Robot"))
    return [*results, Result("`table` of a million agents", table, "allowed", Side(TABLE_SECONDS), 1)]


def _series(world: flatlang.Interpreter, work: str, ticks: int) -> list[Result]:
    sampling = _timed(lambda: world.series({"energy": "robot.energy", "robots": "len(Robot)"}, ticks))
    return [Result(work, sampling, "a bare run", _timed(lambda: world.step(ticks)), 1 / 1.5)]
