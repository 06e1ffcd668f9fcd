"""Puts a stencil for `on cell` in a world once its runs would pay for one, and takes it out when it no longer fits."""

from __future__ import annotations

from flatlang.engine.layout import CellLayout
from flatlang.engine.namespace import install
from flatlang.engine.world import World
from flatlang.kernel.shared import CHUNK_SHIFT, CHUNK_SIDE
from flatlang.language.code import Code
from flatlang.stencils import kernel
from flatlang.stencils.kernel.blocks import PLANE_MARGIN
from flatlang.stencils.rule import CellRule, Stencil

# Cells that the plain engine updates in the time that it takes to make a stencil: in machine code, and on CPython.
WORTH_COMPILING, WORTH_TRACING = 2_000_000, 2_000
# A bounded world's blocks are this wide. Wider ones step faster, and narrower ones skip more.
WIDE_SHIFT = 10


def rule_of(code: Code) -> CellRule | None:
    if "cell" not in code.outline.world.events:
        return None
    if CellRule not in code.specialised:
        code.specialised[CellRule] = CellRule(code)
    rule: CellRule = code.specialised[CellRule]
    return rule


class Stencils:
    worth = {True: WORTH_COMPILING, False: WORTH_TRACING}  # by whether there is machine code

    def __init__(self, world: World) -> None:
        self._world = world
        install(world.names, kernel.MODULES)
        self._installed: tuple[Stencil, CellLayout] | None = None

    @property
    def is_in_use(self) -> bool:
        return bool(self._world.names["STENCILLED"])

    def start_run(self) -> None:
        """The script may have changed any cell or variable since the last."""
        world, rule = self._world, rule_of(self._world.code)
        if rule is None:
            return
        stencil = rule.known(world.names)
        if not isinstance(stencil, Stencil):
            self._remove()
        elif self.is_in_use and self._installed == (stencil, world.layout):
            world.names["lose_track"]()
        else:
            self._install(stencil)

    def expect(self, ticks: int) -> None:
        world, rule, spent = self._world, rule_of(self._world.code), self._world.code.spent
        if rule is None or self.is_in_use:
            return
        spent["on_cell"] = spent.get("on_cell", 0) + ticks * world.names["cell_total"]()
        if spent["on_cell"] >= self.worth[world.tiers.jit]:
            spent["on_cell"] = 0
            if stencil := rule.stencil(world.names):
                self._install(stencil)

    def _remove(self) -> None:
        if self.is_in_use:
            self._world.names["STENCILLED"] = False
            self._world.tiers.forget()

    def _install(self, stencil: Stencil) -> None:
        world, reach = self._world, stencil.reach
        shift = WIDE_SHIFT if world.outline.bounded else CHUNK_SHIFT
        pitch = (1 << shift) + PLANE_MARGIN
        planes = {f"plane_{number}": slot.format for number, slot in enumerate(world.layout.slots)}
        for name, format in (planes | stencil.planes).items():
            world.buffers.define(name, format, pitch * (CHUNK_SIDE + 2 * reach) + PLANE_MARGIN)
        for name in ("blocks", "waiting"):
            world.buffers.define(name, "q", 64)
        world.buffers.define("stencil_inputs", "q", stencil.inputs)
        world.buffers.define("old_words", "q", (world.layout.size << shift) // 8 + 2)
        exec(stencil.module, world.names)
        world.names.update(
            STENCILLED=True, STENCIL_MAY_STICK=stencil.may_stick, REACH=reach, STENCIL_SHIFT=shift, PLANE_PITCH=pitch
        )
        world.names["COUNTS_AGENTS"] = stencil.counts_agents
        world.tiers.definitions = world.tiers.definitions | stencil.definitions
        world.tiers.forget()
        self._installed = (stencil, world.layout)
