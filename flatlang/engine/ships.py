"""`highway` for cells alone: finds the first tick whose cells are an earlier tick's, in place or moved."""

from __future__ import annotations

from hashlib import blake2b

from flatlang.base.subset import LARGEST, Fault
from flatlang.engine import views
from flatlang.engine.fast_paths import MEDDLING_CONDITION, Condition, FastPath, NoProof, Slice
from flatlang.engine.world import World
from flatlang.kernel.shared import DRIFT_X, DRIFT_Y, HIGHWAY, ONSET, PERIOD
from flatlang.language import ir
from flatlang.language.code import Obstacle, Until
from flatlang.language.primitives import Reads

BY_PLACE = (
    "`highway` cannot be proved for these cells, because {} may depend on where they are\n"
    "for a cycle that stays in place, wait for `repeats`"
)


class Ships(FastPath):
    title = "spaceships"

    def __init__(self, world: World) -> None:
        self._world = world
        # For each state, wherever it lay, its tick and its corner. There is none unless a run is looking.
        self._seen: dict[bytes, tuple[int, int, int]] = {}

    def explain(self) -> dict[ir.Function, Obstacle | None]:
        return {}

    def start_run(self, count: int, until: Until, condition: Condition | None) -> None:
        world, self._seen = self._world, {}
        if "highway" not in until.verdicts or not world.kernel.UPDATES_CELLS or world.population:
            return
        if world.outline.bounded:
            raise NoProof(BY_PLACE, "the edges")
        if until.meddles:
            raise Fault(MEDDLING_CONDITION)
        if world.outline.updates_by_place or uses_cells_on_tick(world):
            raise NoProof(BY_PLACE, "`on cell`" if world.outline.updates_by_place else "`on tick`")
        self._look()

    def advance(self, part: Slice) -> int:
        return 1 if self._seen else LARGEST

    def after_plain_ticks(self, ticks: int, part: Slice) -> None:
        if self._seen and ticks and not self._world.population:
            self._look()

    def end_run(self) -> None:
        self._seen = {}

    def _look(self) -> None:
        import numpy

        world = self._world
        world.show_cells()
        world.kernel.write_out_skips()
        box = views.bounding_box(world)
        state = blake2b(ascii([world.read(field, 0) for field in world.outline.world.fields.values()]).encode())
        for field in world.outline.cells.values():
            for word in range(len(world.layout.slots_of(field))):
                patches = [patch[:3] for patch in views.patches(world, field, box, word=word)]
                columns = [*map(numpy.concatenate, zip(*patches, strict=True))] or [numpy.zeros(0)] * 3
                order = numpy.lexsort(columns[:2])
                state.update(b"%d:" % len(order) + b"".join(column[order].tobytes() for column in columns))
        tick, left, bottom = self._seen.setdefault(state.digest()[:16], (world.tick, box.left, box.bottom))
        if tick != world.tick:
            findings = 1, world.tick - tick, tick, box.left - left, box.bottom - bottom
            for register, value in zip((HIGHWAY, PERIOD, ONSET, DRIFT_X, DRIFT_Y), findings, strict=True):
                world.registers[register] = value
            self._seen = {}


def uses_cells_on_tick(world: World) -> bool:
    on_tick = world.code.functions["on_tick"]
    fields = (
        each.field for each in ir.walk_bodies(ir.reachable(on_tick)) if isinstance(each, ir.ReadField | ir.WriteField)
    )
    return any(field.owner == "cell" for field in fields) or not {Reads.CELL, Reads.ALL_CELLS}.isdisjoint(
        on_tick.effects
    )
