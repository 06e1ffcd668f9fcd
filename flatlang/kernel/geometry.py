"""Steps and turns, on squares and hexagons, with and without edges."""

from __future__ import annotations

from flatlang.base.subset import Fault, add
from flatlang.kernel.shared import *
from flatlang.language.types import Point

# Each direction's place in AROUND on hex, where there is no north or south.
HEX_RANK = (0, 5, 0, 1, 0, 2, 3, 4)


def inside(p: Point) -> bool:
    return not BOUNDED or ((WRAP_X or 0 <= p[0] < width) and (WRAP_Y or 0 <= p[1] < height))


def wrapped(p: Point) -> Point:
    if (WRAP_X and not 0 <= p[0] < width) or (WRAP_Y and not 0 <= p[1] < height):
        return (p[0] % width if WRAP_X else p[0], p[1] % height if WRAP_Y else p[1])
    return p


def beside(p: Point, way: int) -> Point:
    return wrapped((add(p[0], STEP_X[way]), add(p[1], STEP_Y[way])))


def is_read_before(p: Point, q: Point) -> bool:
    return p[1] > q[1] or (p[1] == q[1] and p[0] < q[0])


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
