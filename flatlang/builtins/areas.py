"""The cells near a place: squares, discs and rays. A loop over one takes the same steps, and makes no list."""

from __future__ import annotations

from flatlang.base.limits import RADIUS
from flatlang.base.subset import LARGEST, Fault, add, square_root, subtract
from flatlang.builtins.agents import collect_at
from flatlang.builtins.places import STEPPING
from flatlang.kernel.geometry import beside, wrapped
from flatlang.kernel.polling import POINT_BYTES, check_length, poll
from flatlang.kernel.shared import *
from flatlang.language.primitives import primitive
from flatlang.language.types import Point

# Its centre's x and y, how many rows it reaches each way, and the greatest squared distance in it, or CORNERED.
Area = tuple[int, int, int, int]
CORNERED = -1

TOO_WIDE = "a radius of {} is more than the limit of {:,}\n`cells` is the whole of a bounded world"


def whole_root(number: int) -> int:
    root = int(square_root(float(number)))
    return root - 1 if root * root > number else root


def area_at(p: Point, rows: int, squared: int) -> Area:
    x, y = wrapped(p)
    # No place in it, or just past it, may overflow.
    add(max(x, y), rows + 2)
    subtract(min(x, y), rows + 2)
    return (x, y, rows, squared)


def square_area(p: Point, radius: int) -> Area:
    if radius > RADIUS:
        raise Fault(TOO_WIDE, radius, RADIUS)
    return area_at(p, max(radius, -1), CORNERED)


def disc_area(p: Point, radius: float) -> Area:
    if radius > float(RADIUS):
        raise Fault(TOO_WIDE, radius, RADIUS)
    if radius < 0.0:
        return area_at(p, -1, 0)
    # It goes by the root, as `norm` does: `sqrt(13)` squared is less than 13.
    squared = int(radius * radius) + 1
    while square_root(float(squared)) > radius:
        squared -= 1
    return area_at(p, whole_root(4 * squared // 3 if HEX else squared), squared)


def row_ends(area: Area, y: int) -> tuple[int, int]:
    """The first and the last x, before any edge or seam."""
    x, up, rows, squared = area[0], y - area[1], area[2], area[3]
    if squared == CORNERED:
        return (x - rows - min(up, 0), x + rows - max(up, 0)) if HEX else (x - rows, x + rows)
    if HEX:
        chord = whole_root(4 * squared - 3 * up * up)
        return (x - ((chord + up) >> 1), x + ((chord - up) >> 1))
    half = whole_root(squared - up * up)
    return (x - half, x + half)


def above_area(area: Area) -> int:
    """The row before its first."""
    top = area[1] + area[2] + 1
    return min(top, height) if BOUNDED and not WRAP_Y else top


def spans_world(area: Area, y: int) -> bool:
    left, right = row_ends(area, y)
    return right - left >= width if WRAP_X else left <= 0 and right >= width - 1


def row_below(area: Area, y: int) -> tuple[int, int, int]:
    """The next row that has cells, with its first and last x. After the last, those are the wrong way round."""
    bottom = max(area[1] - area[2], 0) if BOUNDED and not WRAP_Y else area[1] - area[2]
    while y > bottom:
        poll()
        # An area is convex, so these two rows tell that every cell has been given.
        if WRAP_Y and y + height <= above_area(area) and spans_world(area, y) and spans_world(area, y + height - 1):
            break
        y -= 1
        left, right = row_ends(area, y)
        if WRAP_X:
            right = min(right, left + width - 1)
        elif BOUNDED:
            left, right = max(left, 0), min(right, width - 1)
        if left <= right:
            return (y, left, right)
    return (y, 1, 0)


def is_given(area: Area, x: int, y: int) -> bool:
    """Not if a higher row has wrapped to the same cell, nor if it is a square's centre."""
    if not ((WRAP_X and 2 * area[2] >= width) or (WRAP_Y and 2 * area[2] >= height)):
        return area[3] != CORNERED or (x ^ area[0]) | (y ^ area[1]) != 0
    while WRAP_Y and y + height < above_area(area):
        y += height
        left, right = row_ends(area, y)
        if left <= (left + (x - left) % width if WRAP_X else x) <= right:
            return False
    return area[3] != CORNERED or wrapped((x, y)) != (area[0], area[1])


def cells_of_area(area: Area) -> list[Point]:
    found = list[tuple[int, int]]()
    y, left, right = row_below(area, above_area(area))
    while left <= right:
        check_length(len(found) + right - left + 1, POINT_BYTES)
        for x in range(left, right + 1):
            if is_given(area, x, y):
                found.append(wrapped((x, y)))
        y, left, right = row_below(area, y)
    return found


def agents_in_area(kind: int, area: Area) -> list[int]:
    found = list[int]()
    y, left, right = row_below(area, above_area(area))
    while left <= right:
        for x in range(left, right + 1):
            poll()
            if is_given(area, x, y):
                collect_at(found, kind, (x, y))
        y, left, right = row_below(area, y)
    return found


def agents_around(kind: int, p: Point, radius: int) -> list[int]:
    return agents_in_area(kind, square_area(p, radius))


def agents_within(kind: int, p: Point, radius: float) -> list[int]:
    return agents_in_area(kind, disc_area(p, radius))


@primitive(STEPPING, "{point}.around({radius: int}) -> list[point]")
def cells_around(p: Point, radius: int) -> list[Point]:
    """The square that reaches so many cells each way, or the hexagon, without its centre."""
    return cells_of_area(square_area(p, radius))


@primitive(STEPPING, "{point}.within({radius: real}) -> list[point]")
def cells_within(p: Point, radius: float) -> list[Point]:
    """The cells that are at most so far away in a straight line, with the centre."""
    return cells_of_area(disc_area(p, radius))


def steps_inside(at: int, step: int, side: int, first: int, last: int) -> tuple[int, int]:
    """Those of these steps that end between the edges of one axis."""
    if step == 0:
        return (first, last if 0 <= at < side else 0)
    behind = at if step > 0 else subtract(side - 1, at)
    return (max(first, subtract(0, behind)), min(last, subtract(side - 1, behind)))


def ray_start(p: Point, way: int, most: int) -> tuple[Point, int]:
    """The place before its first cell, and how many cells it has unless it comes back to `p`."""
    first, last = 1, most
    if BOUNDED and not WRAP_X:
        first, last = steps_inside(p[0], STEP_X[way], width, first, last)
    if BOUNDED and not WRAP_Y:
        first, last = steps_inside(p[1], STEP_Y[way], height, first, last)
    if first > last:
        return (p, 0)
    before = (add(p[0], (first - 1) * STEP_X[way]), add(p[1], (first - 1) * STEP_Y[way]))
    return (wrapped(before), min(last - first + 1, width * height) if BOUNDED else last)


@primitive(STEPPING, "{point}.ray({direction}, {most: int}) -> list[point]")
def ray(p: Point, way: int, most: int) -> list[Point]:
    """The cells in a direction, nearest first: to the edge, once round a torus, or at most so many."""
    found = list[tuple[int, int]]()
    place, count = ray_start(p, way, most)
    check_length(0 if BOUNDED else count, POINT_BYTES)
    while len(found) < count and (place := beside(place, way)) != wrapped(p):
        found.append(place)
        poll()
    return found


@primitive(STEPPING, "{point}.ray({direction}) -> list[point]")
def whole_ray(p: Point, way: int) -> list[Point]:
    return ray(p, way, LARGEST)
