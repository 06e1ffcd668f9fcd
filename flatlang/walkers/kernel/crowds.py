"""Steps many walkers by their table, in spawn order.

A head is two words, its cell with its row and its place in a box, so that a visit is two additions. Cells of more than
a byte are stepped in a plane of their symbols, which stays in the cache.
"""

from __future__ import annotations

from collections.abc import Callable

from flatlang.base.subset import LARGEST, optimise_fully
from flatlang.kernel.grid import cell_total
from flatlang.kernel.population import kind_of, place_of
from flatlang.kernel.shared import *
from flatlang.walkers.kernel.buffers import *
from flatlang.walkers.kernel.heads import picked_up, put_down, take_tick
from flatlang.walkers.kernel.moves import ENDS_TICK, LOUD, ROW_MASK, STUCK, Head, is_off_world, put_contents

CELL_SHIFT = 22  # above a row
# A place in a box is its distances from the four sides, in 16 bits each. Less than 0, each sets one of the signs.
MARGINS_SIDE, MARGIN_SIGNS = 1 << 13, 0x4000_4000_4000_4000
# A move that needs care adds one of the signs, and a head that is off the world has another.
NEEDS_CARE, OFF_THE_WORLD = 0x4000, 0x5000_0000
# In `crowd_moves`, each entry has what it adds to the two words of a head, its move, and its gain in the first counter.
CROWD_MOVE = 4
REVISITS = 0  # the first row has no entries, and this word of it tells whether some move ends no tick
# With so few steps in a slice, numbers that start no nearer than this to overflowing never do.
LONGEST_SLICE, SAFE_NUMBER = 1 << 31, LARGEST - (1 << 52)


def margin_step(dx: int, dy: int) -> int:
    return dx - (dx << 16) + (dy << 32) - (dy << 48)


def head_of(rank: int) -> Head:
    word, place = heads[2 * rank], heads[2 * rank + 1]
    x, y = corners[2 * rank] + (place & 0xFFFF), corners[2 * rank + 1] + (place >> 32 & 0xFFFF)
    return (word & ROW_MASK, x, y, word >> CELL_SHIFT)


def keep_head(rank: int, head: Head) -> None:
    row, x, y, cell = head
    side = MARGINS_SIDE if BOUNDED else CHUNK_SIDE
    west, south = x & -side, y & -side
    wide, tall = (min(width - west, side), min(height - south, side)) if BOUNDED else (side, side)
    if is_off_world(cell):
        west, south, place = x, y, OFF_THE_WORLD
    else:
        place = (wide - 1 << 16) + (tall - 1 << 48) + margin_step(x - west, y - south)
    heads[2 * rank] = cell << CELL_SHIFT | row
    heads[2 * rank + 1] = place
    corners[2 * rank] = west
    corners[2 * rank + 1] = south
    if CELL_BYTES > 1 and len(plane) <= cell | CHUNK_CELLS - 1:
        grow("plane", cell_total() + CHUNK_CELLS)


def add_gains(rank: int, entry: int) -> None:
    for counter in range(COUNTERS):
        tallies[rank * COUNTERS + counter] += gains[entry * COUNTERS + counter]


def ends_tick(move: int) -> bool:
    return move & ENDS_TICK != 0


def is_any_move(move: int) -> bool:
    return True


def step_simply(first: int, count: int, is_last: Callable[[int], bool]) -> int:
    """Makes the visits that need no care, in a loop with no calls. It gives the rank of the first agent that does."""
    optimise_fully()
    for rank in range(first, count):
        word, place = heads[2 * rank], heads[2 * rank + 1]
        while True:
            cell = word >> CELL_SHIFT
            # A cell that is not in the plane comes to an entry for off the world, which always needs care.
            entry = (word & ROW_MASK) + (cells[cell] if CELL_BYTES == 1 else plane[cell] - 1)
            word, place = word + crowd_moves[CROWD_MOVE * entry], place + crowd_moves[CROWD_MOVE * entry + 1]
            if place & MARGIN_SIGNS != 0:
                return rank
            move = crowd_moves[CROWD_MOVE * entry + 2]
            if CELL_BYTES == 1:
                cells[cell] = move & 255
            else:
                plane[cell] = move & 255
            heads[2 * rank] = word
            heads[2 * rank + 1] = place
            if is_last(move):
                break
        if COUNTERS == 1:
            tallies[rank] += crowd_moves[CROWD_MOVE * entry + 3]
        elif COUNTERS > 1:
            add_gains(rank, entry)
    return count


def step_crowd(count: int) -> int:
    """Gives the rank of the first that only the handlers can step, or else the count."""
    rank = -1
    while True:
        if crowd_moves[REVISITS] == 0:
            rank = step_simply(rank + 1, count, is_any_move)
        else:
            rank = step_simply(rank + 1, count, ends_tick)
        if rank == count:
            return count
        head, entry = take_tick(head_of(rank), LOUD | STUCK)
        keep_head(rank, head)
        if entry == 0:
            return rank
        add_gains(rank, entry)


def counter_word(agent: int, counter: int) -> int:
    """0 if its kind has fewer."""
    place = counter_places[kind_of(agent) * COUNTERS + counter]
    return agent * RECORD + place if place > 0 else -place


def is_safe(number: int) -> bool:
    return -SAFE_NUMBER < number < SAFE_NUMBER


def pick_up_crowd(count: int) -> bool:
    """Each head has its row already. False if a number is close to overflowing."""
    for rank in range(count):
        x, y = place_of(queue[rank])
        if not (is_safe(x) and is_safe(y)):
            return False
        for counter in range(COUNTERS):
            if not is_safe(agents[counter_word(queue[rank], counter)]):
                return False
        keep_head(rank, picked_up(queue[rank], heads[2 * rank] & ROW_MASK))
    return True


def walk_crowd(count: int, ticks: int) -> int:
    """Gives how many have stepped in the last tick. Unless that is all, the tick is not over."""
    for _ in range(ticks):
        on_tick()
        if (stepped := step_crowd(count)) < count:
            return stepped
        registers[TICK] += 1
        if registers[SLICE_OVER] != 0:
            break
    return count


def put_down_crowd(count: int) -> None:
    for rank in range(count):
        put_down(queue[rank], head_of(rank))
        for counter in range(COUNTERS):
            agents[counter_word(queue[rank], counter)] += tallies[rank * COUNTERS + counter]
            tallies[rank * COUNTERS + counter] = 0


def put_plane_back() -> None:
    for word in range(len(plane_words)):
        if plane_words[word] != 0:
            for cell in range(8 * word, 8 * word + 8):
                if plane[cell] != 0:
                    put_contents(cell, plane[cell] - 1)
            plane_words[word] = 0
