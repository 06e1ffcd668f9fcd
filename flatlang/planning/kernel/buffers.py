"""The buffers that a world has only while the planner is at work."""

from __future__ import annotations

trial: memoryview
cast: memoryview  # the agent that each member is
cast_tags: memoryview  # for each old member, 0 if any other of its kind could stand in for it
castings: memoryview
idle_words: memoryview  # for each kind, 1 for each word of a member that has no say in a plan
loaded: memoryview  # the number of members and their rows, as last noticed
stored: memoryview
cell_marks: memoryview  # all zero between uses
visits: memoryview
visit_table: memoryview  # a hash table: the high half of a fingerprint's first word, and a visit's number plus one
plan_keys: memoryview  # the code of each command's text
tallies: memoryview
beliefs: memoryview
believed: memoryview  # pairs of a visit and its lead
choices: memoryview
outcomes: memoryview
