"""Points, directions, angles and cells."""

from __future__ import annotations

import re

from flatlang.base.polling import text_pieces
from flatlang.base.subset import OVERFLOW, Fault, add, multiply, square_root, steadily, subtract
from flatlang.builtins.numbers import absolute, sign
from flatlang.kernel.geometry import beside, inside, is_read_before, turned, wrapped
from flatlang.kernel.grid import cell_in_chunk, cell_to_read, cell_to_write, cell_total, is_marked, place_of_cell
from flatlang.kernel.polling import POINT_BYTES, charge, check_length
from flatlang.kernel.shared import *
from flatlang.kernel.sorting import sort_stretch
from flatlang.language.outline import item_text
from flatlang.language.primitives import FALLIBLE, PURE, Facts, Places, Reads, hosted, primitive
from flatlang.language.types import DIRECTIONS, Point

ways_by_name = {"up": 0, "right": 2, "down": 4, "left": 6} | {
    name: number % 8 for number, name in enumerate(("n", "ne", "e", "se", "s", "sw", "w", "nw", *DIRECTIONS))
}

HALF_ROOT = 0.7071067811865476  # of 2

SHAPED = Facts(reads=[Reads.SHAPE], changes=(), fails=True, places=Places.SEES)
OFFSETTING = Facts(reads=(), changes=(), fails=True, places=Places.SHIFTS)
STEPPING = Facts(reads=[Reads.SHAPE], changes=(), fails=True, places=Places.SHIFTS)
VISITING = Facts(reads=[Reads.SHAPE], changes=(), fails=True, places=Places.VISITS)
RELATING = Facts(reads=[Reads.SHAPE], changes=(), fails=True, places=Places.RELATES)
SURVEYING = Facts(reads=[Reads.SHAPE, Reads.ALL_CELLS], changes=(), fails=True, places=Places.SEES)

primitive(SHAPED, "{direction} + {int} -> direction")(turned)
primitive(STEPPING)(beside)
primitive(VISITING, "{point}.inside -> bool")(inside)
primitive(VISITING)(cell_to_read)
primitive(VISITING)(cell_to_write)
primitive(Facts(reads=[Reads.CELL], changes=(), fails=False, places=Places.VISITS), "{point} in marked -> bool")(
    is_marked
)
primitive(SHAPED, "len(cells) -> int")(cell_total)


@primitive(SHAPED, "width -> int")
def world_width() -> int:
    return width


@primitive(SHAPED, "height -> int")
def world_height() -> int:
    return height


@primitive(SHAPED)
def step_of(way: int) -> Point:
    return (STEP_X[way], STEP_Y[way])


@primitive(OFFSETTING, "{point} + {point} -> point")
def add_points(p: Point, q: Point) -> Point:
    return (add(p[0], q[0]), add(p[1], q[1]))


@primitive(OFFSETTING, "{point} - {point} -> point")
def subtract_points(p: Point, q: Point) -> Point:
    return (subtract(p[0], q[0]), subtract(p[1], q[1]))


@primitive(FALLIBLE, "{point} * {int} -> point")
def scale_point(p: Point, factor: int) -> Point:
    return (multiply(p[0], factor), multiply(p[1], factor))


@primitive(FALLIBLE, "{int} * {point} -> point")
def scale_before(factor: int, p: Point) -> Point:
    return scale_point(p, factor)


@primitive(PURE, "sign({point}) -> point")
def sign_of_point(p: Point) -> Point:
    return (sign(p[0]), sign(p[1]))


def side_way(rank: int) -> int:
    return SIDES[rank]


def around_way(rank: int) -> int:
    return AROUND[rank]


@primitive(STEPPING, "{point}.sides -> list[point]")
def sides(p: Point) -> list[Point]:
    found = list[tuple[int, int]]()
    for rank in range(6 if HEX else 4):
        if inside(neighbour := beside(p, SIDES[rank])):
            found.append(neighbour)
    return found


@primitive(STEPPING, "{point}.around -> list[point]")
def around(p: Point) -> list[Point]:
    found = list[tuple[int, int]]()
    for rank in range(6 if HEX else 8):
        if inside(neighbour := beside(p, AROUND[rank])):
            found.append(neighbour)
    return found


@primitive(SHAPED, "{point}.row -> int")
def row_of(p: Point) -> int:
    return subtract(max(height, 1) - 1, wrapped(p)[1])


@primitive(SHAPED, "{point}.column -> int")
def column_of(p: Point) -> int:
    return wrapped(p)[0]


@primitive(SHAPED, "rowcol({int}, {int}) -> point")
def rowcol(row: int, column: int) -> Point:
    """The point at a row and a column, counted from 0 at the top left."""
    return (column, subtract(max(height, 1) - 1, row))


def steps_across(x: int, y: int) -> int:
    if HEX:
        return max(absolute(x), absolute(y), absolute(add(x, y)))
    return add(absolute(x), absolute(y))


def steps_round(along: int, side: int) -> int:
    one_way = abs(along) if -side < along < side else along % side
    return min(one_way, side - one_way)


@primitive(RELATING, "distance({point}, {point}) -> int")
def distance(p: Point, q: Point) -> int:
    """In steps between cells that share a side."""
    x, y = subtract_points(q, p)
    if not (WRAP_X or WRAP_Y):
        return steps_across(x, y)
    if not HEX:
        return add(steps_round(x, width) if WRAP_X else absolute(x), steps_round(y, height) if WRAP_Y else absolute(y))
    x, y = wrapped((x, y))
    west, south = x - width if WRAP_X else x, y - height if WRAP_Y else y
    return min(steps_across(x, y), steps_across(west, y), steps_across(x, south), steps_across(west, south))


def centred(along: int, side: int, other: int) -> int:
    """Along an axis that wraps: the same place, as near to the origin as the other coordinate lets it be."""
    top = subtract(side, other if HEX else 0) >> 1
    if not HEX and -side < along < side:
        return along - side * int(along > top) + side * int(along <= top - side)
    return top - (top - along % side) % side


def squared_length(p: Point) -> float:
    x, y = float(p[0]), float(p[1])
    return x * x + y * y + x * y if HEX else x * x + y * y


@primitive(RELATING, "offset({point}, {point}) -> point")
def offset_between(p: Point, q: Point) -> Point:
    """The shortest way from the first to the second, across seams too."""
    x, y = wrapped(subtract_points(q, p)) if HEX else subtract_points(q, p)
    if not (HEX and WRAP_X and WRAP_Y):
        return (centred(x, width, y) if WRAP_X else x, centred(y, height, x) if WRAP_Y else y)
    # The axes lean on one another, but the longer has only two ways that are worth trying.
    if width >= height:
        one, other = (x, centred(y, height, x)), (x - width, centred(y, height, x - width))
    else:
        one, other = (centred(x, width, y), y), (centred(x, width, y - height), y - height)
    gain = squared_length(other) - squared_length(one)
    return one if gain > 0.0 or (gain == 0.0 and one > other) else other


@primitive(RELATING, "toward({point}, {point}) -> direction")
def toward(p: Point, q: Point) -> int:
    """The direction that is nearest to the way from the first to the second."""
    across, up = offset_between(p, q)
    if across == 0 and up == 0:
        raise Fault("no direction leads from a cell to itself\nfirst see that the two places differ")
    x, y = float(across), float(up)
    if HEX:
        x, y = x + x + y, x + y + y
    nearest, most = 0, 0.0
    for rank in range(6 if HEX else 8):
        way = AROUND[rank]
        headway = (x * float(STEP_X[way]) + y * float(STEP_Y[way])) * (HALF_ROOT if way & 1 == 1 and not HEX else 1.0)
        if headway > most:
            nearest, most = way, headway
    return nearest


@primitive(Facts(reads=[Reads.SHAPE], changes=(), fails=False, places=Places.SEES), "norm({point}) -> real")
def norm(p: Point) -> float:
    """A point's length in a straight line."""
    return square_root(squared_length(p))


@primitive(SHAPED, "{direction} - {int} -> direction")
def turned_back(way: int, degrees: int) -> int:
    return turned(way, subtract(0, degrees))


@primitive(SHAPED, "angle({text}) -> int")
def angle(text: str) -> int:
    """Reads L, R, N or U as an angle."""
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


@hosted(SHAPED, "angles({text}) -> list[int]")
def angles(text: str) -> list[int]:
    """Reads a row of L, R, N and U as angles. L2 and R2 are two turns."""
    pieces = text_pieces(text, "[^12]")
    turns = (turn for piece in pieces for turn in re.findall(r"(?i)([LR])([12])|([^\s,])", piece))
    return [angle(letter or other) * int(times or 1) for letter, times, other in turns]


@hosted(PURE)
def direction_named(text: str) -> int:
    return ways_by_name.get(text.lower(), -1)


@primitive(SHAPED, "direction({text}) -> direction")
def direction(text: str) -> int:
    """Reads N E S W, U R D L, ^ > v < or a name."""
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
        way = steadily(direction_named, text)
    if way < 0:
        raise Fault("{!r} is not a direction\n`direction` reads N E S W, U R D L, ^ > v < and full names", text)
    if HEX and way & 3 == 0:
        raise Fault("{!r} is not a direction on hex, which has no north or south", text)
    return way


@primitive(SHAPED, "direction({point}) -> direction")
def direction_of_step(p: Point) -> int:
    for rank in range(6 if HEX else 8):
        if step_of(AROUND[rank]) == p:
            return AROUND[rank]
    # Across a seam. In a world one cell wide a corner is a side too, and the side is meant.
    for rank in range(12 if WRAP_X or WRAP_Y else 0):
        way = AROUND[rank % 6] if HEX else SIDES[rank] if rank < 4 else AROUND[rank - 4]
        if beside((0, 0), way) == wrapped(p):
            return way
    raise Fault("{} is not a step of one cell, so it has no direction", p)


@primitive(PURE, "letter({direction}) -> text")
def letter_of(way: int) -> str:
    """Writes N, E, S or W, or two of them."""
    if way & 1:
        return "NE" if way == 1 else "SE" if way == 3 else "SW" if way == 5 else "NW"
    return "N" if way == 0 else "E" if way == 2 else "S" if way == 4 else "W"


@hosted(Facts(reads=[Reads.MAP], changes=(), fails=True, places=Places.SEES), "find({text}) -> point")
def find(glyph: str) -> tuple[int, int]:
    """Where a character, or a table's item, first stood in the world's map."""
    for number, row in enumerate(map_rows):
        items = row if isinstance(row, str) else tuple(map(item_text, row))
        if glyph and glyph in items:
            return (items.index(glyph), len(map_rows) - 1 - number)
    raise Fault(
        "the map has no {!r}" if map_rows else "`find` looks for {!r} in the map, and this world has none", glyph
    )


def place_in_reading_order(rank: int) -> Point:
    return (rank % width, height - 1 - rank // width)


@primitive(SURVEYING, "cells -> list[point]")
def all_cells() -> list[Point]:
    check_length(width * height, POINT_BYTES)
    found = list[tuple[int, int]]()
    for rank in range(width * height):
        found.append(place_in_reading_order(rank))
        if rank & POLL_MASK == POLL_MASK:
            charge(POLL_MASK)
    return found


@primitive(SURVEYING, "count(marked) -> int")
def count_marked() -> int:
    if registers[MARKED_COUNT] > NOT_COUNTED:
        return registers[MARKED_COUNT] - 2
    count, registers[ROWS_COUNTED] = registers[UNWRITTEN], 0
    for start in range(0, cell_total(), CHUNK_CELLS):
        end = min(start + CHUNK_CELLS, cell_total())
        for cell in range(start, end):
            count += int(is_marked(cell))
        charge(end - start)
    if count < 0:
        raise Fault(OVERFLOW)
    if registers[MARKED_COUNT] == NOT_COUNTED:
        registers[MARKED_COUNT] = count + 2
    return count


@primitive(SURVEYING, "marked -> list[point]")
def marked() -> list[Point]:
    check_length(count_marked(), POINT_BYTES)
    found = list[tuple[int, int]]()
    if BOUNDED:
        for y in range(height - 1, -1, -1):
            for x in range(width):
                if is_marked(y * width + x):
                    found.append((x, y))
            charge(width)
        return found
    if registers[SKIPS] != 0:
        write_out_skips()
    # Sorting the chunks is far less work than sorting the cells.
    chunks = list[int]()
    for chunk in range(1, registers[CHUNKS]):
        chunks.append(chunk)
    sort_stretch(chunks, 0, len(chunks), is_chunk_read_before)
    start = 0
    for end in range(1, len(chunks) + 1):
        if end == len(chunks) or chunk_places[2 * chunks[end] + 1] != chunk_places[2 * chunks[start] + 1]:
            for row in range(CHUNK_MASK, -1, -1):
                for rank in range(start, end):
                    add_marked(found, cell_in_chunk(chunks[rank], (0, row)))
            start = end
    return found


def is_chunk_read_before(chunk: int, other: int) -> bool:
    return is_read_before(place_of_cell(chunk * CHUNK_CELLS), place_of_cell(other * CHUNK_CELLS))


def add_marked(found: list[Point], start: int) -> None:
    """Those of the row of a chunk that starts at this cell."""
    for cell in range(start, start + CHUNK_MASK + 1):
        if is_marked(cell):
            found.append(place_of_cell(cell))
    charge(CHUNK_MASK)
