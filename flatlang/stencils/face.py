"""The typed face of the stencils' kernel."""

from __future__ import annotations

from flatlang.engine.face import Kernel
from flatlang.engine.world import World
from flatlang.stencils.kernel import MODULES


class StencilKernel(Kernel):
    def __init__(self, world: World) -> None:
        super().__init__(world.names)
        world.install(MODULES)

    STENCIL_MAY_STICK: bool
    COUNTS_AGENTS: bool
    REACH: int
    STENCIL_SHIFT: int
    PLANE_PITCH: int
