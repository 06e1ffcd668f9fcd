"""The typed face of hashing's kernel."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flatlang.engine.face import Kernel
from flatlang.engine.world import World
from flatlang.hashing.kernel import MODULES

if TYPE_CHECKING:
    from flatlang.hashing.kernel import futures, leaves
    from flatlang.hashing.kernel import squares as table
    from flatlang.kernel import updating


class HashingKernel(Kernel):
    def __init__(self, world: World) -> None:
        super().__init__(world.names)
        world.install(MODULES)

    draft_bytes: memoryview
    hashing: memoryview
    squares: memoryview
    square_slots: memoryview
    arrivals: memoryview

    if TYPE_CHECKING:
        future_of = staticmethod(futures.future_of)
        try_cell = staticmethod(leaves.try_cell)
        move_square_slots = staticmethod(table.move_square_slots)
        square_of = staticmethod(table.square_of)
        take_arrivals = staticmethod(table.take_arrivals)
        has_chunk_near = staticmethod(updating.has_chunk_near)
