"""`on cell`: soups against C and bgolly, three rules against NumPy, and two threads against one."""

import io
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

from benchmarks.measure import Result, Side, Unavailable, compiled, processor_time, row, scratch
from flatlang.api import Interpreter
from flatlang.golly.rle import rle_text
from flatlang.session.preparing import prepare
from flatlang.syntax.sources import source_of

Grid = NDArray[Any]
SIDE, TICKS = 1024, 1000

OWN_LIFE = """world from read_pattern(), wrap:
    cell live: bool
    on cell:
        let n = count(p.live for p in here.around)
        here.live = n == 3 or (here.live and n == 2)
"""
STANDARD_LIFE = 'use life\nworld from read_pattern(), wrap follows life("B3/S23")\n'
OPEN_PLANE = 'use {0}\nworld unbounded from read_pattern() follows {0}("{1}")\n'
FAMILIES = [
    ("Life", "life", "B3/S23", "QuickLife", SIDE, 10 * TICKS),
    ("Generations", "life_generations", "345/2/4", "Generations", 256, 200),
    ("Larger than Life", "larger_than_life", "R5,C0,M1,S34..58,B34..45,NM", "Larger than Life", 512, TICKS),
    ("Life with B0", "life_with_b0", "B017/S1", "QuickLife", 512, 10 * TICKS),
    (
        "Larger than Life, range 10,",
        "larger_than_life",
        "R10,C0,M1,S123..212,B123..170,NM",
        "Larger than Life",
        512,
        TICKS,
    ),
    (
        "Larger than Life, range 32,",
        "larger_than_life",
        "R32,C0,M1,S1200..2100,B1200..1600,NM",
        "Larger than Life",
        512,
        TICKS,
    ),
]
WIREWORLD = """world from read_pattern(), wrap:
    cell state: empty | head | tail | wire
    on cell:
        match here.state:
            head: here.state = tail
            tail: here.state = wire
            wire if count(p.state == head for p in here.around) in [1, 2]: here.state = head
"""
FOREST_FIRE = """param growth = 0.01
param lightning = 0.00001
world from read_pattern(), wrap:
    cell state: empty | tree | fire
    on cell:
        match here.state:
            fire: here.state = empty
            tree if any(p.state == fire for p in here.sides) or chance(lightning): here.state = fire
            empty if chance(growth): here.state = tree
"""
ACORN = numpy.array([[0, 1, 0, 0, 0, 0, 0], [0, 0, 0, 1, 0, 0, 0], [1, 1, 0, 0, 1, 1, 1]], dtype=numpy.uint8)
ACORN_TICKS = 5206


def soup(shares: list[float]) -> Grid:
    return numpy.random.default_rng(1).choice(len(shares), (SIDE, SIDE), p=shares).astype(numpy.uint8)


def stepping(world: str, start: Grid, ticks: int, answer: str, threads: int | None = None, **params: object) -> Side:
    """The time of the ticks alone: CPU time on one thread, or wall time on so many. A first round has compiled them."""
    clock = time.perf_counter if threads else time.process_time
    source = f"{world}print 0\nrun {ticks}\nprint 0\nprint {answer}\n"
    script, times = prepare(source_of(source, "cells.flat"), Path()), []

    class Stopwatch(io.StringIO):
        def write(self, text: str) -> int:
            times.append(clock())
            return super().write(text)

    for _ in range(2):
        output = Stopwatch()
        Interpreter(input=rle_text(start), output=output, params=params, threads=threads or 1).run(script)
    return Side(times[-2] - times[-3], int(output.getvalue().split()[-1]))


def numpy_side(step: Callable[[Grid], Grid], state: Grid, ticks: int, answer: Callable[[Grid], Any]) -> Side:
    started = time.process_time()
    for _ in range(ticks):
        state = step(state)
    return Side(time.process_time() - started, int(answer(state)))


def beyond_reading(command: Callable[[int], list[object]], ticks: int) -> Side:
    """The CPU time of a run, less that of no ticks. The answer is the last number printed."""
    whole, reading = processor_time(command(ticks)), processor_time(command(0))
    return Side(whole.seconds - reading.seconds, int(str(whole.answer).split()[-1].replace(",", "")))


def golly_side(start: Grid, rule: str, ticks: int, algorithm: str = "QuickLife") -> Side:
    if not shutil.which("bgolly"):
        raise Unavailable("bgolly")
    pattern = scratch("soup.rle", rle_text(start, rule))
    return beyond_reading(lambda count: ["bgolly", "-a", algorithm, "-m", count, "-i", ticks, pattern], ticks)


@row
def dense_life() -> list[Result]:
    start, results = soup([0.5, 0.5]), []
    rows = scratch("soup.txt", "".join("".join(".#"[live] for live in line) + "\n" for line in start))
    for name, world, ticks in (("the standard rule", STANDARD_LIFE, TICKS), ("the user's own", OWN_LIFE, 10 * TICKS)):
        command = ["sh", "-c", 'exec "$0" "$2" < "$1"', compiled("life_bits"), rows]
        rival = beyond_reading(lambda count, command=command: [*command, count], ticks)  # type: ignore[misc]
        ours = stepping(world, start, ticks, "count(marked)")
        results.append(Result(f"Life on a torus by {name}, {ticks:,} ticks", ours, "life_bits.c", rival, 1))
    return results


@row
def open_soups() -> list[Result]:
    results = []
    for name, family, rule, algorithm, side, ticks in FAMILIES:
        start = soup([0.5, 0.5])[:side, :side]
        ours = stepping(OPEN_PLANE.format(family, rule), start, ticks, "count(marked)")
        work = f"{name} on the open plane, {side} by {side}, {ticks:,} ticks"
        results.append(Result(work, ours, "bgolly", golly_side(start, rule, ticks, algorithm), 2))
    return results


@row
def two_threads() -> list[Result]:
    start, results = soup([0.5, 0.5]), []
    for name, world, ticks in (("Life", OWN_LIFE, 10 * TICKS), ("forest fire", FOREST_FIRE, TICKS)):
        two, one = (stepping(world, start, ticks, "count(marked)", threads) for threads in (2, 1))
        results.append(Result(f"{name} on a torus, two threads", two, "one thread", one, 1.6))
    return results


def wireworld_step(grid: Grid) -> Grid:
    is_head = grid == 1
    heads = numpy.pad(is_head.view(numpy.uint8), 1, "wrap")
    columns = heads[:-2] + heads[1:-1] + heads[2:]
    around = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:]
    fires = (grid == 3) & (around - 1 < 2)
    moved: Grid = grid + (is_head | (grid == 2)).view(numpy.uint8) - fires.view(numpy.uint8) * 2
    return moved


@row
def wireworld() -> list[Result]:
    start = soup([0.4, 0.02, 0.02, 0.56])
    ours = stepping(WIREWORLD, start, TICKS, "count(p.state == head for p in cells)")
    rival = numpy_side(wireworld_step, start, TICKS, lambda grid: (grid == 1).sum())
    return [Result("Wireworld, 1024 by 1024", ours, "NumPy", rival, 4)]


def fire_step(growth: float, lightning: float) -> Callable[[Grid], Grid]:
    generator = numpy.random.default_rng(0)

    def step(grid: Grid) -> Grid:
        draws, is_tree = generator.random(grid.shape, dtype=numpy.float32), grid == 1
        fire = numpy.pad(grid == 2, 1, "wrap")
        is_lit = fire[:-2, 1:-1] | fire[2:, 1:-1] | fire[1:-1, :-2] | fire[1:-1, 2:] | (draws < lightning)
        stands = is_tree | ((grid == 0) & (draws < growth))
        burnt: Grid = stands.view(numpy.uint8) + (is_tree & is_lit).view(numpy.uint8)
        return burnt

    return step


@row
def forest_fire() -> list[Result]:
    """The two draw different numbers, so the answers are from a run in which chance has no say."""
    start, trees = soup([0.4, 0.59, 0.01]), "count(p.state == tree for p in cells)"
    ours = stepping(FOREST_FIRE, start, TICKS, trees)
    rival = numpy_side(fire_step(0.01, 0.00001), start, TICKS, lambda grid: 0)
    ours.answer = stepping(FOREST_FIRE, start, 50, trees, growth=1.0, lightning=0.0).answer
    rival.answer = numpy_side(fire_step(1.0, 0.0), start, 50, lambda grid: (grid == 1).sum()).answer
    return [Result("forest fire, 1024 by 1024", ours, "NumPy", rival, 4)]


STEPS = numpy.array([(y << 32) + x for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])


def sparse_life_step(live: Grid) -> Grid:
    """On the live cells' places. Gliders make the bounding box far too large for a grid."""
    # Each live cell counts itself too, so 3 always lives and 4 survives.
    places, counts = numpy.unique(numpy.concatenate([(STEPS[:, None] + live).ravel(), live]), return_counts=True)
    fours = places[counts == 4]
    survivors = fours[live[numpy.searchsorted(live, fours) % len(live)] == fours]
    return numpy.sort(numpy.concatenate([places[counts == 3], survivors]))


@row
def sparse_life() -> list[Result]:
    ys, xs = numpy.nonzero(ACORN)
    ours = stepping(OPEN_PLANE.format("life", "B3/S23"), ACORN, ACORN_TICKS, "count(marked)")
    rival = numpy_side(sparse_life_step, (ys << 32) + xs, ACORN_TICKS, len)
    return [Result("the acorn, unbounded, 5,206 ticks", ours, "NumPy", rival, 4)]
