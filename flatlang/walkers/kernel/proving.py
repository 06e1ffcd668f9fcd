"""Proves that a lone walker repeats a period, and finds the tick at which it began to.

One period is run, noting what it first reads and last writes in each cell. From each such cell, every cell along the
drift must hold what was first read, up to and including the next such cell, which counts as it was last written.
"""

from __future__ import annotations

from flatlang.base.subset import LARGEST
from flatlang.kernel.grid import cell_to_read, is_marked, place_of_cell
from flatlang.kernel.shared import *
from flatlang.language.types import Point
from flatlang.walkers.kernel.buffers import *
from flatlang.walkers.kernel.heads import before_visit, head_at, picked_up, take_tick
from flatlang.walkers.kernel.moves import BLIND, CAME_FROM, ENDS_TICK, STUCK, Head, row_note, symbol_at, unwrite
from flatlang.walkers.kernel.scouting import (
    HUNT_START,
    HUNT_WORK,
    PERIOD_DX,
    PERIOD_DY,
    START_HEAD,
    TOUCHED_COUNT,
    keep_scout,
    scout,
    scout_to,
)
from flatlang.walkers.kernel.walking import take_ticks
from flatlang.walkers.kernel.window import put_tiles_back

Bounds = tuple[int, int, int, int]  # left, bottom, right and top


def note_touched(period: int) -> dict[int, int]:
    """Takes the scout back over the period, and gives the symbol last written in each cell."""
    last_written, head, lead = dict[int, int](), scout(), period
    while (lead := lead - 1) >= 0:
        entry = trail[lead]
        while entry != 0:
            head = before_visit(head, entry)
            if head[3] not in last_written:
                at = 3 * len(last_written)
                if len(touched) < at + 3:
                    grow("touched", at + 3)
                touched[at] = head[1]
                touched[at + 1] = head[2]
                touched[at + 2] = symbol_at(head[3])
                last_written[head[3]] = touched[at + 2]
            unwrite(head[3], entry)
            entry = row_note(entry, CAME_FROM)
    keep_scout(head, 0)
    hunt[TOUCHED_COUNT] = len(last_written)
    hunt[HUNT_WORK] += period
    return last_written


def touched_bounds() -> Bounds:
    left, bottom, right, top, at = touched[0], touched[1], touched[0], touched[1], 0
    while (at := at + 3) < 3 * hunt[TOUCHED_COUNT]:
        left, right = min(left, touched[at]), max(right, touched[at])
        bottom, top = min(bottom, touched[at + 1]), max(top, touched[at + 1])
    return (left, bottom, right, top)


def line_through(p: Point) -> tuple[Point, int]:
    """Names the line of cells along the drift by one of them, and says how many drifts from it this one is."""
    x, y, dx, dy = p[0] - touched[0], p[1] - touched[1], hunt[PERIOD_DX], hunt[PERIOD_DY]
    along = x // dx if abs(dx) >= abs(dy) else y // dy
    return ((x - along * dx, y - along * dy), along)


def extent_on_lines(bounds: Bounds) -> tuple[int, int, int, int]:
    """The least and the most, across the lines and then along them, that a box of cells can come to."""
    dx, dy = abs(hunt[PERIOD_DX]), abs(hunt[PERIOD_DY])
    least, most, nearest, farthest = LARGEST, -LARGEST, LARGEST, -LARGEST
    for corner in range(4):
        line, along = line_through((bounds[2 * (corner & 1)], bounds[1 + (corner & 2)]))
        across = line[1] if dx >= dy else line[0]
        least, most = min(least, across), max(most, across)
        nearest, farthest = min(nearest, along), max(farthest, along)
    return (least, most, nearest, farthest)


def periods_of_blank_road(fronts: dict[Point, int], bounds: Bounds) -> int:
    """`fronts` has the foremost touched cell of each line."""
    least, most, nearest, _ = extent_on_lines(bounds)
    safe = LARGEST
    for chunk in range(1, registers[CHUNKS]):
        x, y = place_of_cell(chunk * CHUNK_CELLS)
        extent = extent_on_lines((x, y, x + CHUNK_MASK, y + CHUNK_MASK))
        if extent[0] <= most and extent[1] >= least and extent[3] >= nearest:
            for cell in range(chunk * CHUNK_CELLS, (chunk + 1) * CHUNK_CELLS):
                if is_marked(cell):
                    line, along = line_through(place_of_cell(cell))
                    if line in fronts and along > fronts[line]:
                        safe = min(safe, along - fronts[line])
    return safe


def follow_line(p: Point, last_written: dict[int, int], bounds: Bounds) -> tuple[bool, bool]:
    """Whether later periods find what this touched cell first held, and whether it is the foremost of its line."""
    first_read = symbol_at(cell_to_read(p))
    while True:
        p = (p[0] + hunt[PERIOD_DX], p[1] + hunt[PERIOD_DY])
        if not (bounds[0] <= p[0] <= bounds[2] and bounds[1] <= p[1] <= bounds[3]):
            return (first_read == 0, True)
        cell = cell_to_read(p)
        if cell in last_written:
            return (first_read == last_written[cell], False)
        if first_read != symbol_at(cell):
            return (False, False)


def safe_periods(period: int) -> int:
    """How many times the next `period` ticks are sure to be played: LARGEST for ever, and 0 if unknown."""
    scout_to(0)
    start = scout()
    if not scout_to(period):
        return 0
    end = scout()
    dx, dy = end[1] - start[1], end[2] - start[2]
    hunt[PERIOD_DX] = dx
    hunt[PERIOD_DY] = dy
    if end[0] != start[0] or (BOUNDED and (dx != 0 or dy != 0)):
        return 0
    put_tiles_back()
    last_written, fronts = note_touched(period), dict[tuple[int, int], int]()
    bounds = touched_bounds()
    for at in range(0, 3 * hunt[TOUCHED_COUNT], 3):
        p = (touched[at], touched[at + 1])
        fits, is_front = follow_line(p, last_written, bounds)
        if not fits:
            return 0
        if not BOUNDED and is_front:
            line, along = line_through(p)
            fronts[line] = along
    if BOUNDED or len(fronts) == 0:
        return LARGEST
    if registers[SKIPS] != 0 and not uncover(bounds, (dx, dy)):
        return 0
    return periods_of_blank_road(fronts, bounds)


def trace_back(head: Head, period: int) -> tuple[Head, int]:
    """Undoes the period's ticks for as long as the cells allow it. The highway began no earlier than where it stops."""
    tick, phase = registers[TICK], 0
    while tick > hunt[HUNT_START]:
        phase = (phase if phase > 0 else period) - 1
        entry = trail[phase]
        while entry != 0:
            earlier = before_visit(head, entry)
            if moves[entry] & (BLIND | ENDS_TICK) != BLIND and symbol_at(earlier[3]) != moves[entry] & 255:
                return (head, tick)
            unwrite(earlier[3], entry)
            head, entry = earlier, row_note(entry, CAME_FROM)
        tick -= 1
    return (head, tick)


def find_onset(agent: int, row: int, period: int, is_reversible: bool) -> int:
    """Straight after a proof. Where each tick has only one past, going back finds it; otherwise a replay does."""
    now = registers[TICK]
    head, onset = trace_back(picked_up(agent, row), period)
    tick, phase = now, (onset - now) % period
    if not is_reversible:
        return_to_start()
        head, tick = head_at(hunt[START_HEAD], hunt[START_HEAD + 1], hunt[START_HEAD + 2]), onset
    head, _ = take_ticks(head, now - onset if is_reversible else onset - hunt[HUNT_START], STUCK)
    while tick < now:
        head, entry = take_tick(head, STUCK)
        tick += 1
        if entry != trail[phase]:
            onset = tick
        phase = phase + 1 if phase + 1 < period else 0
    return onset
