"""The built-in functions that put a saved world back. They run none of the script's handlers."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from flatlang.base.subset import LARGEST, SMALLEST, Fault, add, multiply
from flatlang.builtins.plans import Plan
from flatlang.builtins.script import Restoring
from flatlang.engine.maps import Maps, glyphs_of
from flatlang.engine.rays import Skip
from flatlang.engine.skips import Skips
from flatlang.engine.world import VERDICT_REGISTERS, Declared, Shape, World
from flatlang.kernel.shared import (
    CHUNK_CELLS,
    FIELDS,
    FLAGS,
    RANDOM,
    RECORDS,
    REFERRED_TO,
    SERIAL,
    SERIALS,
    TICK,
    X,
    Y,
)
from flatlang.language.outline import WORLD, Field, Kind, MapItem, MapRow
from flatlang.language.type_names import named_type, type_name
from flatlang.language.types import DIRECTION, INT, POINT, RANGE, TEXT, Point, Type, plan_parts
from flatlang.language.values import compound_of, imported, word_types
from flatlang.planning.kernel.trials import POSE_CELL, POSE_KIND, pose_kind
from flatlang.planning.knowledge import KnowledgeTracker
from flatlang.planning.settings import Setting

WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\([^)]*\)|[^\s=]+')
CELL_LINE = re.compile(r"(\([^)]*\))\s*(?:\|(.*)\||(.*))")
NO_AGENT = "-"
REMOVED = "removed"
MAYBE = "maybe"
POSE = "self"


def named_slots(world: World, fields: dict[str, Field]) -> dict[str, tuple[int, Type]]:
    """The planner may know one word of a point, a tuple or a list."""
    found = {}
    for name, field in fields.items():
        is_cell, types = field.owner == "cell", word_types(field.type)
        slots = world.layout.slots_of(field) if is_cell else [at - FIELDS for at in world.records.words_of(field)]
        for at, each in enumerate(
            zip(slots, [INT, *types * world.room(field)] if field.is_list else types, strict=True)
        ):
            found[f"{name}.{'xy'[at] if field.type == POINT else at}" if len(slots) > 1 else name] = each
    return found


def _pairs(words: list[str]) -> dict[str, str]:
    return dict(zip(words[::2], words[1::2], strict=True))


def _below(word: str, end: int) -> int:
    if not 0 <= int(word) < end:
        raise ValueError
    return int(word)


def _lines(table: str) -> list[str]:
    return [line.strip(" \t\r") for line in table.split("\n") if line.strip()]


def _table_row(line: str) -> MapRow:
    from json import loads

    row = tuple(loads(line, parse_constant=int))
    if not all(isinstance(item, MapItem) for item in row):
        raise ValueError
    return row


@contextmanager
def _reading(line: str, example: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Fault("the line {!r} does not suit this world\nwrite such as `{}`", line[:200], example) from None


class Restorer(Restoring):
    def __init__(self, world: World, skips: Skips, tracker: KnowledgeTracker) -> None:
        self._world, self._kernel, self._skips, self._tracker = world, world.kernel, skips, tracker
        self._agent_defaults: dict[Field, str] = {}  # these wait for the agents
        self._shared: dict[tuple[int, str], Any] = {}  # by label and type
        self._records: dict[int, int] = {}  # by serial; it may be out of date

    def restore_tick(self, tick: int) -> None:
        self._world.made_shape()
        if tick < 0:
            raise Fault("there is no tick {}\nthe first is 0", tick)
        self._world.registers[TICK] = tick

    def restore_random(self, state: int) -> None:
        self._world.registers[RANDOM] = state

    def restore_findings(
        self, stable: bool, repeats: bool, highway: bool, period: int, onset: int, drift: Point
    ) -> None:
        self._world.verdicts_sought += 1
        for place, value in zip(VERDICT_REGISTERS, [stable, repeats, highway, period, onset, *drift], strict=True):
            self._world.registers[place] = int(value)

    def restore_world(self, width: int, height: int, table: str) -> None:
        """Makes the world as its line would, with the table in place of all that the declarations work out."""
        world = self._world
        world.discard()
        self._agent_defaults = {}
        waiting = {
            field.key: field for field in world.outline.fields if field.ranged or field.is_list or field.owner == "cell"
        }
        for line in _lines(table):
            with _reading(line, "cell.color range=0..3 default=0 by=Ant"):
                key, *rest = WORD.findall(line)
                field, words = waiting.pop(key), _pairs(rest)
                low, high = self._value(words["range"], RANGE) if field.ranged else (SMALLEST, LARGEST)
                if field.is_list:
                    low, high = 0, self._value(words["room"], INT)
                    world.declared_by.pop(key, None)
                    world.set_range(key, low, high)
                if field.type.kind:
                    self._agent_defaults[field], words["default"] = words["default"], NO_AGENT
                default = self._field_codes(words["default"], field) if field.owner == "cell" else []
                self._kernel.within([*default, low][0], low, high, field.name)
                world.declared[key] = Declared(low, high, tuple(default), world.room(field))
                world.declared_by[key] = frozenset(filter(None, words.get("by", "").split(",")))
                self._world.set_bounds(field, low, high)
        for key in waiting:
            raise Fault("the table has no line for `{}`", key)
        world.set_layout(world.wanted_layout())
        world.make(Shape(width, height), set_up=False, first_values=False)

    def restored_plan(self, commands: list[str] | None = None, cost: int = 0) -> Plan:
        return Plan(tuple(commands or ()), cost, commands is not None)

    def restore_map(self, table: str) -> None:
        """Only for `find`, `reset` and the size. The cells stay as they are."""
        self._world.made_shape()
        rows = []
        for line in _lines(table):
            with _reading(line, '"..#."'):
                rows.append(_table_row(line) if line.startswith("[") else self._value(line, TEXT))
        shape, width = self._world.shape, max(map(len, rows), default=0)
        assert shape
        if self._world.outline.bounded and (width, len(rows)) != (shape.width, shape.height):
            raise Fault("this map is {} by {}, which is not the size of the world", width, len(rows))
        self._world.shape = replace(shape, width=width, height=len(rows), rows=tuple(rows))
        self._kernel.width, self._kernel.height = width, len(rows)

    def _value(self, word: str, type: Type) -> Any:
        if type == TEXT or type.items:
            if not word.startswith('"'):
                raise ValueError
            from json import loads

            return self._built(loads(loads(word)), type) if type.items else loads(word)
        if type.name == "agent":
            kind = self._world.outline.kinds[type.kind]
            return 0 if word in (NO_AGENT, "0") else self.agent_numbered(kind.number, self._value(word, INT))
        return int(word) if type == INT and word.isdecimal() and len(word) < 19 else imported(word, type, False)

    def _codes(self, word: str, type: Type) -> list[int]:
        return [*self._world.codes(type, self._value(word, type))]

    def _field_codes(self, word: str, field: Field) -> list[int]:
        return [*self._world.field_codes(field, self._value(word, field.type))]

    def restored(self, type: str, data: str) -> Any:
        from json import loads

        with _reading(data, """restored("list[int]", "[1, 2]")"""):
            return self._built(loads(data), named_type(type))

    def _built(self, data: Any, type: Type) -> Any:
        self._kernel.poll()
        if type.name == "plan":
            data, (step, cost) = dict(data or {}), plan_parts(type)
            steps = tuple(self._built(each, step) for each in data["commands"]) if "commands" in data else ()
            return Plan(steps, self._built(data.get("cost", 0), cost), "commands" in data, int(data.get("states", 0)))
        if not type.items:
            return self._value(str(data), type) if type.kind else imported(data, type, False)
        if isinstance(data, dict):
            key = data["shared"], type_name(type)
            if "items" in data:
                self._shared[key] = self._built(data["items"], type)
            return self._shared[key]
        rows = zip(data) if len(type.items) == 1 else [data] if type.name == "tuple" else data
        return compound_of(type).of_rows(
            [self._built(*each) for each in zip(row, type.items, strict=True)] for row in rows
        )

    # ---- Agents

    def _record(self, number: int) -> int:
        """Or 0, if nothing can hold that agent."""
        kernel, width = self._kernel, self._kernel.RECORD
        agents, count = kernel.agents, kernel.roster[RECORDS]
        record = self._records.get(number - 1, count)
        if record >= count or agents[record * width + SERIAL] != number - 1:
            self._records = {agents[record * width + SERIAL]: record for record in range(1, count)}
            record = self._records.get(number - 1, 0)
        return record if kernel.is_alive(record) or agents[record * width + FLAGS] & REFERRED_TO else 0

    def agent_numbered(self, kind: int, number: int) -> int:
        if self._kernel.kind_of(record := self._record(number)) != kind:
            raise Fault("there is no `{}` with the number {}", self._world.outline.owners[kind].name, number)
        self._kernel.pin(record)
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
            self._kernel.poll()
        for line, kind, record, words in waiting:
            with _reading(line, example):
                self._fill(kind, record, _pairs(words))
            self._kernel.poll()
        world, defaults, self._agent_defaults = self._world, self._agent_defaults, {}
        for field, word in defaults.items():
            with _reading(word, "default=1"):
                world.declared[field.key] = Declared(SMALLEST, LARGEST, tuple(self._codes(word, field.type)))
            world.set_layout(world.wanted_layout())
        self._kernel.roster[SERIALS] = min(max(self._kernel.roster[SERIALS], spawned), LARGEST // 2)

    def _create(self, kind: Kind, words: list[str]) -> tuple[int, list[str]]:
        kernel = self._kernel
        written_number, written_place, heading, *rest = words
        number, place = self._value(written_number, INT), self._value(written_place, POINT)
        if not kernel.roster[SERIALS] < number < LARGEST // 2:
            raise Fault("the number {} is taken\nlist agents in the order of their numbers, before any spawn", number)
        kernel.roster[SERIALS] = number - 1
        is_removed = len(rest) % 2 == 1 and rest[-1] == REMOVED
        way = imported(heading, DIRECTION, self._world.outline.hex and not is_removed)
        # A removed agent may be from an earlier world, with a place that is off this one.
        record = kernel.create(kind.number, (0, 0) if is_removed else place, way)
        if is_removed:
            kernel.remove(record)
            kernel.agents[record * kernel.RECORD + X], kernel.agents[record * kernel.RECORD + Y] = place
        return record, rest[: len(rest) - is_removed]

    def _fill(self, kind: Kind, record: int, words: dict[str, str]) -> None:
        if words.keys() != kind.fields.keys():
            raise ValueError
        for name, field in kind.fields.items():
            # A removed agent may be from an earlier world, with other ranges.
            is_checked = not record or self._kernel.is_alive(record)
            codes = self._in_range(field, self._field_codes(words[name], field), is_checked)
            for at, code in zip(self._world.records.words_of(field), codes, strict=True):
                self._kernel.agents[record * self._kernel.RECORD + at] = code

    def _in_range(self, field: Field, codes: list[int], is_checked: bool = True) -> list[int]:
        if field.ranged and is_checked:
            declared = self._world.declared[field.key]
            self._kernel.within(codes[0], declared.low, declared.high, field.name)
        return codes

    # ---- What `plan` has learned

    def restore_knowledge(self, table: str) -> None:
        """Each line is a way that the world may be: hidden fields, and whatever else differs from the true world."""
        self._world.made_shape()
        settings = []
        for line in _lines(table):
            with _reading(line, f"{MAYBE}  1 swap_lr=true  (3, 4) color=1"):
                words = WORD.findall(line.removeprefix(MAYBE))
                facts = sorted(zip(words[::3], words[1::3], words[2::3], strict=True), key=lambda fact: fact[1] != POSE)
                settings.append(setting := Setting())
                for fact in facts:
                    self._add_fact(setting, *fact)
            self._kernel.poll()
        self._tracker.keep(settings)

    def _add_fact(self, setting: Setting, who: str, name: str, word: str) -> None:
        kernel, outline = self._kernel, self._world.outline
        if who.startswith("("):
            slot, type = named_slots(self._world, outline.cells)[name]
            [code] = self._in_range(outline.cells[name.partition(".")[0]], self._codes(word, type))
            cell = kernel.cell_to_write(self._value(who, POINT))
            setting[-1 - slot, cell] = self._world.layout.slots[slot].stored(code)
        elif not (holder := 0 if who == WORLD else self._record(int(who))) and (who != WORLD or name == POSE):
            raise ValueError
        elif name == POSE:
            setting[holder, 0] = 0 if word in (NO_AGENT, "0") else self._pose(*word.strip("()").split())
        else:
            kind = outline.owners[pose_kind(setting.get((holder, 0), 0)) or kernel.kind_of(holder)]
            slot, type = named_slots(self._world, kind.fields)[name]
            [setting[holder, 1 + slot]] = self._codes(word, type)

    def _pose(self, kind: str, x: str, y: str, heading: str, removed: str = "") -> int:
        cell: int = self._kernel.cell_to_write(self._value(f"{x}, {y}", POINT))
        way: int = self._value(heading, DIRECTION)
        return cell << POSE_CELL | self._world.outline.kinds[kind].number << POSE_KIND | way << 1 | (not removed)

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
                add(x, max(len(words) - 1, 0))
                if field.words > 1 or field.is_list:
                    for at, word in enumerate(words):
                        cell = self._kernel.cell_to_write((x + at, y))
                        self._world.write(field, cell, self._value(word, field.type))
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
                    add(start, multiply(step, periods))
                if not words:
                    self._kernel.cell_to_write(place)
                elif any(contents := self._contents(_pairs(words))):
                    rays[place] = contents
        if rays:
            palette = tuple(set(rays.values()))
            self._skips.adopt(Skip(drift, periods, {place: palette.index(rays[place]) for place in rays}, palette))

    def restore_tree(self, table: str) -> None:
        """A line is a `cell` with its values, a `leaf` with runs of those, or a height with four nodes from below."""
        import numpy

        from flatlang.engine.trees import CHUNK_HEIGHT, TREE_LEAF, WIDEST_TREE, Tree

        self._world.made_shape()
        palette, leaves = [self._contents({})], [bytes(TREE_LEAF**2 * self._world.layout.size)]
        levels: list[list[tuple[int, ...]]] = []
        for line in _lines(table):
            with _reading(line, "cell live=true`, `leaf 100*0 3*1 153*0` or `1 0 1 0 0"):
                first, *words = WORD.findall(line)
                if first == "cell":
                    palette.append(self._contents(_pairs(words)))
                elif first == "leaf":
                    runs = [(_below(count, TREE_LEAF**2 + 1), cell) for count, cell in (w.split("*") for w in words)]
                    if sum(count for count, _ in runs) != TREE_LEAF**2:
                        raise ValueError
                    leaves.append(b"".join(palette[_below(cell, len(palette))] * count for count, cell in runs))
                else:
                    levels += [[(0, 0, 0, 0)]] if int(first) == len(levels) + 1 else []
                    known = len(levels[-2] if len(levels) > 1 else leaves)
                    if int(first) != len(levels) or len(words) != 4:
                        raise ValueError
                    levels[-1].append(tuple(_below(word, known) for word in words))
            self._kernel.poll()
        if self._world.outline.bounded or len(levels) <= CHUNK_HEIGHT or TREE_LEAF << len(levels) > WIDEST_TREE:
            raise Fault("no tree of this world is {} high", len(levels))
        cells = numpy.frombuffer(b"".join(leaves), numpy.uint8).reshape(len(leaves), TREE_LEAF, TREE_LEAF, -1)
        self._skips.adopt_tree(Tree(cells, tuple(map(numpy.array, levels))))

    def _contents(self, words: dict[str, str]) -> bytes:
        layout = self._world.layout
        cell = bytearray(layout.size)
        for name, word in words.items():
            field = self._world.outline.cells[name]
            for at, stored in zip(layout.slots_of(field), self._stored(field, word, False), strict=True):
                slot = layout.slots[at]
                struct.pack_into(slot.format, cell, slot.byte, stored)
        return bytes(cell)

    def _stored(self, field: Field, word: str, is_glyph: bool) -> list[int]:
        if not is_glyph:
            codes = self._field_codes(word, field)
        else:
            codes = [ord(word) if field.type == TEXT else {each: code for code, each in glyphs_of(field).items()}[word]]
        slots = [self._world.layout.slots[at] for at in self._world.layout.slots_of(field)]
        return [slot.stored(code) for slot, code in zip(slots, self._in_range(field, codes), strict=False)]
