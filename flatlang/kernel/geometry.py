"""Points, directions and angles, on squares and hexagons, with and without edges."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flatlang.base.subset import Fault, add, multiply, subtract

if TYPE_CHECKING:
    from flatlang.kernel.numbers import absolute, sign
    from flatlang.kernel.shared import (
        AROUND,
        BOUNDED,
        HEX,
        SIDES,
        STEP_X,
        STEP_Y,
        WRAP,
        direction_named,
        height,
        width,
    )
    from flatlang.language.types import Point

# Each direction's place in AROUND on hex, where there is no north or south.
HEX_RANK = (0, 5, 0, 1, 0, 2, 3, 4)


def world_width() -> int:
    return width


def world_height() -> int:
    return height


def step_of(way: int) -> Point:
    return (STEP_X[way], STEP_Y[way])


def add_points(p: Point, q: Point) -> Point:
    return (add(p[0], q[0]), add(p[1], q[1]))


def subtract_points(p: Point, q: Point) -> Point:
    return (subtract(p[0], q[0]), subtract(p[1], q[1]))


def scale_point(p: Point, factor: int) -> Point:
    return (multiply(p[0], factor), multiply(p[1], factor))


def scale_before(factor: int, p: Point) -> Point:
    return scale_point(p, factor)


def sign_of_point(p: Point) -> Point:
    return (sign(p[0]), sign(p[1]))


def inside(p: Point) -> bool:
    return not BOUNDED or WRAP or (0 <= p[0] < width and 0 <= p[1] < height)


def wrapped(p: Point) -> Point:
    if WRAP and not (0 <= p[0] < width and 0 <= p[1] < height):
        return (p[0] % width, p[1] % height)
    return p


def beside(p: Point, way: int) -> Point:
    return wrapped((add(p[0], STEP_X[way]), add(p[1], STEP_Y[way])))


def side_way(rank: int) -> int:
    return SIDES[rank]


def around_way(rank: int) -> int:
    return AROUND[rank]


def sides(p: Point) -> list[Point]:
    found = list[tuple[int, int]]()
    for rank in range(6 if HEX else 4):
        if inside(neighbour := beside(p, SIDES[rank])):
            found.append(neighbour)
    return found


def around(p: Point) -> list[Point]:
    found = list[tuple[int, int]]()
    for rank in range(6 if HEX else 8):
        if inside(neighbour := beside(p, AROUND[rank])):
            found.append(neighbour)
    return found


def row_of(p: Point) -> int:
    return subtract(max(height, 1) - 1, wrapped(p)[1])


def column_of(p: Point) -> int:
    return wrapped(p)[0]


def rowcol(row: int, column: int) -> Point:
    return (column, subtract(max(height, 1) - 1, row))


def is_read_before(p: Point, q: Point) -> bool:
    return p[1] > q[1] or (p[1] == q[1] and p[0] < q[0])


def steps_across(x: int, y: int) -> int:
    if HEX:
        return max(absolute(x), absolute(y), absolute(add(x, y)))
    return add(absolute(x), absolute(y))


def distance(p: Point, q: Point) -> int:
    x, y = wrapped(subtract_points(q, p))
    if WRAP:
        nearest = min(steps_across(x, y), steps_across(x - width, y))
        return min(nearest, steps_across(x, y - height), steps_across(x - width, y - height))
    return steps_across(x, y)


def turned(way: int, degrees: int) -> int:
    unit = 60 if HEX else 45
    if degrees % unit != 0:
        raise Fault(
            "cannot turn by {} degrees: an angle is a multiple of {}\nuse `left`, `right` or `back`", degrees, unit
        )
    if HEX:
        return AROUND[(HEX_RANK[way] + degrees // unit) % 6]
    # Five times 45 leaves 1 over a multiple of 8, so this divides by 45 without the wait for a division.
    return (way + (degrees & 7) * 5) & 7


def turned_back(way: int, degrees: int) -> int:
    return turned(way, subtract(0, degrees))


def angle(text: str) -> int:
    right = 60 if HEX else 90
    if text == "R" or text == "r":
        return right
    if text == "L" or text == "l":
        return -right
    if text == "N" or text == "n":
        return 0
    if text == "U" or text == "u":
        return 180
    raise Fault("{!r} is not a turn\nthe turns are L, R, N (none) and U (back)", text)


def direction(text: str) -> int:
    way = -1
    if len(text) == 1:
        letter = chr(ord(text) - 32) if "a" <= text <= "z" else text
        if letter == "N" or letter == "U" or letter == "^":
            way = 0
        elif letter == "E" or letter == "R" or letter == ">":
            way = 2
        elif letter == "S" or letter == "D" or letter == "V":
            way = 4
        elif letter == "W" or letter == "L" or letter == "<":
            way = 6
    elif len(text) == 2 and text[0] in "NSns" and text[1] in "EWew":
        way = (1 if text[1] in "Ee" else 7) if text[0] in "Nn" else (3 if text[1] in "Ee" else 5)
    else:
        way = direction_named(text)
    if way < 0:
        raise Fault("{!r} is not a direction\n`direction` reads N E S W, U R D L, ^ > v < and full names", text)
    if HEX and way & 3 == 0:
        raise Fault("{!r} is not a direction on hex, which has no north or south", text)
    return way


def direction_of_step(p: Point) -> int:
    for rank in range(6 if HEX else 8):
        if step_of(AROUND[rank]) == p:
            return AROUND[rank]
    raise Fault("{} is not a step of one cell, so it has no direction", p)


def letter_of(way: int) -> str:
    if way & 1:
        return "NE" if way == 1 else "SE" if way == 3 else "SW" if way == 5 else "NW"
    return "N" if way == 0 else "E" if way == 2 else "S" if way == 4 else "W"
