"""The built-in functions that put a saved world back. They run none of the script's handlers."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from flatlang.base.subset import LARGEST, Fault
from flatlang.engine.maps import Maps, glyphs_of
from flatlang.engine.world import World
from flatlang.kernel.shared import (
    CHUNK_CELLS,
    FIELDS,
    FLAGS,
    PINNED,
    RANDOM,
    RECORDS,
    SERIAL,
    SERIALS,
    TICK,
    X,
    Y,
)
from flatlang.language.outline import WORLD, Field, Kind
from flatlang.language.types import DIRECTION, INT, POINT, TEXT, Point, Type
from flatlang.planning.planner import Plan
from flatlang.runtime.values import imported
from flatlang.walkers.skips import Skip, Skips

WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\([^)]*\)|[^\s=]+')
CELL_LINE = re.compile(r"(\([^)]*\))\s*(?:\|(.*)\||(.*))")
NO_AGENT = "-"
REMOVED = "removed"


def _lines(table: str) -> list[str]:
    return [line.strip(" \t\r") for line in table.split("\n") if line.strip()]


@contextmanager
def _reading(line: str, example: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, RecursionError):
        raise Fault("the line {!r} does not suit this world\nwrite such as `{}`", line, example) from None


class Restorer:
    def __init__(self, world: World, skips: Skips) -> None:
        self._world, self._names, self._skips = world, world.names, skips
        self._records: dict[int, int] = {}  # by serial; it may be out of date

    def restore_tick(self, tick: int) -> None:
        self._world.made_shape()
        if tick < 0:
            raise Fault("there is no tick {}\nthe first is 0", tick)
        self._world.registers[TICK] = tick

    def restore_random(self, state: int) -> None:
        self._world.registers[RANDOM] = state

    def restored_plan(self, commands: list[str] | None = None, cost: int = 0) -> Plan:
        return Plan(tuple(commands or ()), cost, commands is not None)

    def restore_map(self, table: str) -> None:
        """Only for `find`, `reset` and the size. The cells stay as they are."""
        self._world.made_shape()
        rows = []
        for line in _lines(table):
            with _reading(line, '"..#."'):
                rows.append(self._value(line, TEXT))
        shape, width = self._world.shape, max(map(len, rows), default=0)
        assert shape
        if self._world.outline.bounded and (width, len(rows)) != (shape.width, shape.height):
            raise Fault("this map is {} by {}, which is not the size of the world", width, len(rows))
        self._world.shape = replace(shape, width=width, height=len(rows), rows=tuple(rows))
        self._names.update(width=width, height=len(rows))

    def _value(self, word: str, type: Type) -> Any:
        if type == TEXT:
            if not word.startswith('"'):
                raise ValueError
            from json import loads

            return loads(word)
        if type.name == "agent":
            kind = self._world.outline.kinds[type.kind]
            return 0 if word == NO_AGENT else self.agent_numbered(kind.number, self._value(word, INT))
        return int(word) if type == INT and word.isdecimal() and len(word) < 19 else imported(word, type, False)

    # ---- Agents

    def agent_numbered(self, kind: int, number: int) -> int:
        names, width = self._names, self._names["RECORD"]
        agents, count = names["agents"], names["roster"][RECORDS]
        record = self._records.get(number - 1, count)
        if record >= count or agents[record * width + SERIAL] != number - 1:
            self._records = {agents[record * width + SERIAL]: record for record in range(1, count)}
            record = self._records.get(number - 1, 0)
        if names["kind_of"](record) != kind or not (
            names["is_alive"](record) or agents[record * width + FLAGS] & PINNED
        ):
            raise Fault("there is no `{}` with the number {}", self._world.outline.owners[kind].name, number)
        names["pin"](record)
        return record

    def restore_agents(self, table: str, spawned: int) -> None:
        """Fields are filled once every agent is there, since they may hold one another."""
        self._world.made_shape()
        example, waiting = "Ant 1 (3, 4) north energy=5", list[tuple[str, Kind, int, list[str]]]()
        for line in _lines(table):
            with _reading(line, example):
                name, *words = WORD.findall(line)
                kind = self._world.outline.world if name == WORLD else self._world.outline.kinds[name]
                record, words = (0, words) if name == WORLD else self._create(kind, words)
                waiting.append((line, kind, record, words))
            self._names["poll"]()
        for line, kind, record, words in waiting:
            with _reading(line, example):
                self._fill(kind, record, dict(zip(words[::2], words[1::2], strict=True)))
            self._names["poll"]()
        self._names["roster"][SERIALS] = min(max(self._names["roster"][SERIALS], spawned), LARGEST // 2)

    def _create(self, kind: Kind, words: list[str]) -> tuple[int, list[str]]:
        names = self._names
        written_number, written_place, heading, *rest = words
        number, place = self._value(written_number, INT), self._value(written_place, POINT)
        if not names["roster"][SERIALS] < number < LARGEST // 2:
            raise Fault("the number {} is taken\nlist agents in the order of their numbers, before any spawn", number)
        names["roster"][SERIALS] = number - 1
        is_removed = len(rest) % 2 == 1 and rest[-1] == REMOVED
        way = imported(heading, DIRECTION, self._world.outline.hex and not is_removed)
        # A removed agent may be from an earlier world, with a place that is off this one.
        record = names["create"](kind.number, (0, 0) if is_removed else place, way)
        if is_removed:
            names["remove"](record)
            names["agents"][record * names["RECORD"] + X], names["agents"][record * names["RECORD"] + Y] = place
        return record, rest[: len(rest) - is_removed]

    def _fill(self, kind: Kind, record: int, words: dict[str, str]) -> None:
        if words.keys() != kind.fields.keys():
            raise ValueError
        for name, field in kind.fields.items():
            value = self._value(words[name], field.type)
            if field.type.name == "agent":
                self._names["agents"][record * self._names["RECORD"] + FIELDS + field.slot] = value
            else:
                self._names[f"write_{field.symbol}"](record, value)

    # ---- Cells

    def restore_cells(self, name: str, table: str) -> None:
        """Each line is a point, then glyphs between bars or else values, for the cells from there to the east."""
        self._world.made_shape()
        if (field := self._world.outline.cells.get(name)) is None:
            raise Fault("there is no cell field {!r}", name)
        known: dict[bool, dict[str, int]] = {True: {}, False: {}}
        for line in _lines(table):
            with _reading(line, "(3, 4) |.##.|` or `(3, 4) 0 12 7"):
                if not (found := CELL_LINE.fullmatch(line)):
                    raise ValueError
                (x, y), is_drawn = self._value(found[1], POINT), found[2] is not None
                words = list(found[2]) if is_drawn else WORD.findall(found[3])
                self._names["add"](x, max(len(words) - 1, 0))
                if field.type == POINT:
                    for at, word in enumerate(words):
                        cell = self._names["cell_to_write"]((x + at, y))
                        self._names[f"write_{field.symbol}"](cell, self._value(word, POINT))
                    continue
                stored = known[is_drawn]
                stored |= {word: self._stored(field, word, is_drawn)[0] for word in set(words) - stored.keys()}
                Maps(self._world).set_run(field, (x, y), words, stored)
            self._world.watchdog.poll()

    def restore_highway(self, drift: Point, periods: int, table: str) -> None:
        """A line is a ray's first cell with its values, or a lone point in a chunk that has been wiped blank."""
        self._world.made_shape()
        world, rays = self._world, dict[Point, bytes]()
        if world.outline.bounded or drift == (0, 0) or periods < 1 or max(map(abs, drift)) > CHUNK_CELLS**2:
            raise Fault("no highway of this world drifts by {} for {} periods", drift, periods)
        for line in _lines(table):
            with _reading(line, "(3, 4) color=1"):
                written, *words = WORD.findall(line)
                place = self._value(written, POINT)
                for start, step in zip(place, drift, strict=True):
                    self._names["add"](start, self._names["multiply"](step, periods))
                if not words:
                    self._names["cell_to_write"](place)
                elif any(contents := self._contents(dict(zip(words[::2], words[1::2], strict=True)))):
                    rays[place] = contents
        if rays:
            palette = tuple(set(rays.values()))
            self._skips.adopt(Skip(drift, periods, {place: palette.index(rays[place]) for place in rays}, palette))

    def _contents(self, words: dict[str, str]) -> bytes:
        layout = self._world.layout
        cell = bytearray(layout.size)
        for name, word in words.items():
            field = self._world.outline.cells[name]
            for slot, stored in zip(layout.slots[field.slot :], self._stored(field, word, False), strict=False):
                struct.pack_into(slot.format, cell, slot.byte, stored)
        return bytes(cell)

    def _stored(self, field: Field, word: str, is_glyph: bool) -> list[int]:
        if is_glyph and field.type != TEXT:
            value: Any = {glyph: code for code, glyph in glyphs_of(field).items()}[word]
        else:
            value = word if is_glyph else self._value(word, field.type)
        if field.ranged:
            declared = self._world.declared[field.key]
            self._names["within"](value, declared.low, declared.high, field.name)
        codes = enumerate(self._names[f"codes_{field.symbol}"](value), field.slot)
        return [self._world.layout.slots[slot].stored(code) for slot, code in codes]
