"""Scenes: the ways that trials have left the world, each kept once. Scene 0 is the start.

A scene is stored as the numbers of its *facts*. A fact says that one word differs from the start by certain bits. Its
place is twice the word's number in the cells, or one more than twice its number in `loaded`.
"""

from __future__ import annotations

from flatlang.base.subset import clear_items, prefetch, unsigned_shift, wrapping_add, wrapping_multiply
from flatlang.kernel.changes import Fingerprint
from flatlang.kernel.population import touch
from flatlang.kernel.shared import *
from flatlang.kernel.stream import GOLDEN, mix
from flatlang.planning.kernel.buffers import *
from flatlang.planning.kernel.trials import (
    FACT_COUNT,
    FIRST_ROW,
    LOADED_RECORDS,
    LOADED_SCENE,
    LOADED_TICK,
    OLD_RECORDS,
    OLD_SERIALS,
    SCENE_COUNT,
    SCENE_FACT_COUNT,
    WALKER,
    pose_of,
    print_sum,
    revert,
    row_start,
    row_words,
    touched_before,
)

# ---- A scene: its fingerprint, then where its facts start and how many there are. The search has the other bits.
FACTS_START, FACTS_TOTAL, SCENE_WORDS = 2, 3, 4
START_SHIFT, TOTAL_SHIFT = 31, 38
# An entry of `scene_table` has this many bits for the scene's number.
SCENE_BITS = 26
# Growing a table mostly waits for memory, so it asks for the entry that it will need this many turns on.
LOOKING_AHEAD = 16


def scene_print(scene: int) -> Fingerprint:
    return (scenes[scene * SCENE_WORDS], scenes[scene * SCENE_WORDS + 1])


def facts_of(scene: int) -> tuple[int, int]:
    """Their stretch of `scene_facts`."""
    start = scenes[scene * SCENE_WORDS + FACTS_START] >> START_SHIFT
    return (start, start + (scenes[scene * SCENE_WORDS + FACTS_TOTAL] >> TOTAL_SHIFT))


def flip_facts(scene: int) -> None:
    start, end = facts_of(scene)
    for at in range(start, end):
        place, bits = facts[2 * scene_facts[at]], facts[2 * scene_facts[at] + 1]
        if place & 1 == 0:
            cell_words[place >> 1] ^= bits
        else:
            loaded[place >> 1] ^= bits
            if place >> 1 >= FIRST_ROW:
                touch_row(((place >> 1) - FIRST_ROW) // row_words())


def touch_row(agent: int) -> None:
    if agent < roster[RECORDS]:
        touch(agent)


def load_scene(scene: int) -> None:
    if scene != trial[LOADED_SCENE]:
        flip_facts(trial[LOADED_SCENE])
        flip_facts(scene)
        trial[LOADED_SCENE] = scene
        for agent in range(roster[RECORDS], loaded[LOADED_RECORDS]):
            agents[agent * RECORD + ALIVE] = 0
            agents[agent * RECORD + FLAGS] = 0
            agents[agent * RECORD + SERIAL] = trial[OLD_SERIALS] + agent - trial[OLD_RECORDS]
            touch(agent)
    revert()


def fact_of(place: int, bits: int) -> int:
    slot = mix(wrapping_add(bits, wrapping_multiply(place, GOLDEN))) & (len(recent_facts) - 1)
    fact = recent_facts[slot]
    if facts[2 * fact] != place or facts[2 * fact + 1] != bits:
        fact = trial[FACT_COUNT]
        trial[FACT_COUNT] = fact + 1
        facts[2 * fact] = place
        facts[2 * fact + 1] = bits
        recent_facts[slot] = fact
    return fact


def mark_place(count: int, place: int, bits: int) -> int:
    """Gives the new length of `marked_places`."""
    if bits == 0:
        return count
    if len(marked_places) <= count:
        grow("marked_places", count + 1)
    place_marks[place] ^= bits
    marked_places[count] = place
    return count + 1


def mark_row(count: int, agent: int) -> int:
    """Counters that nothing reads are left out, but a spawned agent's fields have no other value to fall back on."""
    row, idle = row_start(agent), agents[agent * RECORD + KIND] * row_words() + 1
    if agent != trial[WALKER]:
        count = mark_place(count, 2 * row + 1, loaded[row] ^ pose_of(agent))
    for slot in range(RECORD - FIELDS):
        if idle_words[idle + slot] == 0 or agent >= trial[OLD_RECORDS]:
            bits = loaded[row + 1 + slot] ^ agents[agent * RECORD + FIELDS + slot]
            count = mark_place(count, 2 * (row + 1 + slot) + 1, bits)
    return count


def mark_changes() -> int:
    if len(loaded) < row_start(roster[RECORDS]):
        grow("loaded", row_start(roster[RECORDS]))
    if len(place_marks) < 2 * max(len(cell_words), len(loaded)):
        grow("place_marks", 2 * max(len(cell_words), len(loaded)))
    count = mark_place(0, 2 * LOADED_RECORDS + 1, loaded[LOADED_RECORDS] ^ roster[RECORDS])
    count = mark_place(count, 2 * LOADED_TICK + 1, (loaded[LOADED_TICK] ^ registers[TICK]) * int(TICK_COUNTS))
    for pair in range(registers[JOURNAL_LENGTH] >> 1):
        count = mark_place(count, 2 * journal[2 * pair], journal[2 * pair + 1])
    for agent in range(loaded[LOADED_RECORDS], roster[RECORDS]):
        touch(agent)
    agent = registers[LAST_TOUCHED] - 1
    while agent >= 0:
        count = mark_row(count, agent)
        agent = touched_before(agent)
    return count


def store_scene(fingerprint: Fingerprint) -> int:
    """The world as it is: the loaded scene's facts that still hold, and new ones for what has changed."""
    changes, scene, first = mark_changes(), trial[SCENE_COUNT], trial[SCENE_FACT_COUNT]
    start, end = facts_of(trial[LOADED_SCENE])
    if len(scene_facts) < first + end - start + changes:
        enlarge("scene_facts", first + end - start + changes)
    if len(facts) < 2 * (trial[FACT_COUNT] + changes):
        grow("facts", 2 * (trial[FACT_COUNT] + changes))
    if len(scenes) < (scene + 1) * SCENE_WORDS:
        enlarge("scenes", (scene + 1) * SCENE_WORDS)
    last = first
    for at in range(start, end):
        fact = scene_facts[at]
        place = facts[2 * fact]
        if place_marks[place] == 0:
            scene_facts[last] = fact
            last += 1
        else:
            place_marks[place] ^= facts[2 * fact + 1]
    for at in range(changes):
        place = marked_places[at]
        if place_marks[place] != 0:
            scene_facts[last] = fact_of(place, place_marks[place])
            place_marks[place] = 0
            last += 1
    scenes[scene * SCENE_WORDS] = fingerprint[0]
    scenes[scene * SCENE_WORDS + 1] = fingerprint[1]
    scenes[scene * SCENE_WORDS + FACTS_START] = first << START_SHIFT
    scenes[scene * SCENE_WORDS + FACTS_TOTAL] = last - first << TOTAL_SHIFT
    trial[SCENE_COUNT] = scene + 1
    trial[SCENE_FACT_COUNT] = last
    return scene


def scene_home(bits: int) -> int:
    return bits & (len(scene_table) - 1)


def scene_entry(bits: int, scene: int) -> int:
    return unsigned_shift(bits, 32 + SCENE_BITS) << SCENE_BITS | scene


def widen_scene_table() -> None:
    size = len(scene_table)
    enlarge("scene_table", 2 * size)
    clear_items(scene_table, 0, size)
    for scene in range(1, trial[SCENE_COUNT]):
        prefetch(scene_table, scene_home(scenes[min(scene + LOOKING_AHEAD, trial[SCENE_COUNT] - 1) * SCENE_WORDS]))
        slot = scene_home(scenes[scene * SCENE_WORDS])
        while scene_table[slot] != 0:
            slot = scene_home(slot + 1)
        scene_table[slot] = scene_entry(scenes[scene * SCENE_WORDS], scene)


def scene_after(change: Fingerprint) -> int:
    """The one that the world is in, given what `notice` gave."""
    fingerprint = print_sum(scene_print(trial[LOADED_SCENE]), change)
    slot, blank = scene_home(fingerprint[0]), scene_entry(fingerprint[0], 0)
    while (entry := scene_table[slot]) != 0:
        if (entry ^ blank) >> SCENE_BITS == 0 and scene_print(entry ^ blank) == fingerprint:
            return entry ^ blank
        slot = scene_home(slot + 1)
    scene = store_scene(fingerprint)
    scene_table[slot] = blank | scene
    if 2 * scene > len(scene_table):
        widen_scene_table()
    return scene
