"""Takes an outline, with its fields' ranges and defaults, and leaves the constants that the kernel is built on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from flatlang.kernel.shared import FIELDS, RANDOM_ORDER, READING_ORDER, SPAWN_ORDER
from flatlang.language.outline import Field, Outline
from flatlang.language.types import HEX_WAYS, kinds_in

FORMATS = {1: "B", 4: "I", 8: "q"}
ORDERS = {"spawn": SPAWN_ORDER, "reading": READING_ORDER, "random": RANDOM_ORDER}
SQUARE_STEPS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
HEX_STEPS = ((0, 0), (0, 1), (1, 0), (1, -1), (0, 0), (0, -1), (-1, 0), (-1, 1))


@dataclass(frozen=True)
class Slot:
    """One number of a cell. It is stored as `(code - low) ^ mask`, so that the default is all zeros."""

    size: int
    byte: int
    low: int
    high: int
    mask: int

    @property
    def format(self) -> str:
        return FORMATS[self.size]

    def stored(self, code: int) -> int:
        return (code - self.low) ^ self.mask

    def code(self, stored: int) -> int:
        return (stored ^ self.mask) + self.low


class Items(NamedTuple):
    """Where the items of a list in a field are: among a cell's slots, or the words of a record."""

    places: range
    room: int


def lists_from(start: int, fields: Iterable[Field], room: Callable[[Field], int]) -> dict[str, Items]:
    """By the fields' symbols."""
    found = {}
    for each in fields:
        if each.is_list:
            found[each.symbol] = Items(range(start, start := start + room(each) * each.item_words), room(each))
    return found


@dataclass(frozen=True)
class RecordLayout:
    size: int
    lists: dict[str, Items] = field(default_factory=dict)

    def constants(self) -> dict[str, object]:
        found: dict[str, object] = {"RECORD": self.size}
        for symbol, items in self.lists.items():
            found |= {f"START_{symbol.upper()}": items.places.start, f"ROOM_{symbol.upper()}": items.room}
        return found

    def words_of(self, field: Field) -> list[int]:
        items = self.lists[field.symbol].places if field.is_list else ()
        return [*range(FIELDS + field.slot, FIELDS + field.slot + field.words), *items]


def record_layout(outline: Outline, room: Callable[[Field], int]) -> RecordLayout:
    ends = {kind.name: FIELDS + sum(each.words for each in kind.fields.values()) for kind in outline.owners}
    lists: dict[str, Items] = {}
    for kind in outline.owners:
        lists |= lists_from(ends[kind.name], kind.fields.values(), room)
    return RecordLayout(max([*ends.values(), *(items.places.stop for items in lists.values())]), lists)


@dataclass(frozen=True)
class CellLayout:
    slots: tuple[Slot, ...]  # by the fields' `slot`, and then a whole word for each of the lists' items
    size: int
    lists: dict[str, Items] = field(default_factory=dict)

    @property
    def field_slots(self) -> tuple[Slot, ...]:
        return self.slots[: min((items.places.start for items in self.lists.values()), default=None)]

    def slot_of(self, field: Field, word: int) -> int:
        return field.slot + word if word < field.words else self.lists[field.symbol].places[word - 1]

    def slots_of(self, field: Field) -> list[int]:
        items = self.lists[field.symbol].places if field.is_list else ()
        return [*range(field.slot, field.slot + field.words), *items]

    def constants(self) -> dict[str, object]:
        found: dict[str, object] = {"CELL_BYTES": self.size}
        for symbol, (places, room) in self.lists.items():
            masks = [self.slots[at].mask for at in places]
            while masks and not masks[-1]:
                masks.pop()
            start = self.slots[places.start].byte // 8 if places else 0
            own = {"START": start, "ROOM": room, "MASKS": (*masks, 0), "MASKED": len(masks)}
            found |= {f"{name}_{symbol.upper()}": value for name, value in own.items()}
        for number, slot in enumerate(self.field_slots):
            named = {"STRIDE": self.size // slot.size, "OFFSET": slot.byte // slot.size, "BYTE": slot.byte}
            found |= {
                f"{name}_{number}": value for name, value in (named | {"LOW": slot.low, "MASK": slot.mask}).items()
            }
        return found

    def views(self, prefix: str) -> dict[str, str]:
        return {f"{prefix}_{number}": slot.format for number, slot in enumerate(self.field_slots)}


def cell_layout(numbers: list[tuple[int, int, int]], lists: dict[str, Items]) -> CellLayout:
    """From the lowest code, the highest and the default of each slot."""
    sizes = [1 if high - low < 2**8 else 4 if high - low < 2**32 else 8 for low, high, _ in numbers]
    slots, end = {}, 0
    for at in sorted(range(len(sizes)), key=lambda at: -sizes[at]):
        low, high, default = numbers[at]
        low = 0 if sizes[at] == 8 else low
        slots[at] = Slot(sizes[at], end, low, high, default - low)
        end += sizes[at]
    alignment = max(sizes, default=1)
    return CellLayout(tuple(slots[at] for at in range(len(sizes))), max(-(-end // alignment) * alignment, 1), lists)


def outline_constants(outline: Outline) -> dict[str, object]:
    owners = outline.owners
    active = [kind for kind in outline.kinds.values() if kind.is_active]
    stages = sorted({kind.stage for kind in active})
    turns = [(kind.is_active, kind.stage, kind.order) for kind in owners]
    steps = HEX_STEPS if outline.hex else SQUARE_STEPS
    return {
        "BOUNDED": outline.bounded,
        "WRAP_X": outline.wrap_x,
        "WRAP_Y": outline.wrap_y,
        "HEX": outline.hex,
        "INDEXED": outline.indexed,
        "WATCHED": outline.watched,
        "KEEPS_COUNT": outline.keeps_count,
        "HIDING": outline.hiding,
        "UPDATES_CELLS": "cell" in outline.world.events,
        "CELLS_HOLD_AGENTS": any(kinds_in(field.type) for field in outline.cells.values()),
        "PHASES": outline.phases,
        "STENCILLED": False,
        "UPDATES_AT_RANDOM": outline.updates_at_random,
        "UPDATES_BY_PLACE": outline.updates_by_place,
        "FARTHEST_SIGHT": outline.cell_sight,
        "NUMBERED": outline.numbered,
        "SETTLES": any("settle" in kind.events for kind in active),
        "RECORD": record_layout(outline, lambda _: 0).size,  # until the lists have their room
        "KINDS": len(owners),
        "ACTIVE": tuple(int(kind.is_active) for kind in owners),
        "ORDERS": tuple(ORDERS[kind.order] if kind.is_active else SPAWN_ORDER for kind in owners),
        "STAGES": tuple(stages.index(kind.stage) if kind.is_active else 0 for kind in owners),
        "STAGE_COUNT": len(stages),
        "CROWDS": tuple(map(turns.index, turns)),
        "SOLE_KIND": active[0].number if len(active) == 1 else 0,
        "LONE_KIND": active[0].number if len(active) == 1 and active[0].order == "spawn" else 0,
        "STEP_X": tuple(x for x, _ in steps),
        "STEP_Y": tuple(y for _, y in steps),
        "SIDES": HEX_WAYS if outline.hex else (0, 2, 4, 6),
        "AROUND": HEX_WAYS if outline.hex else tuple(range(8)),
    }
