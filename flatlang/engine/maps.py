"""Takes a map, as text, rows or a table, and lays it on a world: its cells, then its agents and handled glyphs."""

from __future__ import annotations

import codecs
import re
import string
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, cast

from flatlang.base.diagnostics import listing
from flatlang.base.subset import FIRST_STATE, LAST_STATE, Fault, add
from flatlang.builtins.script import Making
from flatlang.engine.items import ItemReader, check_table
from flatlang.engine.world import Shape, World
from flatlang.kernel.shared import CHUNK_MASK, CHUNK_SIDE, TICKING
from flatlang.language.outline import Field, GivenMap, Kind, MapItem, MapRow, Outline
from flatlang.language.types import DIRECTION, HEX_WAYS, Point

FEW_GLYPHS = 40
# For a `suppose`, to note a cell of a stamp costs as much as to copy this many bytes.
NOTING_BYTES = 20_000
SPARE_GLYPHS = string.digits + string.ascii_letters
# In a text field, a pattern's state n is the character n ^ SPACE, which makes state 0 the blank one.
SPACE = ord(" ")
# Most of a sparse pattern is long runs of state 0, which are passed over whole.
STATE_ZERO = chr(FIRST_STATE)
LONG_GAP = STATE_ZERO * 16 + "+"


def first_field(outline: Outline) -> Field | None:
    return next((field for field in outline.cells.values() if not field.is_list), None)


def glyphs_of(field: Field) -> dict[int, str]:
    """For each code that has a character. A text field's character is its code, and is not listed."""
    match field.type.name:
        case "bool":
            return {0: ".", 1: "#"}
        case "int":
            return dict(enumerate(string.digits))
        case "direction":
            return dict(zip((0, 2, 4, 6), "^>v<", strict=True))
        case "enum":
            count = len(field.type.values)
            given = field.glyphs or ("",) * count
            spare = (glyph for glyph in (".#" if count == 2 else "") + SPARE_GLYPHS if glyph not in "".join(given))
            return {code: glyph for code in range(count) if (glyph := given[code][:1] or next(spare, ""))}
    return {}


def codes_by_glyph(field: Field, hexagonal: bool) -> dict[str, int]:
    drawn = glyphs_of(field).items()
    codes = {glyph: code for code, glyph in drawn if not (hexagonal and field.type == DIRECTION) or code in HEX_WAYS}
    return codes | {glyph: code for code, glyphs in enumerate(field.glyphs) for glyph in glyphs}


def agent_glyphs(kind: Kind, hexagonal: bool) -> dict[str, int]:
    """The heading that each stands for."""
    ways = HEX_WAYS if hexagonal else range(0, 8, 8 // max(len(kind.glyphs), 1))
    return dict(reversed(list(zip(kind.glyphs, ways, strict=False))))


def stored_values(world: World, characters: set[str]) -> dict[str, int]:
    """What a cell holds for each of the characters that the first field knows."""
    field = first_field(world.outline)
    if field is None:
        return dict.fromkeys([".", " ", chr(FIRST_STATE)], 0)
    slot, declared = world.layout.slots[field.slot], world.declared[field.key]
    if field.type.name == "text":
        spelled = {chr(FIRST_STATE + state): state ^ SPACE for state in range(LAST_STATE + 1)}
        return {character: slot.stored(spelled.get(character, ord(character))) for character in characters}
    lowest = declared.low if field.ranged else 0
    codes = codes_by_glyph(field, world.outline.hex)
    if codes:
        states = (character for character in characters if 0 <= ord(character) - FIRST_STATE <= LAST_STATE)
        codes |= {state: lowest + ord(state) - FIRST_STATE for state in states}
    return {glyph: slot.stored(code) for glyph, code in codes.items() if lowest <= code <= slot.high}


class Maps(Making):
    def __init__(
        self,
        world: World,
        is_input: Callable[[object], bool] = lambda map: False,
        check: Callable[[GivenMap], None] = lambda map: None,
    ) -> None:
        """`check` may refuse a map for the world that is now made."""
        self._world, self._is_input, self._check = world, is_input, check

    def make_sized(self, width: int, height: int) -> None:
        self._world.make(Shape(width, height))

    def make_mapped(self, map: GivenMap) -> None:
        rows = self._rows(map)
        width = max(len(row) for row in ("", *rows))
        if self._world.outline.bounded and not width:
            raise Fault("the map is empty\ngive it rows of glyphs; if it comes from input, see that the input has them")
        self._world.make(Shape(width, len(rows), rows))
        self._check(map)
        self._lay(rows, (0, 0), is_blank=True)

    def reset(self) -> None:
        shape = self._world.made_shape()
        self._world.make(shape, set_up=False)
        self._lay(shape.rows, (0, 0), is_blank=True)

    def stamp(self, map: GivenMap, corner: Point) -> None:
        self._world.made_shape()
        self._check(map)
        rows = self._rows(map)
        if self._world.noting and NOTING_BYTES * sum(len(row) for row in rows) > len(self._world.kernel.cells):
            self._world.stop_noting()
        self._lay(rows, corner)

    def _rows(self, map: GivenMap) -> tuple[MapRow, ...]:
        if isinstance(map, str) or all(isinstance(row, str) for row in map):
            return self._lines(cast("str | list[str]", map))
        rows = tuple(tuple(row) for row in map)
        if self._is_input(map):
            check_table(rows)
        return rows

    def _lines(self, map: str | list[str]) -> tuple[str, ...]:
        field = first_field(self._world.outline)
        rows, is_input = map.split("\n") if isinstance(map, str) else map, self._is_input(map)
        has_space = any(
            glyph.isspace() for glyph in [*self._actors(), *(codes_by_glyph(field, False) if field else ())]
        )
        if field and field.type.name == "text":
            # In a file that has no space among its cells, one at a line's end is a stray.
            is_solid = (
                is_input and any(row.strip() for row in rows) and not any(re.search(r"\s\S", row) for row in rows)
            )
            has_space |= not is_solid
        rows = [row.rstrip(("\r\t" if is_input else "\r") if has_space else None) for row in rows]
        if is_input and isinstance(map, list) and "" in rows:
            hint = "delete that line, or write out its cells; `read_block()` skips blank lines before a map"
            raise Fault("row {} of the map is a blank line of the input\n" + hint, rows.index("") + 1)
        if isinstance(map, str):
            return tuple("\n".join(rows).strip("\n").split("\n")) if any(rows) else ()
        return tuple(rows)

    def _actors(self) -> dict[str, list[tuple[Kind, int]]]:
        """The glyphs that spawn an agent or run a handler, with the kind and the heading."""
        outline = self._world.outline
        found: dict[str, list[tuple[Kind, int]]] = {}
        for kind in outline.kinds.values():
            for glyph, heading in agent_glyphs(kind, outline.hex).items():
                found.setdefault(glyph, []).append((kind, heading))
        for glyph in outline.world.commands:
            found.setdefault(glyph, []).append((outline.world, 0))
        return found

    def _lay(self, rows: Sequence[MapRow], corner: Point, is_blank: bool = False) -> None:
        world, actors = self._world, self._actors()
        top = add(corner[1], len(rows) - 1)
        add(corner[0], max(map(len, rows), default=0))
        if all(isinstance(row, str) for row in rows):
            self._lay_lines(cast("Sequence[str]", rows), (corner[0], top), is_blank)
        else:
            self._lay_table(rows, (corner[0], top))
        # No variable can get hold of these agents, so their records may be used again.
        world.registers[TICKING] = 1
        for number, row in enumerate(rows if actors else ()):
            for column, glyph in _among(row, actors):
                place = (corner[0] + column, top - number)
                for kind, heading in actors[glyph]:
                    if kind.number:
                        world.call(world.generated(f"spawn_{kind.number}"), 5, place, heading)
                    else:
                        world.call(world.kernel.on_glyph, 5, glyph, world.kernel.wrapped(place))
        world.registers[TICKING] = 0

    def _lay_lines(self, rows: Sequence[str], top_left: Point, is_blank: bool) -> None:
        world, actors, (left, top) = self._world, self._actors(), top_left
        characters = _characters_of(rows)
        stored = stored_values(world, characters)
        if unknown := characters - stored.keys() - actors.keys():
            raise _unknown_glyph(rows, unknown, [*stored, *actors])
        if field := first_field(world.outline):
            skipped = [f"{_one_of(actors)}+"] * bool(actors) + [LONG_GAP] * (is_blank and stored.get(STATE_ZERO) == 0)
            for number, row in enumerate(rows):
                start = 0
                for gap in re.finditer("|".join(skipped), row) if skipped else ():
                    self.set_run(field, (left + start, top - number), row[start : gap.start()], stored)
                    start = gap.end()
                self.set_run(field, (left + start, top - number), row[start:], stored)
                world.watchdog.poll()

    def _lay_table(self, rows: Sequence[MapRow], top_left: Point) -> None:
        field = first_field(self._world.outline)
        skipped: set[MapItem] = {"", *self._actors(), *("" if field else ". ")}
        stored = self._stored_items(field, rows, skipped)
        for number, row in enumerate(rows):
            x, y = top_left[0], top_left[1] - number
            for is_skipped, items in [(False, row)] if skipped.isdisjoint(row) else groupby(row, skipped.__contains__):
                run = list(items)
                if field and not is_skipped:
                    self.set_run(field, (x, y), run, stored)
                x += len(run)
            self._world.watchdog.poll()

    def _stored_items(self, field: Field | None, rows: Sequence[MapRow], skipped: set[MapItem]) -> dict[MapItem, int]:
        world, stored = self._world, dict.fromkeys(skipped, 0)
        reader = ItemReader(world, field, codes_by_glyph(field, world.outline.hex)) if field else None
        for number, row in enumerate(rows):
            for item in (item for item in dict.fromkeys(row) if item not in stored):
                if not (field and reader):
                    hint = "declare one with `cell`, in its block"
                    raise Fault("the map has {!r}, and the world has no cell field\n" + hint, item)
                if (code := reader.code(item)) is None:
                    raise reader.refusal(item, _place(number, [*row].index(item)), () if number else row)
                stored[item] = world.layout.slots[field.slot].stored(code)
            world.watchdog.poll()
        return stored

    def set_run(self, field: Field, start: Point, glyphs: Sequence[MapItem], stored: dict[Any, int]) -> None:
        kernel, slot = self._world.kernel, self._world.layout.slots[field.slot]
        values = array(slot.format, _looked_up(glyphs, stored, slot.size))
        for first, end in self._stretches(start[0], len(values)):
            place, part = (start[0] + first, start[1]), values[first:end]
            if self._world.outline.bounded:
                kernel.cell_to_write((start[0] + end - 1, start[1]))
            elif part.count(0) == len(part) and kernel.cell_to_read(place) < CHUNK_SIDE * CHUNK_SIDE:
                continue
            at = kernel.cell_to_write(place)
            if self._world.noting:
                for cell, value in enumerate(part, at):
                    self._world.generated(f"store_{field.slot}")(cell, value)
            else:
                self._world.slot_values(field.slot)[at : at + len(part)] = part

    def _stretches(self, x: int, length: int) -> Iterator[tuple[int, int]]:
        """Cuts a run of cells into those that lie side by side in memory."""
        outline, width, first = self._world.outline, self._world.kernel.width, 0
        while first < length:
            room = width - (x + first) % width if outline.bounded else CHUNK_SIDE - ((x + first) & CHUNK_MASK)
            yield first, (first := min(first + room, length))


def _one_of(glyphs: Iterable[str]) -> str:
    return f"[{re.escape(''.join(glyphs))}]"


def _among(row: MapRow, glyphs: Collection[str]) -> Iterator[tuple[int, str]]:
    """Those that stand in the row, each with its column."""
    if isinstance(row, str):
        return ((found.start(), found.group()) for found in re.finditer(_one_of(glyphs), row))
    return ((column, item) for column, item in enumerate(row) if isinstance(item, str) and item in glyphs)


def _place(row: int, column: int) -> str:
    return f"in row {row + 1}, column {column + 1} (counting from 1)"


def _characters_of(rows: Sequence[str]) -> set[str]:
    found: set[str] = set()
    for row in rows:
        # Most rows have nothing new, and a pattern sees that much sooner than a set does.
        if not 0 < len(found) < FEW_GLYPHS or not re.fullmatch(f"{_one_of(sorted(found))}*+", row):
            found.update(row)
    return found


def _looked_up(glyphs: Sequence[MapItem], stored: dict[Any, int], size: int) -> Iterable[int]:
    if size > 1 or not isinstance(glyphs, str) or not len(stored) < FEW_GLYPHS < len(glyphs):
        return map(stored.__getitem__, glyphs)
    ranks, _ = codecs.charmap_encode(glyphs, "strict", codecs.charmap_build("\0" + "".join(stored)))
    return ranks.translate(bytes([stored.get("\0", 0), *stored.values()]).ljust(256))


def _unknown_glyph(rows: Sequence[str], unknown: set[str], known: list[str]) -> Fault:
    number, row = next((number, row) for number, row in enumerate(rows) if not unknown.isdisjoint(row))
    column = min(row.index(glyph) for glyph in unknown if glyph in row)
    glyph, place = row[column], _place(number, column)
    if 0 <= ord(glyph) - FIRST_STATE <= LAST_STATE:
        title = "the pattern has state {} {}, and the first cell field has no such value\ngive that field more values"
        return Fault(title, ord(glyph) - FIRST_STATE, place)
    usable = listing(each for each in known if ord(each) < FIRST_STATE)
    hint = "this world knows {}; give a value, an agent or `on glyph` that character"
    return Fault("the map has {!r} {}, which stands for nothing\n" + hint, glyph, place, usable)
