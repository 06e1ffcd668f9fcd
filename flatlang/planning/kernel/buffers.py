"""The buffers that a world has only while the planner is at work."""

from __future__ import annotations

from collections.abc import Callable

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
