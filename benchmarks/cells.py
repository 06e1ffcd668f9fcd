"""`on cell`: Life against bgolly, and three other rules against NumPy."""

import io
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

from benchmarks.measure import FLATLANG, Result, Side, Unavailable, process, row, scratch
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
SPARSE_LIFE = 'use life\nworld unbounded from read_pattern() follows life("B3/S23")\n'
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


def stepping(world: str, start: Grid, ticks: int, answer: str, **params: object) -> Side:
    """The time of the ticks alone. A first round has made the machine code."""
    source = f"{world}print 0\nrun {ticks}\nprint 0\nprint {answer}\n"
    script, times = prepare(source_of(source, "cells.flat"), Path()), []

    class Stopwatch(io.StringIO):
        def write(self, text: str) -> int:
            times.append(time.perf_counter())
            return super().write(text)

    for _ in range(2):
        output = Stopwatch()
        Interpreter(input=rle_text(start), output=output, params=params).run(script)
    return Side(times[-2] - times[-3], int(output.getvalue().split()[-1]))


def numpy_side(step: Callable[[Grid], Grid], state: Grid, ticks: int, answer: Callable[[Grid], Any]) -> Side:
    started = time.perf_counter()
    for _ in range(ticks):
        state = step(state)
    return Side(time.perf_counter() - started, int(answer(state)))


@row
def life() -> list[Result]:
    if not shutil.which("bgolly"):
        raise Unavailable("bgolly")
    start, results = soup([0.5, 0.5]), []
    pattern = scratch("soup.rle", rle_text(start, f"B3/S23:T{SIDE},{SIDE}"))
    whole, reading = (process(["bgolly", "-q", "-q", "-m", ticks, pattern], repeats=3) for ticks in (TICKS, 0))
    counts = str(process(["bgolly", "-m", TICKS, pattern]).answer)
    whole.answer = int(counts.split()[-1].replace(",", ""))
    steps = Side(whole.seconds - reading.seconds, whole.answer)
    for name, world in (("as the user's own `on cell`", OWN_LIFE), ("by the standard rule", STANDARD_LIFE)):
        script = scratch("life.flat", f"{world}run {TICKS}\nprint count(marked)\n")
        ours = process([*FLATLANG, "run", script], pattern, repeats=4)
        ours.answer = int(str(ours.answer))
        results.append(Result(f"Life {name}, whole process", ours, "bgolly", whole, 2))
        results.append(
            Result(f"Life {name}, stepping", stepping(world, start, TICKS, "count(marked)"), "bgolly", steps, 4)
        )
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
    return [Result("Wireworld, 1024 by 1024, stepping", ours, "NumPy", rival, 4)]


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
    return [Result("forest fire, 1024 by 1024, stepping", ours, "NumPy", rival, 4)]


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
    ours = stepping(SPARSE_LIFE, ACORN, ACORN_TICKS, "count(marked)")
    rival = numpy_side(sparse_life_step, (ys << 32) + xs, ACORN_TICKS, len)
    return [Result("the acorn, unbounded, 5,206 ticks, stepping", ours, "NumPy", rival, 4)]
