"""Trying things out in the live world: noticing what they changed, and taking it back.

`loaded` holds the number of records, the tick, and a *row* for each agent of the cast: its pose, then its fields.
Since then the journal has noted each change to a cell, and a chain each agent that may have changed.
"""

from __future__ import annotations

from flatlang.base.subset import wrapping_add, wrapping_subtract
from flatlang.kernel.changes import Fingerprint, extended, word_print
from flatlang.kernel.grid import directory_slot, place_of_cell, unwrite_chunk
from flatlang.kernel.population import enlist, is_alive, occupy, vacate
from flatlang.kernel.shared import *
from flatlang.planning.kernel.buffers import *

# ---- Places in `trial`
OLD_RECORDS, OLD_SERIALS, OLD_CHUNKS = 0, 1, 2  # as they were at the start
CAST_SIZE = 3
WALKER = 4  # the agent whose place and heading are kept apart from the scene, or 0
LOADED_SCENE, SCENE_COUNT, SCENE_FACT_COUNT, FACT_COUNT = 5, 6, 7, 8
SEEKER = 9  # the agent that the clauses speak for, which must stay alive; 0 if there are several
MOVER_COUNT, COMMAND_COUNT = 10, 11
COST_WORD = 12  # where in `agents` the field to minimize is; 0 if there is none
COST_START = 13
MOST_STATES, MOST_PRICE = 14, 15
STATE_COUNT, PRICE_SO_FAR = 16, 17
SEARCH_WORDS = 18  # from here on, the search has its own
TRIAL_WORDS = 32

# ---- Places in `loaded`
LOADED_RECORDS, LOADED_TICK, FIRST_ROW = 0, 1, 2

# ---- How the agents of a kind are told apart, in `castings`
LEFT_OUT, ALIKE, BY_ORDER, BY_RECORD = 0, 1, 2, 3
RANKED_TAGS = 1 << 40  # those of the spawned who go by order start here, past any record's

# ---- A pose: 1 if alive, then the heading, the kind and the cell
POSE_KIND, POSE_CELL = 4, 24
POSE_BEING = (1 << POSE_CELL) - 15  # the bits for life and kind


def row_words() -> int:
    return 1 + RECORD - FIELDS


def row_start(agent: int) -> int:
    return FIRST_ROW + agent * row_words()


def pose_of(agent: int) -> int:
    record = agent * RECORD
    place = agents[record + CELL] << POSE_CELL | agents[record + KIND] << POSE_KIND
    return place | agents[record + HEADING] << 1 | agents[record + ALIVE]


def pose_kind(pose: int) -> int:
    return (pose & ((1 << POSE_CELL) - 1)) >> POSE_KIND


def take_pose(agent: int, pose: int) -> None:
    """If this brings it to life or ends it, `relist` must follow."""
    record = agent * RECORD
    if agents[record + ALIVE] != 0:
        vacate(agent)
    x, y = place_of_cell(pose >> POSE_CELL)
    agents[record + KIND] = pose_kind(pose)
    agents[record + X] = x
    agents[record + Y] = y
    agents[record + HEADING] = pose >> 1 & 7
    agents[record + CELL] = pose >> POSE_CELL
    agents[record + ALIVE] = pose & 1
    if pose & 1 != 0:
        occupy(agent, pose >> POSE_CELL)


def relist() -> None:
    for kind in range(1, KINDS):
        if castings[kind] != LEFT_OUT:
            roster[kind * ROSTER_ROW + FIRST] = 0
            roster[kind * ROSTER_ROW + LAST] = 0
            roster[kind * ROSTER_ROW + COUNT] = 0
    for member in range(1, trial[CAST_SIZE] + roster[RECORDS] - trial[OLD_RECORDS]):
        agent = cast[member] if member < trial[CAST_SIZE] else trial[OLD_RECORDS] + member - trial[CAST_SIZE]
        if is_alive(agent):
            enlist(agent)
    roster[DYING] = 0


def touched_before(agent: int) -> int:
    """The next in the chain, or -1."""
    return (agents[agent * RECORD + FLAGS] >> TOUCHED_LINK) - 1


def take_touched() -> int:
    agent = registers[LAST_TOUCHED] - 1
    if agent >= 0:
        registers[LAST_TOUCHED] = touched_before(agent) + 1
        agents[agent * RECORD + FLAGS] &= (1 << TOUCHED_LINK) - 1 - TOUCHED
    return agent


def print_sum(a: Fingerprint, b: Fingerprint) -> Fingerprint:
    return (wrapping_add(a[0], b[0]), wrapping_add(a[1], b[1]))


def print_difference(a: Fingerprint, b: Fingerprint) -> Fingerprint:
    return (wrapping_subtract(a[0], b[0]), wrapping_subtract(a[1], b[1]))


def row_print(pose: int, fields: memoryview, start: int, tag: int) -> Fingerprint:
    """Those who are alike leave no trace once they are gone."""
    if tag <= 0 and pose & 1 == 0:
        return (0, 0)
    total = word_print(0, pose)
    for slot in range(RECORD - FIELDS):
        if fields[start + slot] != 0 and idle_words[pose_kind(pose) * row_words() + 1 + slot] == 0:
            total = print_sum(total, word_print(1 + slot, fields[start + slot]))
    return extended(total, tag)


def spawned_tag(agent: int, pose: int, rank: int) -> tuple[int, int]:
    """With the rank for the next one."""
    casting = castings[pose_kind(pose)]
    if casting == BY_ORDER and pose & 1 != 0:
        return (RANKED_TAGS + rank, rank + 1)
    return (agent + 1 if casting == BY_RECORD else 0, rank)


def spawned_change() -> Fingerprint:
    change, rank = (0, 0), 0
    for agent in range(trial[OLD_RECORDS], roster[RECORDS]):
        tag, rank = spawned_tag(agent, pose_of(agent), rank)
        change = print_sum(change, row_print(pose_of(agent), agents, agent * RECORD + FIELDS, tag))
    rank = 0
    for agent in range(trial[OLD_RECORDS], loaded[LOADED_RECORDS]):
        tag, rank = spawned_tag(agent, loaded[row_start(agent)], rank)
        change = print_difference(change, row_print(loaded[row_start(agent)], loaded, row_start(agent) + 1, tag))
    return change


def row_change(agent: int, old: int, new: int) -> Fingerprint:
    before = row_print(old, loaded, row_start(agent) + 1, cast_tags[agent])
    return print_difference(row_print(new, agents, agent * RECORD + FIELDS, cast_tags[agent]), before)


def may_have_changed() -> bool:
    changes = registers[LAST_TOUCHED] | registers[JOURNAL_LENGTH] | (registers[TICK] ^ loaded[LOADED_TICK])
    return changes | (roster[RECORDS] ^ loaded[LOADED_RECORDS]) != 0


def notice() -> Fingerprint:
    """How far the fingerprint has moved from the loaded scene's."""
    change = (registers[CELLS_PRINT_A], registers[CELLS_PRINT_B])
    agent, is_spawn_changed = registers[LAST_TOUCHED] - 1, roster[RECORDS] != loaded[LOADED_RECORDS]
    while agent >= 0:
        if agent >= trial[OLD_RECORDS]:
            is_spawn_changed = True
        else:
            row = row_start(agent)
            old, new = loaded[row], pose_of(agent)
            if agent == trial[WALKER]:
                old, new = old & POSE_BEING, new & POSE_BEING
            differences = old ^ new
            for slot in range(RECORD - FIELDS):
                differences |= loaded[row + 1 + slot] ^ agents[agent * RECORD + FIELDS + slot]
            if differences != 0:
                change = print_sum(change, row_change(agent, old, new))
        agent = touched_before(agent)
    if TICK_COUNTS:
        before = word_print(-1, loaded[LOADED_TICK])
        change = print_sum(change, print_difference(word_print(-1, registers[TICK]), before))
    return print_sum(change, spawned_change()) if is_spawn_changed else change


def flip_journal() -> None:
    for pair in range(registers[JOURNAL_LENGTH] >> 1):
        cell_words[journal[2 * pair]] ^= journal[2 * pair + 1]


def drop_records() -> None:
    for agent in range(loaded[LOADED_RECORDS], roster[RECORDS]):
        if is_alive(agent):
            vacate(agent)
    roster[RECORDS] = loaded[LOADED_RECORDS]
    roster[SERIALS] = trial[OLD_SERIALS] + roster[RECORDS] - trial[OLD_RECORDS]


def revert() -> None:
    """Makes the world the loaded scene again."""
    if registers[JOURNAL_LENGTH] != 0:
        flip_journal()
        registers[JOURNAL_LENGTH] = 0
        registers[CELLS_PRINT_A] = 0
        registers[CELLS_PRINT_B] = 0
    registers[TICK] = loaded[LOADED_TICK]
    recast = roster[RECORDS] ^ loaded[LOADED_RECORDS]
    while (agent := take_touched()) >= 0:
        if agent < loaded[LOADED_RECORDS]:
            row = row_start(agent)
            if (moved := loaded[row] ^ pose_of(agent)) != 0:
                recast |= moved & POSE_BEING
                take_pose(agent, loaded[row])
            for slot in range(RECORD - FIELDS):
                agents[agent * RECORD + FIELDS + slot] = loaded[row + 1 + slot]
    if recast != 0:
        drop_records()
        relist()


def load_start() -> None:
    loaded[LOADED_RECORDS] = roster[RECORDS]
    loaded[LOADED_TICK] = registers[TICK]
    for member in range(trial[CAST_SIZE]):
        agent = cast[member]
        loaded[row_start(agent)] = pose_of(agent)
        for slot in range(RECORD - FIELDS):
            loaded[row_start(agent) + 1 + slot] = agents[agent * RECORD + FIELDS + slot]


def drop_new_chunks() -> None:
    """They are blank again. Taken out last first, they leave the directory as it would be without them."""
    for chunk in range(registers[CHUNKS] - 1, trial[OLD_CHUNKS] - 1, -1):
        directory[directory_slot(chunk_places[2 * chunk], chunk_places[2 * chunk + 1])] = 0
        unwrite_chunk(chunk)
    registers[CHUNKS] = trial[OLD_CHUNKS]
    registers[RECENT_CHUNK] = 0
