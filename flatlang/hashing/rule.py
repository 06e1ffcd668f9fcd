"""Takes a world, tries its `on cell` in empty space, and leaves the kind of leaves that suit it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from flatlang.base.subset import Fault, clear_items, parse_python
from flatlang.engine.beats import Rhythm
from flatlang.engine.tiers import Generated
from flatlang.engine.trees import TREE_LEAF
from flatlang.engine.watchdog import Stopped
from flatlang.engine.world import World
from flatlang.hashing.face import HashingKernel
from flatlang.hashing.kernel.buffers import BIT_SIDE, BIT_STRIDE, FAR_COLUMN, HASHING_REGISTERS
from flatlang.hashing.logic import CASES, source_of
from flatlang.kernel.shared import CHUNK_CELLS, CHUNK_SIDE, DEPTH, SIGHT, SKIPS, UPDATING
from flatlang.kernel.updating import FAR_AWAY


@dataclass(frozen=True)
class Leaves:
    sight: int
    side: int
    cell_bytes: int
    # For each beat, if the rule has two states and sees one cell away. Its leaves are then bits.
    tables: tuple[tuple[bool, ...], ...] = ()

    @property
    def words(self) -> int:
        return self.side**2 // 64 if self.tables else -(-(self.side**2) * self.cell_bytes // 8)

    @property
    def stride(self) -> int:
        return BIT_STRIDE if self.tables else 0

    @cached_property
    def _logic(self) -> Generated:
        return Generated(parse_python(source_of(self.tables) if self.tables else ""), "<logic>")

    def install(self, world: World) -> None:
        constants = {"BIT_LEAVES": bool(self.tables), "LEAF_SIDE": self.side}
        constants |= {"LEAF_WORDS": self.words, "LEAF_STRIDE": self.stride}
        if not (constants.items() <= world.names.items() and world.tiers.has(self._logic)):
            world.names.update(constants)
            world.tiers.define(self._logic)
            world.tiers.forget()


@contextmanager
def empty_space(world: World, sight: int) -> Iterator[None]:
    """Lends the blank chunk to `try_cell`. SIGHT is left with how far the handler has looked, if that is further."""
    kernel, registers, size = HashingKernel(world), world.registers, CHUNK_CELLS * world.layout.size
    if "hashing" not in world.names:
        world.buffers.define("hashing", "q", HASHING_REGISTERS)
    world.buffers.grow("draft_words", size // 8)
    before = {place: registers[place] for place in (SKIPS, UPDATING, DEPTH)}
    registers[SKIPS], registers[UPDATING], registers[SIGHT] = 0, 1, sight
    try:
        kernel.hashing[FAR_COLUMN] = FAR_AWAY
        while kernel.has_chunk_near(kernel.hashing[FAR_COLUMN]):
            kernel.hashing[FAR_COLUMN] += 1
        yield
    finally:
        clear_items(kernel.cells, 0, size)
        for place, value in before.items():
            registers[place] = value


def leaves_for(world: World, rhythm: Rhythm, sight: int) -> Leaves | None:
    """There are none if it fails in empty space, fills it, or sees too far. Only leaves of bits keep to two beats."""
    kernel, layout, phases = HashingKernel(world), world.layout, world.outline.phases
    middle = CHUNK_SIDE // 2
    cell = slice((middle * CHUNK_SIDE + middle) * layout.size, (middle * CHUNK_SIDE + middle + 1) * layout.size)

    def marks(phase: int) -> bool | None:
        kernel.draft_bytes[cell] = kernel.cells[cell]
        try:
            world.call(kernel.try_cell, 1, middle, middle, phase)
        except Stopped:
            raise
        except Fault:
            return None
        return any(kernel.draft_bytes[cell])

    def table() -> tuple[bool, ...]:
        """It is short if the rule fails or looks further."""
        outcomes: list[bool] = []
        for case in range(CASES):
            for at in range(9):
                kernel.cells[cell.start + (at // 3 - 1) * CHUNK_SIDE + at % 3 - 1] = case >> at & 1
            if (outcome := marks(0)) is None or world.registers[SIGHT] > 1:
                break
            outcomes.append(outcome)
        return tuple(outcomes)

    tables, has_two_states = [], [slot.high - slot.low for slot in layout.slots] == [1]
    try:
        for beat in rhythm.beats:
            beat.show(world)
            with empty_space(world, sight):
                if any(marks(phase) is not False for phase in range(phases)):
                    return None
                sight = world.registers[SIGHT]
                tables.append(table() if has_two_states and phases == 1 else ())
    finally:
        rhythm.catch_up(world)
    if all(len(each) == CASES for each in tables):
        return Leaves(1, BIT_SIDE, 1, tuple(tables))
    side = 2 << (sight * phases - 1).bit_length()
    return Leaves(sight, side, layout.size) if side <= TREE_LEAF and len(rhythm.beats) == 1 else None
