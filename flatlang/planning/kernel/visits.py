"""States, and the numbers that a search knows them by.

A *state* is a scene and a *stance*, which is the walker's heading and cell. Its *visit* is its place in the search's
tables. A scene holds the visit of its first stance. Other stances get theirs a page of neighbouring cells at a time,
so a state takes one word, and a walk stays within memory that is near at hand.
"""

from __future__ import annotations

from flatlang.base.subset import clear_items, prefetch, unsigned_shift, wrapping_multiply
from flatlang.kernel.population import cell_of, heading_of, touch
from flatlang.kernel.shared import *
from flatlang.kernel.stream import GOLDEN
from flatlang.planning.kernel.buffers import *
from flatlang.planning.kernel.scenery import (
    FACTS_START,
    FACTS_TOTAL,
    LOOKING_AHEAD,
    SCENE_WORDS,
    START_SHIFT,
    load_scene,
)
from flatlang.planning.kernel.trials import COST_WORD, POSE_BEING, POSE_CELL, SEARCH_WORDS, WALKER, row_start

# ---- Places in `trial`
VISIT_COUNT, PAGE_COUNT, LOADED_STATE = SEARCH_WORDS, SEARCH_WORDS + 1, SEARCH_WORDS + 2

STANCE_HEADING, STATE_SCENE = 33, 36
STANCE_BITS = (1 << STATE_SCENE) - 1
VISIT_BITS = (1 << START_SHIFT) - 1
PAGE_SHIFT = 4
# The entries of four neighbouring pages share a line of the processor's cache.
LINE_WORDS = 8


def state_in(scene: int) -> int:
    walker = trial[WALKER]
    return scene << STATE_SCENE | (heading_of(walker) << STANCE_HEADING | cell_of(walker) if walker != 0 else 0)


def enter_state(state: int, holding: int) -> None:
    walker = trial[WALKER]
    if state != trial[LOADED_STATE] and walker != 0:
        trial[LOADED_STATE] = state
        cell, heading = state & ((1 << STANCE_HEADING) - 1), state >> STANCE_HEADING & 7
        loaded[row_start(walker)] = loaded[row_start(walker)] & POSE_BEING | cell << POSE_CELL | heading << 1
        touch(walker)
    load_scene(state >> STATE_SCENE)
    if IS_MINIMIZING:
        agents[trial[COST_WORD]] = holding


def page_home(key: int) -> int:
    line = unsigned_shift(wrapping_multiply(key >> 2 ^ key >> 27, GOLDEN), 32)
    return (line * LINE_WORDS + 2 * (key & 3)) & (len(page_table) - 1)


def page_slot(key: int) -> int:
    """Where its entry is, or would go."""
    slot = page_home(key)
    while page_table[slot] != key and page_table[slot] != 0:
        slot += LINE_WORDS
        if slot >= len(page_table):
            slot = (slot + 2) % LINE_WORDS
    return slot


def list_pages(first: int) -> None:
    for page in range(first, trial[PAGE_COUNT]):
        prefetch(page_table, page_home(pages[2 * min(page + LOOKING_AHEAD, trial[PAGE_COUNT] - 1)]))
        slot = page_slot(pages[2 * page])
        page_table[slot] = pages[2 * page]
        page_table[slot + 1] = pages[2 * page + 1]


def new_visits(count: int) -> int:
    first = trial[VISIT_COUNT]
    trial[VISIT_COUNT] = first + count
    if len(ways_back) < first + count:
        enlarge("ways_back", first + count)
    if IS_MINIMIZING and len(holdings) < first + count:
        enlarge("holdings", first + count)
    return first


def new_page(key: int) -> int:
    page, size = trial[PAGE_COUNT], len(page_table)
    if len(pages) < 2 * page + 2:
        grow("pages", 2 * page + 2)
    pages[2 * page] = key
    pages[2 * page + 1] = new_visits(1 << PAGE_SHIFT)
    trial[PAGE_COUNT] = page + 1
    if 5 * page > size:
        enlarge("page_table", 2 * size)
        clear_items(page_table, 0, size)
    list_pages(0 if 5 * page > size else page)
    return pages[2 * page + 1]


def visit_of(state: int) -> int:
    row = (state >> STATE_SCENE) * SCENE_WORDS
    if scenes[row + FACTS_START] & VISIT_BITS == 0:
        scenes[row + FACTS_START] |= new_visits(1)
        scenes[row + FACTS_TOTAL] |= state & STANCE_BITS
    if (scenes[row + FACTS_TOTAL] ^ state) & STANCE_BITS == 0:
        return scenes[row + FACTS_START] & VISIT_BITS
    first = page_table[page_slot(state >> PAGE_SHIFT) + 1]
    return (first if first != 0 else new_page(state >> PAGE_SHIFT)) + (state & ((1 << PAGE_SHIFT) - 1))
