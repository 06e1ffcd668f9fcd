"""Gosper's recursion. A square's future is its middle half, as many ticks on as its size or else the stride allows.

A square of height 1 is four leaves. A leap that is broken off loses little, since the futures found so far are kept.
"""

from __future__ import annotations

from flatlang.base.subset import Unwind, unsigned_shift
from flatlang.hashing.kernel.buffers import *
from flatlang.hashing.kernel.leaves import middle_leaf
from flatlang.hashing.kernel.squares import expect_square, inner_pair, side_by_side, square_of


def future_of(square: int, height: int, stride: int) -> int:
    known = squares[square + 2]
    if known >> 32 == stride + 1 or square == 0:
        return known & LOW_HALF
    return find_future(square, height, stride)


def middle_square(south: int, north: int, height: int) -> int:
    """Of the square that these would make, as it is now."""
    if height == 1:
        return middle_leaf(south, north, 0)
    lower = inner_pair(squares[(south & LOW_HALF) + 1], squares[unsigned_shift(south, 32) + 1])
    return square_of(lower, inner_pair(squares[north & LOW_HALF], squares[unsigned_shift(north, 32)]))


def find_future(square: int, height: int, stride: int) -> int:
    if hashing[WORDS_USED] > hashing[PAUSE_AT]:
        raise Unwind
    south, north = squares[square], squares[square + 1]
    future = middle_leaf(south, north, 1 << stride) if height == 1 else future_by_parts(south, north, height, stride)
    squares[square + 2] = side_by_side(future, stride + 1)
    return future


def future_by_parts(south: int, north: int, height: int, stride: int) -> int:
    """Nine overlapping squares of half the side are taken on, and then the four that their futures make."""
    sw, se, nw, ne = south & LOW_HALF, unsigned_shift(south, 32), north & LOW_HALF, unsigned_shift(north, 32)
    west_1, west_2, east_1, east_2 = squares[sw + 1], squares[nw], squares[se + 1], squares[ne]
    row_0, row_3 = inner_pair(squares[sw], squares[se]), inner_pair(squares[nw + 1], squares[ne + 1])
    row_1, row_2 = inner_pair(west_1, east_1), inner_pair(west_2, east_2)
    expect_square(row_0, row_1)
    expect_square(west_1, west_2)
    expect_square(row_1, row_2)
    expect_square(east_1, east_2)
    expect_square(row_2, row_3)

    # The order gives each slot of the table time to arrive from memory.
    lower = height - 1
    part = min(stride, lower - 1 + LEAF_STRIDE)
    sw, se = future_of(sw, lower, part), future_of(se, lower, part)
    nw, ne = future_of(nw, lower, part), future_of(ne, lower, part)
    s, w, c = square_of(row_0, row_1), square_of(west_1, west_2), square_of(row_1, row_2)
    e, n = square_of(east_1, east_2), square_of(row_2, row_3)
    s, w, c = future_of(s, lower, part), future_of(w, lower, part), future_of(c, lower, part)
    west_0, west_1 = side_by_side(sw, s), side_by_side(w, c)
    expect_square(west_0, west_1)
    east_0, east_1 = side_by_side(s, se), side_by_side(c, future_of(e, lower, part))
    expect_square(east_0, east_1)
    n = future_of(n, lower, part)
    west_2, east_2 = side_by_side(nw, n), side_by_side(n, ne)
    if part == stride:
        sw, se = middle_square(west_0, west_1, lower), middle_square(east_0, east_1, lower)
        nw, ne = middle_square(west_1, west_2, lower), middle_square(east_1, east_2, lower)
    else:
        expect_square(west_1, west_2)
        expect_square(east_1, east_2)
        sw, se = square_of(west_0, west_1), square_of(east_0, east_1)
        sw, se = future_of(sw, lower, part), future_of(se, lower, part)
        nw, ne = square_of(west_1, west_2), square_of(east_1, east_2)
        nw, ne = future_of(nw, lower, part), future_of(ne, lower, part)
    return square_of(side_by_side(sw, se), side_by_side(nw, ne))
