"""Takes an outline, with its fields' ranges and defaults, and leaves the constants that the kernel is built on."""

from __future__ import annotations

from dataclasses import dataclass

from flatlang.kernel.shared import FIELDS, RANDOM_ORDER, READING_ORDER, SPAWN_ORDER
from flatlang.language.outline import Outline
from flatlang.language.types import HEX_WAYS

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


@dataclass(frozen=True)
class CellLayout:
    slots: tuple[Slot, ...]  # by the fields' `slot`
    size: int

    def constants(self) -> dict[str, object]:
        found: dict[str, object] = {"CELL_BYTES": self.size}
        for number, slot in enumerate(self.slots):
            named = {"STRIDE": self.size // slot.size, "OFFSET": slot.byte // slot.size, "BYTE": slot.byte}
            found |= {
                f"{name}_{number}": value for name, value in (named | {"LOW": slot.low, "MASK": slot.mask}).items()
            }
        return found

    def views(self, prefix: str) -> dict[str, str]:
        return {f"{prefix}_{number}": slot.format for number, slot in enumerate(self.slots)}


def cell_layout(numbers: list[tuple[int, int, int]]) -> CellLayout:
    """From the lowest code, the highest and the default of each slot."""
    sizes = [1 if high - low < 2**8 else 4 if high - low < 2**32 else 8 for low, high, _ in numbers]
    slots, end = {}, 0
    for at in sorted(range(len(sizes)), key=lambda at: -sizes[at]):
        low, high, default = numbers[at]
        low = 0 if sizes[at] == 8 else low
        slots[at] = Slot(sizes[at], end, low, high, default - low)
        end += sizes[at]
    alignment = max(sizes, default=1)
    return CellLayout(tuple(slots[at] for at in range(len(sizes))), max(-(-end // alignment) * alignment, 1))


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
        "HIDING": outline.hiding,
        "UPDATES_CELLS": "cell" in outline.world.events,
        "PHASES": outline.phases,
        "STENCILLED": False,
        "UPDATES_AT_RANDOM": outline.updates_at_random,
        "UPDATES_BY_PLACE": outline.updates_by_place,
        "FARTHEST_SIGHT": outline.cell_sight,
        "NUMBERED": outline.numbered,
        "SETTLES": any("settle" in kind.events for kind in active),
        "RECORD": FIELDS + max(sum(field.words for field in kind.fields.values()) for kind in owners),
        "KINDS": len(owners),
        "ACTIVE": tuple(int(kind.is_active) for kind in owners),
        "ORDERS": tuple(ORDERS[kind.order] if kind.is_active else SPAWN_ORDER for kind in owners),
        "STAGES": tuple(stages.index(kind.stage) if kind.is_active else 0 for kind in owners),
        "STAGE_COUNT": len(stages),
        "CROWDS": tuple(map(turns.index, turns)),
        "LONE_KIND": active[0].number if len(active) == 1 and active[0].order == "spawn" else 0,
        "STEP_X": tuple(x for x, _ in steps),
        "STEP_Y": tuple(y for _, y in steps),
        "SIDES": HEX_WAYS if outline.hex else (0, 2, 4, 6),
        "AROUND": HEX_WAYS if outline.hex else tuple(range(8)),
    }
