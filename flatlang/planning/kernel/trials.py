"""Trying things out in the live world: noticing what they changed, storing that as a state, and going back to one.

The *cast* is the world's own record, the agents that may change, in spawn order, and then those spawned on trial.
Each member is a row: its pose, then its fields. A stored state is the number of members, their rows, the number of
cell words that differ from the start, and for each of those its place and the bits that differ.
"""

from __future__ import annotations

from flatlang.base.subset import copy_items, wrapping_add, wrapping_multiply, wrapping_subtract
from flatlang.kernel.changes import Fingerprint, extended
from flatlang.kernel.grid import directory_slot, place_of_cell, unwrite_chunk
from flatlang.kernel.population import enlist, occupy, vacate
from flatlang.kernel.shared import *
from flatlang.kernel.stream import GOLDEN, MIX_FIRST
from flatlang.planning.kernel.buffers import *

# ---- Places in `trial`
OLD_MEMBERS, OLD_RECORDS, OLD_SERIALS, OLD_CHUNKS = 0, 1, 2, 3  # as they were at the start
LOADED_STATE = 4  # the stored state whose cells the world has, but for the journal
STORED_WORDS = 5
SEEKER = 6  # the planning agent's place in the cast
COMMAND_COUNT = 7
COST_WORD = 8  # where in `agents` the field to minimize is; 0 if there is none
COST_START = 9
GOAL_ACTS = 10  # whether testing the goal may change the world
STATE_COUNT = 11
PROPOSED_COUNT = 12
MOST_STATES = 13
COST_IS_STATE = 14  # whether code goes by the field to minimize, so that states differ by it
TRIAL_WORDS = 16

# ---- How the agents of a kind are told apart, in `castings`
LEFT_OUT, ALIKE, BY_ORDER, BY_RECORD = 0, 1, 2, 3

# ---- A pose: 1 if alive, then the heading, the kind and the cell
POSE_KIND, POSE_CELL = 4, 24


def member_words() -> int:
    return 1 + RECORD - FIELDS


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
    for member in range(1, loaded[0]):
        if agents[cast[member] * RECORD + ALIVE] != 0:
            enlist(cast[member])
    roster[DYING] = 0


def row_print(member: int, tag: int) -> Fingerprint:
    at = 1 + member * member_words()
    if tag == 0 and loaded[at] & 1 == 0:
        return (0, 0)
    fingerprint = extended((wrapping_multiply(tag + 1, MIX_FIRST), wrapping_multiply(tag + 1, GOLDEN)), loaded[at])
    for word in range(1, member_words()):
        if idle_words[pose_kind(loaded[at]) * member_words() + word] == 0:
            fingerprint = extended(fingerprint, loaded[at + word])
    return fingerprint


def print_sum(a: Fingerprint, b: Fingerprint) -> Fingerprint:
    return (wrapping_add(a[0], b[0]), wrapping_add(a[1], b[1]))


def print_difference(a: Fingerprint, b: Fingerprint) -> Fingerprint:
    return (wrapping_subtract(a[0], b[0]), wrapping_subtract(a[1], b[1]))


def spawned_print() -> Fingerprint:
    """Those who came and went leave no trace, unless a field may still hold them."""
    total, rank = (0, 0), 0
    for member in range(trial[OLD_MEMBERS], loaded[0]):
        pose = loaded[1 + member * member_words()]
        casting, tag = castings[pose_kind(pose)], 0
        if casting == BY_RECORD:
            tag = member + 1
        elif casting == BY_ORDER and pose & 1 != 0:
            rank += 1
            tag = trial[OLD_MEMBERS] + rank
        total = print_sum(total, row_print(member, tag))
    return total


def copy_row(member: int) -> None:
    agent, at = cast[member], 1 + member * member_words()
    loaded[at] = pose_of(agent)
    for slot in range(RECORD - FIELDS):
        loaded[at + 1 + slot] = agents[agent * RECORD + FIELDS + slot]


def notice_spawned() -> Fingerprint:
    before, old = spawned_print(), trial[OLD_MEMBERS]
    members = old + roster[RECORDS] - trial[OLD_RECORDS]
    if len(cast) < members or len(loaded) < 1 + members * member_words():
        grow("cast", members)
        grow("loaded", 1 + members * member_words())
    loaded[0] = members
    for member in range(old, members):
        cast[member] = trial[OLD_RECORDS] + member - old
        copy_row(member)
    return print_difference(spawned_print(), before)


def notice() -> Fingerprint:
    """Brings `loaded` up to date, and gives how far the fingerprint has moved since `load_state`."""
    change = (registers[CELLS_PRINT_A], registers[CELLS_PRINT_B])
    for member in range(trial[OLD_MEMBERS]):
        agent, at = cast[member], 1 + member * member_words()
        differences = loaded[at] ^ pose_of(agent)
        for slot in range(RECORD - FIELDS):
            differences |= loaded[at + 1 + slot] ^ agents[agent * RECORD + FIELDS + slot]
        if differences != 0:
            change = print_difference(change, row_print(member, cast_tags[member]))
            copy_row(member)
            change = print_sum(change, row_print(member, cast_tags[member]))
    return change if roster[RECORDS] == trial[OLD_RECORDS] else print_sum(change, notice_spawned())


def cell_part(state: int) -> int:
    return state + 1 + stored[state] * member_words()


def state_size(state: int) -> int:
    return cell_part(state) + 1 + 2 * stored[cell_part(state)] - state


def flip_words(target: memoryview, pairs: memoryview, start: int, count: int) -> None:
    for pair in range(count):
        target[pairs[start + 2 * pair]] ^= pairs[start + 2 * pair + 1]


def store_marks(end: int, pairs: memoryview, start: int, count: int) -> int:
    for pair in range(count):
        word = pairs[start + 2 * pair]
        if cell_marks[word] != 0:
            stored[end] = word
            stored[end + 1] = cell_marks[word]
            cell_marks[word] = 0
            end += 2
    return end


def store_state() -> int:
    """The world as last noticed. A state is known by where it starts in `stored`."""
    state, size = trial[STORED_WORDS], 1 + loaded[0] * member_words()
    old = cell_part(trial[LOADED_STATE])
    earlier, later, end = stored[old], registers[JOURNAL_LENGTH] // 2, state + size + 1
    if len(stored) < end + 2 * (earlier + later):
        grow("stored", end + 2 * (earlier + later))
    copy_items(stored, state, loaded, 0, size)
    if earlier + later > 0:
        if len(cell_marks) < len(cell_words):
            grow("cell_marks", len(cell_words))
        flip_words(cell_marks, stored, old + 1, earlier)
        flip_words(cell_marks, journal, 0, later)
        end = store_marks(store_marks(end, stored, old + 1, earlier), journal, 0, later)
    stored[state + size] = (end - state - size - 1) // 2
    trial[STORED_WORDS] = end
    return state


def resize_cast(members: int) -> None:
    """Members that it adds are not alive yet."""
    old = trial[OLD_MEMBERS]
    for member in range(members, loaded[0]):
        if agents[cast[member] * RECORD + ALIVE] != 0:
            vacate(cast[member])
    for member in range(loaded[0], members):
        agents[cast[member] * RECORD + ALIVE] = 0
        agents[cast[member] * RECORD + FLAGS] = 0
        agents[cast[member] * RECORD + SERIAL] = trial[OLD_SERIALS] + member - old
        copy_row(member)
    loaded[0] = members
    roster[RECORDS] = trial[OLD_RECORDS] + members - old
    roster[SERIALS] = trial[OLD_SERIALS] + members - old


def load_state(state: int) -> None:
    """Makes the world this state. Whatever has changed must have been noticed."""
    flip_words(cell_words, journal, 0, registers[JOURNAL_LENGTH] // 2)
    registers[JOURNAL_LENGTH] = 0
    registers[CELLS_PRINT_A] = 0
    registers[CELLS_PRINT_B] = 0
    if state != trial[LOADED_STATE]:
        old, new = cell_part(trial[LOADED_STATE]), cell_part(state)
        flip_words(cell_words, stored, old + 1, stored[old])
        flip_words(cell_words, stored, new + 1, stored[new])
        trial[LOADED_STATE] = state
    is_recast = stored[state] != loaded[0]
    if is_recast:
        resize_cast(stored[state])
    for member in range(stored[state]):
        at = 1 + member * member_words()
        pose = stored[state + at]
        if pose != loaded[at]:
            is_recast = is_recast or (pose ^ loaded[at]) & ((1 << POSE_CELL) - 15) != 0
            take_pose(cast[member], pose)
            loaded[at] = pose
        for slot in range(RECORD - FIELDS):
            loaded[at + 1 + slot] = stored[state + at + 1 + slot]
            agents[cast[member] * RECORD + FIELDS + slot] = stored[state + at + 1 + slot]
    if is_recast:
        relist()


def store_start() -> None:
    """As state 0."""
    loaded[0] = trial[OLD_MEMBERS]
    for member in range(loaded[0]):
        copy_row(member)
    stored[0] = 0
    stored[1] = 0
    store_state()


def drop_new_chunks() -> None:
    """They are blank again. Taken out last first, they leave the directory as it would be without them."""
    for chunk in range(registers[CHUNKS] - 1, trial[OLD_CHUNKS] - 1, -1):
        directory[directory_slot(chunk_places[2 * chunk], chunk_places[2 * chunk + 1])] = 0
        unwrite_chunk(chunk)
    registers[CHUNKS] = trial[OLD_CHUNKS]
    registers[RECENT_CHUNK] = 0
