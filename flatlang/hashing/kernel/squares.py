"""Keeps each square once. The host sees to it that there is room."""

from __future__ import annotations

from flatlang.base.subset import prefetch, unsigned_shift, wrapping_add, wrapping_multiply, wrapping_shift
from flatlang.hashing.kernel.buffers import *
from flatlang.kernel.stream import GOLDEN, MIX_FIRST

# It is set in the hash of a leaf and in no other, so that the two are never compared.
LEAF_BIT = 1 << 31


def side_by_side(west: int, east: int) -> int:
    return west | wrapping_shift(east, 32)


def inner_pair(west: int, east: int) -> int:
    """Of two pairs of squares in a row."""
    return side_by_side(unsigned_shift(west, 32), east)


def square_hash(south: int, north: int) -> int:
    mixed = wrapping_add(wrapping_multiply(south, GOLDEN), wrapping_multiply(north, MIX_FIRST))
    return unsigned_shift(wrapping_multiply(mixed ^ unsigned_shift(mixed, 32), GOLDEN), 33)


def expect_square(south: int, north: int) -> None:
    prefetch(square_slots, square_hash(south, north) & (len(square_slots) - 1))


def keep_square(slot: int, hashed: int, words: int) -> int:
    square = hashing[WORDS_USED]
    square_slots[slot] = side_by_side(square, hashed)
    hashing[WORDS_USED] = square + words
    hashing[SQUARES_KEPT] += 1
    return square


def square_of(south: int, north: int) -> int:
    if south | north == 0:
        return 0
    hashed, mask = square_hash(south, north), len(square_slots) - 1
    slot = hashed & mask
    while (entry := square_slots[slot]) != 0:
        square = entry & LOW_HALF
        if unsigned_shift(entry, 32) == hashed and squares[square] == south and squares[square + 1] == north:
            return square
        slot = (slot + 1) & mask
    square = keep_square(slot, hashed, SQUARE_WORDS)
    squares[square], squares[square + 1], squares[square + 2] = south, north, 0
    return square


def is_same_leaf(first: int, second: int) -> bool:
    differing = 0
    for word in range(LEAF_WORDS):
        differing |= squares[first + word] ^ squares[second + word]
    return differing == 0


def drafted_leaf() -> int:
    """The leaf that has been written just past the words in use."""
    draft, mixed = hashing[WORDS_USED], 0
    if is_same_leaf(draft, 0):
        return 0
    for word in range(LEAF_WORDS):
        mixed = wrapping_multiply(mixed ^ unsigned_shift(mixed, 32) ^ squares[draft + word], GOLDEN)
    hashed, mask = square_hash(mixed, 0) | LEAF_BIT, len(square_slots) - 1
    slot = hashed & mask
    while (entry := square_slots[slot]) != 0:
        if unsigned_shift(entry, 32) == hashed and is_same_leaf(draft, entry & LOW_HALF):
            return entry & LOW_HALF
        slot = (slot + 1) & mask
    return keep_square(slot, hashed, LEAF_WORDS)


def take_arrivals(count: int, are_leaves: bool) -> None:
    for rank in range(count):
        if are_leaves:
            for word in range(LEAF_WORDS):
                squares[hashing[WORDS_USED] + word] = arrivals[rank * LEAF_WORDS + word]
            arrivals[rank] = drafted_leaf()
        else:
            arrivals[rank] = square_of(arrivals[2 * rank], arrivals[2 * rank + 1])


def move_square_slots() -> None:
    mask = len(square_slots) - 1
    for old in range(len(old_square_slots)):
        if (entry := old_square_slots[old]) != 0:
            slot = unsigned_shift(entry, 32) & mask
            while square_slots[slot] != 0:
                slot = (slot + 1) & mask
            square_slots[slot] = entry
