"""`suppose`, which puts a world back as it was. In a large world it notes the cells that change, and copies none."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from contextlib import contextmanager

from flatlang.base.subset import Unwind
from flatlang.engine.snapshots import Snapshot, restore, snapshot
from flatlang.engine.watchdog import Stopped
from flatlang.engine.world import VERDICT_REGISTERS, World
from flatlang.kernel.shared import (
    ALIVE,
    CELL,
    DYING,
    FLAGS,
    FOR_SUPPOSE,
    FREE,
    JOURNAL_LENGTH,
    LASTING_REGISTERS,
    PINNED,
    RECORDS,
    REFERRED_TO,
    SERIALS,
    WATCHING,
)

# Copying this many bytes costs about as much as the journal does: for a block, and for each agent.
BLOCK_BYTES, AGENT_BYTES = 100_000, 1000


class NotedGround:
    """Stands for copies of `cells` and `occupants`, by the journal and by the cells that agents stand on."""

    def __init__(self, world: World) -> None:
        self._world, self._start = world, world.registers[JOURNAL_LENGTH]
        self._occupants = {cell: world.kernel.occupants[cell] for cell in self._occupied()}
        self._cells: bytes | None = None
        self._size: int | None = None

    def _occupied(self) -> list[int]:
        kernel = self._world.kernel
        records = kernel.agents[: kernel.roster[RECORDS] * kernel.RECORD * self._world.outline.indexed]
        cells, living = (records[word :: kernel.RECORD] for word in (CELL, ALIVE))
        return [cell for cell, is_alive in zip(cells, living, strict=True) if is_alive]

    def copy(self, name: str, size: int | None) -> bytes:
        self._size = size if name == "cells" else self._size
        return b"" if name in ("cells", "occupants") else self._world.buffers.copy(name, size)

    def copy_cells(self) -> None:
        """As they were at the start. Flipping the bits that changed twice over leaves the world as it is."""
        self._flip()
        try:
            self._cells = self._world.buffers.copy("cells", self._size)
        finally:
            self._flip()

    def _flip(self) -> None:
        kernel = self._world.kernel
        noted, words = iter(kernel.journal[self._start : kernel.registers[JOURNAL_LENGTH]]), kernel.cell_words
        for word, bits in zip(noted, noted, strict=True):
            words[word] ^= bits

    def load(self, name: str, contents: bytes, views: dict[str, str]) -> None:
        """The agents and the registers come after these two."""
        world = self._world
        if name == "occupants":
            for cell, agent in (dict.fromkeys(self._occupied(), 0) | self._occupants).items():
                world.kernel.occupants[cell] = agent
        elif name == "cells" and self._cells is None:
            self._flip()
        else:
            world.buffers.load(name, self._cells if self._cells and name == "cells" else contents, views)


def _is_worth_noting(world: World) -> bool:
    """What follows hidden fields has its own use for the journal, and a highway is written out past it."""
    if not world.shape or not world.outline.watched or world.outline.hiding or world.skips:
        return False
    return len(world.kernel.cells) > BLOCK_BYTES + AGENT_BYTES * world.kernel.roster[RECORDS] * world.outline.indexed


@contextmanager
def supposing(world: World, is_noted: bool = False) -> Iterator[None]:
    """`is_noted` says that the block changes cells only as a handler does, or else calls `World.stop_noting` first."""
    kernel = world.kernel
    record, count = kernel.RECORD, kernel.roster[RECORDS]
    # A variable may come to hold any agent of the block, so no record that exists now may be used for another.
    kernel.agents[FLAGS : count * record : record] = array("q", [PINNED]) * count
    ground = NotedGround(world) if is_noted and _is_worth_noting(world) else None
    saved, sought = snapshot(world, ground.copy if ground else None), world.verdicts_sought
    kernel.roster[FREE] = kernel.roster[DYING] = 0
    if ground:
        world.noting.append(ground.copy_cells)
        kernel.registers[WATCHING] |= FOR_SUPPOSE
    try:
        yield
    except (Unwind, Stopped):
        _put_back(world, saved, count, sought, ground)
        raise
    else:
        _put_back(world, saved, count, sought, ground)
    finally:
        if ground and ground.copy_cells in world.noting:
            world.noting.pop()
        if not world.noting:
            kernel.registers[WATCHING] &= ~FOR_SUPPOSE


def _put_back(world: World, saved: Snapshot, count: int, sought: int, ground: NotedGround | None) -> None:
    """Agents spawned since, if a variable may hold them, stay behind as removed ones. So do verdicts sought since."""
    kernel, record = world.kernel, world.kernel.RECORD
    places = [*LASTING_REGISTERS, *(VERDICT_REGISTERS if world.verdicts_sought > sought else ())]
    lasting, serials = {place: world.registers[place] for place in places}, kernel.roster[SERIALS]
    flags = kernel.agents[count * record + FLAGS : kernel.roster[RECORDS] * record : record].tolist()
    kept = max((number + 1 for number, bits in enumerate(flags) if bits & REFERRED_TO), default=0)
    records = array("q", kernel.agents[count * record : (count + kept) * record].tobytes())
    records[ALIVE::record] = array("q", [0]) * kept
    restore(world, saved, ground.load if ground else None)
    world.buffers.grow("agents", (count + kept) * record)
    kernel.agents[count * record : (count + kept) * record] = records
    kernel.roster[RECORDS] = count + kept
    kernel.roster[SERIALS] = serials if kept else kernel.roster[SERIALS]
    for place, value in lasting.items():
        world.registers[place] = value
