"""The typed faces of the stencils' kernel."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flatlang.engine.face import Kernel
from flatlang.engine.world import World
from flatlang.stencils.kernel import MODULES, slabs


class StencilKernel(Kernel):
    def __init__(self, world: World) -> None:
        super().__init__(world.names)
        world.install(MODULES)
        if "THREADS" not in world.names:
            self.THREADS = world.tiers.hire()
            world.buffers.define("first_job", "q", 1)

    THREADS: int
    STENCIL_MAY_STICK: bool
    COUNTS_AGENTS: bool
    REACH: int
    STENCIL_SHIFT: int
    PLANE_MARGIN: int
    PLANE_PITCH: int
    PLANE_SIZE: int

    SLAB_SPAN: int
    SLAB_PLANES: int
    MARGIN_BITS: int
    SLAB_COLUMNS: int
    SLAB_ROWS: int
    SLAB_MARGIN: int
    SLAB_REACH: int
    SLAB_STRIDE: int
    SLAB_BEATS: int
    SHEET_WORDS: int
    slab_state: memoryview

    if TYPE_CHECKING:
        run_slabs = staticmethod(slabs.run_slabs)
        slice_cells = staticmethod(slabs.slice_cells)
        unslice_cells = staticmethod(slabs.unslice_cells)
