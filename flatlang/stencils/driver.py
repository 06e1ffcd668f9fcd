"""Puts a stencil for `on cell` in a world once its runs would pay for one, and takes it out when it no longer fits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flatlang.base.subset import LARGEST
from flatlang.engine.fast_paths import Condition, FastPath, Slice
from flatlang.engine.layout import CellLayout
from flatlang.engine.world import World
from flatlang.kernel.shared import CHUNK_SHIFT, CHUNK_SIDE
from flatlang.language import ir
from flatlang.language.code import Code, Obstacle, Until
from flatlang.stencils.face import StencilKernel

if TYPE_CHECKING:
    from flatlang.stencils.rule import CellRule, Stencil

# Cells that the plain engine updates in the time that it takes to make a stencil: in machine code, and on CPython.
WORTH_COMPILING, WORTH_TRACING = 2_000_000, 2_000
WORTH = {True: WORTH_COMPILING, False: WORTH_TRACING}  # by whether there is machine code
# A bounded world's blocks are this wide. Wider ones step faster, and narrower ones skip more.
WIDE_SHIFT = 10
VECTOR_CELLS = 16
# A handler that is so slow as to take a second of plain ticks has earned a stencil, however few its cells.
CELLS_IN_A_SECOND = WORTH_COMPILING


def rule_of(code: Code) -> CellRule | None:
    if "cell" not in code.outline.world.events:
        return None
    from flatlang.stencils.rule import CellRule

    if CellRule not in code.specialised:
        code.specialised[CellRule] = CellRule(code)
    rule: CellRule = code.specialised[CellRule]
    return rule


class Stencils(FastPath):
    title = "vector rows"
    worth = WORTH

    def __init__(self, world: World) -> None:
        self._world = world
        self._installed: tuple[Stencil, CellLayout] | None = None
        self._is_waiting = False  # the plain engine has this slice, since a stencil would not yet pay

    @property
    def is_in_use(self) -> bool:
        return self._world.kernel.STENCILLED

    def explain(self) -> dict[ir.Function, Obstacle | None]:
        code, rule = self._world.code, rule_of(self._world.code)
        found = rule.obstacle(self._world.names) if rule else None
        obstacle = Obstacle(found.span, f"it {found.reason}") if found else None
        return {handler: obstacle for handler in code.functions.values() if handler.event == "cell"}

    def start_run(self, count: int, until: Until, condition: Condition | None) -> None:
        world, rule = self._world, rule_of(self._world.code)
        if rule is None:
            return
        stencil = rule.known(world.names)
        if stencil is None or isinstance(stencil, Obstacle):
            self._remove()
        elif self.is_in_use and self._installed == (stencil, world.layout):
            world.kernel.lose_track()
        else:
            self._install(stencil)

    def advance(self, part: Slice) -> int:
        """The plain engine takes the ticks, and calls on the stencil in each."""
        world, rule, spent = self._world, rule_of(self._world.code), self._world.code.spent
        if rule is None or self.is_in_use:
            return LARGEST
        spent["on_cell"] = spent.get("on_cell", 0) + part.expected * world.kernel.cell_total()
        self._is_waiting = spent["on_cell"] < self.worth[world.tiers.jit]
        if not self._is_waiting:
            spent["on_cell"] = 0
            if stencil := rule.stencil(world.names):
                self._install(stencil)
        return LARGEST

    def after_slice(self, ticks: int, seconds: float) -> None:
        if self._is_waiting:
            self._world.code.spent["on_cell"] += int(seconds * CELLS_IN_A_SECOND)
        self._is_waiting = False

    def _remove(self) -> None:
        if self.is_in_use:
            self._world.kernel.STENCILLED = False
            self._world.tiers.forget()

    def _install(self, stencil: Stencil) -> None:
        world, kernel, reach = self._world, StencilKernel(self._world), stencil.reach
        shift = WIDE_SHIFT if world.outline.bounded else CHUNK_SHIFT
        kernel.PLANE_MARGIN = max(2 * reach + -2 * reach % VECTOR_CELLS, VECTOR_CELLS)
        pitch = (1 << shift) + kernel.PLANE_MARGIN
        # Running totals take a row more.
        kernel.PLANE_SIZE = pitch * (CHUNK_SIDE + 2 * reach + 1) + kernel.PLANE_MARGIN
        planes = {f"plane_{number}": slot.format for number, slot in enumerate(world.layout.slots)}
        for name, format in (planes | stencil.planes).items():
            world.buffers.define(name, format, kernel.THREADS * kernel.PLANE_SIZE)
        for name in ("blocks", "waiting"):
            world.buffers.define(name, "q", 64)
        world.buffers.define("stencil_inputs", "q", stencil.inputs + 1)
        world.buffers.define("old_words", "q", (world.layout.size << shift) // 8 + 2)
        kernel.STENCILLED, kernel.STENCIL_MAY_STICK, kernel.COUNTS_AGENTS = (
            True,
            stencil.may_stick,
            stencil.counts_agents,
        )
        kernel.REACH, kernel.STENCIL_SHIFT, kernel.PLANE_PITCH = reach, shift, pitch
        world.tiers.define(stencil.functions)
        world.tiers.forget()
        self._installed = (stencil, world.layout)
