"""Telling states apart by 128-bit fingerprints, for `stable`, `repeats` and the planner.

The cells' part is a sum that each write adjusts, so a tick costs what it changes and not the size of the world.
"""

from __future__ import annotations

from flatlang.base.subset import clear_items, wrapping_add, wrapping_multiply, wrapping_subtract
from flatlang.kernel.grid import word_total
from flatlang.kernel.ordering import is_in_stage, line_up
from flatlang.kernel.population import kind_of
from flatlang.kernel.shared import *
from flatlang.kernel.stream import GOLDEN, MIX_FIRST, MIX_SECOND, mix

Fingerprint = tuple[int, int]


def extended(fingerprint: Fingerprint, value: int) -> Fingerprint:
    a, b = fingerprint
    return (mix(wrapping_add(a ^ value, GOLDEN)), mix(wrapping_add(b, wrapping_multiply(value, MIX_SECOND)) ^ a))


def word_print(word: int, value: int) -> Fingerprint:
    return extended((mix(word + 1), wrapping_multiply(word + 1, MIX_FIRST)), value)


def note_change(word: int, old: int, new: int) -> None:
    if old == new:
        return
    before, after = word_print(word, old), word_print(word, new)
    registers[CELLS_PRINT_A] = wrapping_add(registers[CELLS_PRINT_A], wrapping_subtract(after[0], before[0]))
    registers[CELLS_PRINT_B] = wrapping_add(registers[CELLS_PRINT_B], wrapping_subtract(after[1], before[1]))
    if registers[WATCHING] & (FOR_JOURNAL | FOR_SUPPOSE) != 0:
        end = registers[JOURNAL_LENGTH]
        journal[end] = word
        journal[end + 1] = old ^ new
        registers[JOURNAL_LENGTH] = end + 2
        # Afterwards, so that the write can be undone even if there is no more memory.
        if len(journal) < end + 4:
            grow("journal", end + 4)
        # By now a copy of the cells is cheaper.
        if registers[WATCHING] & FOR_SUPPOSE != 0 and end > len(cell_words) >> 6:
            stop_noting()


def plus_record(total: Fingerprint, agent: int, rank: int) -> Fingerprint:
    """A sum, so that only `rank` says which agent is which."""
    record = agent * RECORD
    own = (mix((kind_of(agent) << 40) + rank * 8 + agents[record + HEADING]), rank)
    own = extended(extended(own, agents[record + X]), agents[record + Y])
    if NUMBERED:
        own = extended(own, agents[record + SERIAL] if agent != 0 else roster[SERIALS])
    for word in range(FIELDS, RECORD):
        own = extended(own, agents[record + word])
    return (wrapping_add(total[0], own[0]), wrapping_add(total[1], own[1]))


def state_print() -> Fingerprint:
    total = (registers[CELLS_PRINT_A], registers[CELLS_PRINT_B])
    if RECORD > FIELDS or NUMBERED:
        total = plus_record(total, 0, 0)
    for kind in range(1, KINDS):
        if kind == LONE_KIND or not ACTIVE[kind]:
            agent, rank = roster[kind * ROSTER_ROW + FIRST], 0
            while agent != 0:
                total = plus_record(total, agent, rank)
                agent, rank = agents[agent * RECORD + NEXT], rank + ACTIVE[kind]
    if LONE_KIND == 0:
        end = line_up(0, 0)
        for stage in range(STAGE_COUNT):
            rank = 0
            for at in range(end):
                if is_in_stage(queue[at], stage):
                    total = plus_record(total, queue[at], 0 if ORDERS[kind_of(queue[at])] == READING_ORDER else rank)
                    rank += 1
    return total


def marked_print() -> Fingerprint:
    """What the cells have added to the sum since they were all blank."""
    a = b = 0
    for word in range(word_total()):
        if cell_words[word] != 0:
            before, after = word_print(word, 0), word_print(word, cell_words[word])
            a = wrapping_add(a, wrapping_subtract(after[0], before[0]))
            b = wrapping_add(b, wrapping_subtract(after[1], before[1]))
    return (a, b)


def blank_print() -> Fingerprint:
    a, b = marked_print()
    return (wrapping_subtract(registers[CELLS_PRINT_A], a), wrapping_subtract(registers[CELLS_PRINT_B], b))


def whole_print(blank: Fingerprint) -> Fingerprint:
    """After writes that were not noted."""
    a, b = marked_print()
    registers[CELLS_PRINT_A] = wrapping_add(blank[0], a)
    registers[CELLS_PRINT_B] = wrapping_add(blank[1], b)
    return state_print()


def seen_slot(fingerprint: Fingerprint) -> int:
    """Entries up to HISTORY_BASE are from earlier runs and count as empty, so no run has to clear the table."""
    mask = len(seen) - 1
    slot = fingerprint[0] & mask
    while (entry := seen[slot] - registers[HISTORY_BASE]) > 0:
        if (history[2 * entry - 2], history[2 * entry - 1]) == fingerprint:
            break
        slot = (slot + 1) & mask
    return slot


def note_repeat(period: int, watching: int) -> None:
    registers[STABLE] = int(period == 1)
    if watching & FOR_REPEATS != 0:
        registers[REPEATS] = 1
        if watching & FOR_CYCLE == 0 or (steppers := line_up(0, 0)) == 1 or (steppers == 0 and UPDATES_CELLS):
            registers[HIGHWAY] = int(watching & FOR_CYCLE != 0)
            registers[PERIOD] = period
            registers[ONSET] = registers[TICK] - period


def remember(fingerprint: Fingerprint) -> None:
    length = registers[HISTORY_LENGTH]
    if len(history) < 2 * length + 2:
        grow("history", 2 * length + 2)
    history[2 * length] = fingerprint[0]
    history[2 * length + 1] = fingerprint[1]
    registers[HISTORY_LENGTH] = length + 1
    first = length
    if len(seen) < 2 * length + 2:
        grow("seen", 2 * len(seen))
        clear_items(seen, 0, len(seen))
        first = 0
    for entry in range(first, length + 1):
        slot = seen_slot((history[2 * entry], history[2 * entry + 1]))
        if entry == length and seen[slot] > registers[HISTORY_BASE] and registers[WATCHING] != 0:
            note_repeat(length + 1 - (seen[slot] - registers[HISTORY_BASE]), registers[WATCHING])
        seen[slot] = registers[HISTORY_BASE] + entry + 1


def start_comparing() -> None:
    registers[HISTORY_BASE] += registers[HISTORY_LENGTH]
    registers[HISTORY_LENGTH] = 0
    remember(state_print())


def compare_state() -> None:
    fingerprint = state_print()
    if registers[WATCHING] & FOR_SAMPLES != 0:
        registers[REPEATS] = max(seen[seen_slot(fingerprint)] - registers[HISTORY_BASE], 0)
        return
    last = 2 * registers[HISTORY_LENGTH] - 2
    registers[STABLE] = int((history[last], history[last + 1]) == fingerprint)
    if registers[WATCHING] & FOR_REPEATS != 0 and registers[REPEATS] == 0:
        remember(fingerprint)
    else:
        history[last] = fingerprint[0]
        history[last + 1] = fingerprint[1]
