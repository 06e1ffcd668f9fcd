"""The constants and buffers that a world has only while the planner is at work."""

from __future__ import annotations

from collections.abc import Callable

# ---- Built into machine code. That is kept by goal, so these must be the same whenever one `plan` in a script runs.
SEARCH_MANNER: int
IS_MINIMIZING: bool
COST_IS_REAL: bool
COST_IS_STATE: bool  # whether code goes by the field to minimize, so that states differ by it
TICK_COUNTS: bool  # whether they differ by the tick
TICK_IS_LENGTH: bool  # whether they do not, yet the goal has a deadline, so the tick is reckoned from the way
HAS_IDLE_BITS: bool
CLAUSES_ACT: bool  # whether testing one may change the world
LOOKS_OUT: bool  # whether there is anything to avoid or to estimate
OUTLOOK_BY_SCENE: bool  # whether those cannot tell where the walker is, so that one test serves a whole scene
GOAL_BY_SCENE: bool
REOPENS: bool  # whether a better way to a state matters even after it has been opened

# ---- Buffers
trial: memoryview
cast: memoryview  # the world's own record, then the agents that may change, in spawn order
cast_tags: memoryview  # for each old record: its number plus one, or 0 or less to share with those that are alike
castings: memoryview
idle_words: memoryview  # for each kind, 1 for each word of a row that has no say in a plan
idle_bits: memoryview  # the same for the bits of cells, over as many words as it takes for the layout to repeat
loaded: memoryview  # the rows of the loaded scene

scenes: memoryview
scene_table: memoryview  # a hash table of scenes, each under a few bits of its fingerprint
scene_facts: memoryview
facts: memoryview  # a place, and the bits there that differ from the start
recent_facts: memoryview  # by a hash, so that most facts are kept once
place_marks: memoryview  # all zero between uses
marked_places: memoryview

movers: memoryview
plan_keys: memoryview  # the code of each command's text
pages: memoryview  # for each, its key and its first visit
page_table: memoryview  # the same as a hash table
ways_back: memoryview  # for each visit, how it was reached
holdings: memoryview  # for each visit, what the field to minimize holds
outlooks: memoryview
ties: memoryview
bundles: memoryview
open_bundles: memoryview  # by a hash of its priority, one that may have room

tallies: memoryview
beliefs: memoryview
believed: memoryview  # pairs of a scene and its lead
choices: memoryview
outcomes: memoryview

enlarge: Callable[[str, int], None]  # `grow`, for a buffer that is used all over
