"""Copies of a world's state, and putting one back."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from flatlang.engine.layout import CellLayout, RecordLayout
from flatlang.engine.rays import Skip
from flatlang.engine.world import GROUND_BUFFERS, Declared, Shape, World
from flatlang.kernel.shared import CHUNK_CELLS, CHUNKS, HISTORY_BASE, HISTORY_LENGTH, RECORDS

if TYPE_CHECKING:
    from flatlang.engine.trees import Tree

STATE_BUFFERS = (*GROUND_BUFFERS, "agents", "roster", "registers")

# What making a world fixes: its size, the rules' arguments and the fields' ranges.
FIXED_AT_MAKING = re.compile(r"(width|height)$|r\d+_\d+_|(low|high)_[0-9a-f]+$")


@dataclass
class Snapshot:
    buffers: dict[str, tuple[bytes, dict[str, str]]]
    fixed: dict[str, Any]
    shape: Shape | None
    layout: CellLayout
    records: RecordLayout
    declared: dict[str, Declared]
    declared_by: dict[str, frozenset[str]]
    knowledge: object
    skips: tuple[Skip | Tree, ...]


@lru_cache(maxsize=8)
def _fixed_among(names: tuple[str, ...]) -> list[str]:
    return [*filter(FIXED_AT_MAKING.match, names)]


def snapshot(world: World, copy: Callable[[str, int | None], Any] | None = None) -> Snapshot:
    """With a `copy` in place of that of the buffers, `restore` needs the `load` that goes with it."""
    world.show_cells()
    kernel, buffers, copy = world.kernel, world.buffers, copy or world.buffers.copy
    used = {"draft_words": 8, "agents": kernel.roster[RECORDS] * kernel.RECORD * 8}
    if not world.outline.bounded:
        used["cells"] = world.registers[CHUNKS] * CHUNK_CELLS * world.layout.size
    copies = {name: (copy(name, used.get(name)), buffers.views[name]) for name in STATE_BUFFERS if name in world.names}
    fixed = {name: world.names[name] for name in _fixed_among(tuple(world.names))}
    declared, declared_by = dict(world.declared), dict(world.declared_by)
    return Snapshot(
        copies, fixed, world.shape, world.layout, world.records, declared, declared_by, world.knowledge, world.skips
    )


def restore(world: World, saved: Snapshot, load: Callable[[str, Any, dict[str, str]], None] | None = None) -> None:
    """The world must have the code that it had then."""
    # These describe the table of states that have been seen, which is not put back.
    history = world.registers[HISTORY_BASE], world.registers[HISTORY_LENGTH]
    for name in STATE_BUFFERS:
        if name in saved.buffers:
            (load or world.buffers.load)(name, *saved.buffers[name])
        else:
            world.buffers.drop(name)
    world.registers[HISTORY_BASE], world.registers[HISTORY_LENGTH] = history
    if saved.shape is None:
        world.names.pop("width", None)
        world.names.pop("height", None)
    world.names.update(saved.fixed)
    world.shape, world.declared, world.declared_by = saved.shape, dict(saved.declared), dict(saved.declared_by)
    world.knowledge, world.skips = saved.knowledge, saved.skips
    world.set_layout(saved.layout)
    world.set_records(saved.records)
    world.kernel.forget_ranks()
