"""Copies of a world's state, and `suppose`, which puts one back."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from flatlang.base.subset import Unwind
from flatlang.engine.layout import CellLayout, RecordLayout
from flatlang.engine.rays import Skip
from flatlang.engine.watchdog import Stopped
from flatlang.engine.world import GROUND_BUFFERS, VERDICT_REGISTERS, Declared, Shape, World
from flatlang.kernel.shared import (
    ALIVE,
    CHUNK_CELLS,
    CHUNKS,
    DYING,
    FLAGS,
    FREE,
    LASTING_REGISTERS,
    PINNED,
    RECORDS,
    SERIALS,
)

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
    for name in STATE_BUFFERS:
        if name in saved.buffers:
            (load or world.buffers.load)(name, *saved.buffers[name])
        else:
            world.buffers.drop(name)
    if saved.shape is None:
        world.names.pop("width", None)
        world.names.pop("height", None)
    world.names.update(saved.fixed)
    world.shape, world.declared, world.declared_by = saved.shape, dict(saved.declared), dict(saved.declared_by)
    world.knowledge, world.skips = saved.knowledge, saved.skips
    world.set_layout(saved.layout)
    world.set_records(saved.records)


@contextmanager
def supposing(world: World) -> Iterator[None]:
    kernel = world.kernel
    record, count = kernel.RECORD, kernel.roster[RECORDS]
    # A variable may come to hold any agent of the block, so no record that exists now may be used for another.
    kernel.agents[FLAGS : count * record : record] = array("q", [PINNED]) * count
    saved, sought = snapshot(world), world.verdicts_sought
    kernel.roster[FREE] = kernel.roster[DYING] = 0
    try:
        yield
    except (Unwind, Stopped):
        _put_back(world, saved, count, sought)
        raise
    _put_back(world, saved, count, sought)


def _put_back(world: World, saved: Snapshot, count: int, sought: int) -> None:
    """Agents spawned since, if a variable may hold them, stay behind as removed ones. So do verdicts sought since."""
    kernel, record = world.kernel, world.kernel.RECORD
    places = [*LASTING_REGISTERS, *(VERDICT_REGISTERS if world.verdicts_sought > sought else ())]
    lasting, serials = {place: world.registers[place] for place in places}, kernel.roster[SERIALS]
    flags = kernel.agents[count * record + FLAGS : kernel.roster[RECORDS] * record : record].tolist()
    kept = max((number + 1 for number, bits in enumerate(flags) if bits & PINNED), default=0)
    records = array("q", kernel.agents[count * record : (count + kept) * record].tobytes())
    records[ALIVE::record] = array("q", [0]) * kept
    restore(world, saved)
    world.buffers.grow("agents", (count + kept) * record)
    kernel.agents[count * record : (count + kept) * record] = records
    kernel.roster[RECORDS] = count + kept
    kernel.roster[SERIALS] = serials if kept else kernel.roster[SERIALS]
    for place, value in lasting.items():
        world.registers[place] = value
