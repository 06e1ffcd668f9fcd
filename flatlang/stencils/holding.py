"""Holds a world's cells as bits for a long run in which only `on cell` changes them, and gives them back."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flatlang.base.subset import LARGEST
from flatlang.engine.beats import Beat, Rhythm, rhythm_of
from flatlang.engine.fast_paths import Condition, FastPath, Slice, table_size
from flatlang.engine.skips import Skips
from flatlang.engine.world import World
from flatlang.kernel.shared import CHUNK_CELLS, CHUNKS, TRYING
from flatlang.language import ir
from flatlang.language.code import Obstacle, Until
from flatlang.stencils.driver import WORTH, rule_of
from flatlang.stencils.face import StencilKernel
from flatlang.stencils.kernel.slabs import MOST_SLABS, SHEET_PITCH, SLAB_BEAT, SLAB_COUNT, SLAB_STATE, SPARE_SLABS

if TYPE_CHECKING:
    from flatlang.stencils.words import SlicedRule

# Vector rows take about this many ticks in the time that it takes to slice the cells and put them back.
LEAST_TICKS = 24
# How much faster vector rows are than the plain engine. They, unlike a circuit, suit a variable that keeps changing.
ROWS_GAIN = 100
# Rows in a slab, for each word of its span. Higher ones step faster, and lower ones skip more.
ROWS_FOR_A_WORD, MOST_ROWS = 48, 256
# On the open plane a slab is one word wide, and as high as if it had this many.
OPEN_HEIGHT = 2
GROWING_BUFFERS = ("slabs", "slab_words", "slab_queue")


class BitSlices(FastPath):
    title = "bit slices"
    worth = WORTH
    least_ticks = LEAST_TICKS

    def __init__(self, world: World, skips: Skips) -> None:
        self._world, self._skips = world, skips
        self._is_wanted = self._is_holding = False
        self._rhythm = Rhythm([], 0)  # while it holds the cells
        world.cell_holders.append(self._put_back)

    def explain(self) -> dict[ir.Function, Obstacle | None]:
        """To a script, it is vector rows made faster."""
        return {}

    def start_run(self, count: int, until: Until, condition: Condition | None) -> None:
        world, outline = self._world, self._world.outline
        is_alone = "cell" in outline.world.events and outline.phases == 1
        is_followed = condition is not None or outline.hiding or world.registers[TRYING] != 0
        self._is_wanted = is_alone and not is_followed and not outline.updates_at_random

    def advance(self, part: Slice) -> int:
        world = self._world
        if not self._is_wanted or part.active_agents or part.most > LARGEST - world.tick:
            return LARGEST
        if not self._is_holding and (part.most < self.least_ticks or not self._take_cells(part)):
            return LARGEST
        kernel = StencilKernel(world)
        kernel.slab_state[SLAB_BEAT] = self._rhythm.rank_at(world.tick) % kernel.SLAB_BEATS
        try:
            world.call(kernel.run_slabs, part.expected * kernel.cell_total(), part.ticks, part.most)
        finally:
            self._rhythm.catch_up(world)
        if kernel.slab_state[SLAB_COUNT] > kernel.slab_state[MOST_SLABS]:
            self._put_back()
        return 0

    def end_run(self) -> None:
        self._put_back()

    def _rule(self, part: Slice, beats: list[Beat]) -> SlicedRule | Obstacle | None:
        world, rule, spent = self._world, rule_of(self._world.code), self._world.code.spent
        assert rule is not None
        if made := rule.known_sliced(world.names, beats):
            return made
        done, cells = spent.get("slices", 0), world.kernel.cell_total()
        effort = max(ROWS_GAIN * (spent.get("slicings", 0) > 1), table_size(world), 1)
        if done + part.expected * cells < self.worth[world.tiers.jit] * effort:
            spent["slices"] = done + part.ticks * cells
            return None
        spent["slices"], spent["slicings"] = 0, spent.get("slicings", 0) + 1
        return rule.sliced(world.names, beats)

    def _take_cells(self, part: Slice) -> bool:
        world, self._is_wanted = self._world, False
        if (rhythm := rhythm_of(world)) is None:
            return False
        rule, self._rhythm = self._rule(part, rhythm.beats), rhythm
        self._is_wanted = rule is None
        if rule is None or isinstance(rule, Obstacle):
            return False
        kernel, margin = StencilKernel(world), rule.margin * rule.span
        if world.outline.bounded and min(kernel.width, kernel.height) < margin:
            return False
        world.show_cells()
        self._skips.write_out()
        if not world.tiers.has(rule.functions):
            kernel.SLAB_SPAN, kernel.SLAB_PLANES, kernel.MARGIN_BITS = rule.span, rule.planes * rule.span, rule.margin
            kernel.SLAB_REACH, kernel.SLAB_STRIDE, kernel.SLAB_MARGIN = rule.reach, rule.stride, margin
            rows = ROWS_FOR_A_WORD * (rule.span if world.outline.bounded else OPEN_HEIGHT)
            kernel.SLAB_COLUMNS, kernel.SLAB_ROWS = rule.columns, min(rows, MOST_ROWS)
            kernel.SHEET_WORDS, kernel.SLAB_BEATS = kernel.SLAB_PLANES * SHEET_PITCH, rule.beats
            world.tiers.define(rule.functions)
            world.tiers.forget()
        slabs = SPARE_SLABS + max(4 * world.registers[CHUNKS], kernel.cell_total() // CHUNK_CELLS)
        sizes = {
            "slab_buckets": 1 << slabs.bit_length(),
            "slab_state": SLAB_STATE,
            "sheets": kernel.THREADS * kernel.SHEET_WORDS,
        }
        for name, size in (dict.fromkeys(GROWING_BUFFERS, 1) | sizes).items():
            world.buffers.define(name, "q", size)
        self._is_wanted = self._is_holding = world.call(kernel.slice_cells, part.expected * kernel.cell_total())
        return self._is_holding

    def _put_back(self) -> None:
        if self._is_holding:
            world, self._is_holding = self._world, False
            world.call(StencilKernel(world).unslice_cells, world.tiers.warm_up)
            for name in GROWING_BUFFERS:
                world.buffers.define(name, "q", 1)
