"""One item of a list that is never made, or whether it has one. Each gives, and draws, just what the list would.

A `pick_` function takes the arguments of the primitive that gives the list, then an index and whether to draw one.
"""

from __future__ import annotations

from typing import Any, TypeVar

from flatlang.base.subset import key_at
from flatlang.builtins.agents import agent_at_rank, crowd_at, lone_at, note_order_seen
from flatlang.builtins.areas import (
    CORNERED,
    Area,
    above_area,
    cells_of_area,
    disc_area,
    row_below,
    row_ends,
    square_area,
)
from flatlang.builtins.chance import chosen_rank
from flatlang.builtins.collections import position
from flatlang.builtins.numbers import range_length
from flatlang.builtins.places import count_marked, marked, place_in_reading_order
from flatlang.kernel.geometry import inside, wrapped
from flatlang.kernel.grid import cell_to_read, is_marked
from flatlang.kernel.polling import charge
from flatlang.kernel.population import count_of, handed_out, is_alive, is_kind_on, is_older, kind_of
from flatlang.kernel.shared import *
from flatlang.language.types import Point

Item = TypeVar("Item")


def picked_rank(index: int, is_drawn: bool, count: int) -> int:
    return chosen_rank(count) if is_drawn else position(index, count)


def pick_listed(items: list[Item], index: int, is_drawn: bool) -> Item:
    return items[picked_rank(index, is_drawn, len(items))]


def pick_number(bounds: tuple[int, int], index: int, is_drawn: bool) -> int:
    return bounds[0] + picked_rank(index, is_drawn, range_length(bounds))


def pick_key(table: dict[Item, Any], index: int, is_drawn: bool) -> Item:
    key: Item = key_at(table, picked_rank(index, is_drawn, len(table)))
    return key


def is_key(key: Item, table: dict[Item, Any]) -> bool:
    return key in table


# ---- Agents


def oldest_of(kind: int) -> int:
    return roster[kind * ROSTER_ROW + FIRST]


def younger_than(agent: int) -> int:
    return agents[agent * RECORD + NEXT]


def pick_agent(kind: int, index: int, is_drawn: bool) -> int:
    return agent_at_rank(kind, picked_rank(index, is_drawn, count_of(kind)))


def pick_occupant(kind: int, p: Point, index: int, is_drawn: bool) -> int:
    if (agent := lone_at(kind, p)) >= 0:
        picked_rank(index, is_drawn, int(agent != 0))
        return agent
    crowd = crowd_at(kind, p)
    if len(crowd) > 1:
        note_order_seen(kind)
    return handed_out(nth_oldest(crowd, picked_rank(index, is_drawn, len(crowd))))


def nth_oldest(crowd: list[int], rank: int) -> int:
    """By Hoare's quickselect."""
    first, last = 0, len(crowd) - 1
    while first < last:
        pivot, low, high = crowd[(first + last) // 2], first, last
        while low <= high:
            while is_older(crowd[low], pivot):
                low += 1
            while is_older(pivot, crowd[high]):
                high -= 1
            if low <= high:
                crowd[low], crowd[high] = crowd[high], crowd[low]
                low, high = low + 1, high - 1
        charge(last - first)
        first, last = low if rank > high else first, high if rank < low else last
    return crowd[rank]


def is_one_of(agent: int, kind: int) -> bool:
    return is_alive(agent) and kind_of(agent) == kind


def is_occupant(agent: int, kind: int, p: Point) -> bool:
    return is_kind_on(agent, kind, cell_to_read(p)) and is_alive(agent)


# ---- Cells


def pick_cell(index: int, is_drawn: bool) -> Point:
    return place_in_reading_order(picked_rank(index, is_drawn, width * height))


def pick_marked(index: int, is_drawn: bool) -> Point:
    if not BOUNDED:
        return pick_listed(marked(), index, is_drawn)
    rank, x, y = picked_rank(index, is_drawn, count_marked()), -1, height - 1
    if registers[ROWS_COUNTED] == 0:
        count_rows()
    while rank >= row_marks[y]:
        rank -= row_marks[y]
        y -= 1
    while rank >= 0:
        x += 1
        rank -= int(is_marked(y * width + x))
    charge(x + height - y)
    return (x, y)


def count_rows() -> None:
    if len(row_marks) < height:
        grow("row_marks", height)
    for y in range(height):
        count = 0
        for cell in range(y * width, (y + 1) * width):
            count += int(is_marked(cell))
        row_marks[y] = count
        charge(width)
    registers[ROWS_COUNTED] = 1


def pick_in_area(area: Area, index: int, is_drawn: bool) -> Point:
    if (WRAP_X and 2 * area[2] >= width) or (WRAP_Y and 2 * area[2] >= height):
        return pick_listed(cells_of_area(area), index, is_drawn)
    count = 0
    y, left, right = row_below(area, above_area(area))
    while left <= right:
        count += cells_in_row(area, y, left, right)
        y, left, right = row_below(area, y)
    rank = picked_rank(index, is_drawn, count)
    y, left, right = row_below(area, above_area(area))
    while rank >= (count := cells_in_row(area, y, left, right)):
        rank -= count
        y, left, right = row_below(area, y)
    return wrapped((left + rank + int(count == right - left and left + rank >= area[0]), y))


def cells_in_row(area: Area, y: int, left: int, right: int) -> int:
    return right - left + 1 - int(area[3] == CORNERED and y == area[1] and left <= area[0] <= right)


def pick_around(p: Point, radius: int, index: int, is_drawn: bool) -> Point:
    return pick_in_area(square_area(p, radius), index, is_drawn)


def pick_within(p: Point, radius: float, index: int, is_drawn: bool) -> Point:
    return pick_in_area(disc_area(p, radius), index, is_drawn)


def is_in_area(p: Point, area: Area) -> bool:
    if not inside(p) or p != wrapped(p) or (area[3] == CORNERED and p == (area[0], area[1])):
        return False
    bottom = area[1] - area[2]
    y = bottom + (p[1] - bottom) % height if WRAP_Y else p[1]
    while bottom <= y <= area[1] + area[2]:
        left, right = row_ends(area, y)
        if left <= (left + (p[0] - left) % width if WRAP_X else p[0]) <= right:
            return True
        y = y + height if WRAP_Y else bottom - 1
    return False


def is_around(p: Point, centre: Point, radius: int) -> bool:
    return is_in_area(p, square_area(centre, radius))


def is_within(p: Point, centre: Point, radius: float) -> bool:
    return is_in_area(p, disc_area(centre, radius))
