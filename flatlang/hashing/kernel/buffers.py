"""The names that a world gains with hashing.

A square is known by the number of its first word in `squares`, and a blank one of any size by 0. A leaf holds its
cells, bottom row first. Any other square has a word for its two southern quarters and one for its northern, each with
the western in the low half, and then its future, with one more than its stride in the high half. A stride of n is
2 to the power n ticks.
"""

from __future__ import annotations

from collections.abc import Callable

SQUARE_WORDS = 3
LOW_HALF = 2**32 - 1

# ---- Places in `hashing`
WORDS_USED, SQUARES_KEPT = 0, 1
PAUSE_AT = 2  # a leap is broken off once so many words are used
FAR_COLUMN = 3  # of a chunk that has no other near it
FIRST_BEAT = 4  # the rank of the beat that every future starts with
HASHING_REGISTERS = 5

# A leaf of bits is 16 rows of 16, so four of them tell of the next 8 ticks.
BIT_SIDE, BIT_STRIDE = 16, 3

BIT_LEAVES: bool
LEAF_SIDE: int
LEAF_WORDS: int
LEAF_STRIDE: int  # the longest that four leaves tell of

hashing: memoryview
squares: memoryview
square_rows: memoryview  # the same, by 16 bits
square_bytes: memoryview
square_slots: memoryview  # a hash table: each has the high half of a square's hash, and its number
old_square_slots: memoryview
arrivals: memoryview  # the words of squares that the host brings, and then their numbers
bit_rows: memoryview  # four leaves, 32 bits to a row

# From the rule: what the middle one of three `bit_rows` becomes, from this one up, moved one cell to the west.
# It takes the rank of the beat too.
next_bit_row: Callable[[int, int], int]
