"""Runs a lone walker ahead of the present, noting its trail, and takes it back."""

from __future__ import annotations

from flatlang.kernel.shared import *
from flatlang.walkers.kernel.buffers import *
from flatlang.walkers.kernel.heads import take_tick, undo_visits
from flatlang.walkers.kernel.moves import STUCK, Head

# ---- Places in `hunt`
HUNT_START = 0  # a tick
NEXT_SAMPLE, SAMPLE_COUNT, SAMPLE_SPACING = 1, 2, 3
SCOUT = 4  # four words: the head that runs ahead
SCOUT_LEAD = 8  # by how many ticks
TRAIL_LENGTH = 9
HUNT_WORK = 10  # in ticks
SAFE_PERIODS, TOUCHED_COUNT, PERIOD_DX, PERIOD_DY = 11, 12, 13, 14  # what a proof leaves
START_HEAD = 15  # three words
HUNT_WORDS = 18

PLACE_MASK = 0xFFFF


def scout() -> Head:
    return (hunt[SCOUT], hunt[SCOUT + 1], hunt[SCOUT + 2], hunt[SCOUT + 3])


def keep_scout(head: Head, lead: int) -> None:
    hunt[SCOUT] = head[0]
    hunt[SCOUT + 1] = head[1]
    hunt[SCOUT + 2] = head[2]
    hunt[SCOUT + 3] = head[3]
    hunt[SCOUT_LEAD] = lead


def scout_to(lead: int) -> bool:
    """Takes the world to this many ticks after the present. False if the table ends sooner."""
    if len(trail) < lead:
        grow("trail", lead)
    if len(trail_places) < lead:
        grow("trail_places", lead)
    head, at = scout(), hunt[SCOUT_LEAD]
    while at < lead:
        # Linear, so that the difference of two tells the way from one place to the other.
        trail_places[at] = ((head[1] & PLACE_MASK) * 40503 + (head[2] & PLACE_MASK) * 25013) & PLACE_MASK
        head, entry = take_tick(head, STUCK)
        if entry == 0:
            break
        trail[at] = entry
        at += 1
    while at > lead:
        at -= 1
        head = undo_visits(head, trail[at])
    hunt[HUNT_WORK] += abs(at - hunt[SCOUT_LEAD])
    hunt[TRAIL_LENGTH] = max(hunt[TRAIL_LENGTH], at)
    keep_scout(head, at)
    return at == lead
