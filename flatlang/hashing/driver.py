"""Chooses between stepping and hashing as a run goes on, by what each has cost. Both give the same cells."""

from __future__ import annotations

from time import perf_counter
from typing import TYPE_CHECKING

from flatlang.base.subset import LARGEST, Fault
from flatlang.engine.fast_paths import Condition, FastPath, Slice
from flatlang.engine.running import SLICE_SECONDS
from flatlang.engine.skips import Skips
from flatlang.engine.watchdog import Stopped
from flatlang.engine.world import World
from flatlang.hashing.analysis import hashability
from flatlang.kernel.shared import CHUNK_CELLS, CHUNKS, KNOWING, RECORDS, SIGHT, TICK, TRYING
from flatlang.language import ir
from flatlang.language.code import Obstacle, Until, exact_form

if TYPE_CHECKING:
    from flatlang.hashing.cache import SquareCache

# The share of what stepping would take that may be lost in trying to hash.
STAKE = 0.2
# Seconds: to step a chunk, until that has been timed; to turn one into squares or back; and to start hashing at all.
STEPPING_A_CHUNK, CONVERTING_A_CHUNK, STARTING = 3e-8, 2e-5, 0.01
# Leaps double from this many ticks, so that a run shows progress, and a stop keeps most of it.
FIRST_LEAP = 1024
# A tree of no more chunks is laid out as soon as it is looked at.
FEW_CHUNKS = 64


class Hashing(FastPath):
    title = "hashing in long runs"
    is_eager = False  # it hashes whatever that costs
    few_chunks = FEW_CHUNKS

    def __init__(self, world: World, skips: Skips) -> None:
        self._world, self._skips = world, skips
        self.cache: SquareCache | None = None
        self._assumed: object = None  # all that the cache's futures depend on
        self._is_possible = False
        self._is_planted = False  # the cache's root is the world as it is now
        self._is_ahead = False  # and the world's own cells are out of date
        self._longest = FIRST_LEAP
        self._chunks, self._chunk_seconds = 1, [STEPPING_A_CHUNK]
        self._stepped = self._lost = self._left_at = 0.0  # seconds
        world.cell_holders.append(self._show_cells)

    def explain(self) -> dict[ir.Function, Obstacle | None]:
        code = self._world.code
        handlers = [each for each in code.functions.values() if each.event == "cell" and not code.outline.bounded]
        return {handler: code.analysed(hashability).obstacle for handler in handlers}

    def start_run(self, count: int, until: Until, condition: Condition | None) -> None:
        world = self._world
        self._is_possible = (
            world.kernel.UPDATES_CELLS
            and not (world.outline.bounded or condition or world.population)
            and not (world.registers[KNOWING] or world.registers[TRYING])
        )
        self._longest, self._lost = FIRST_LEAP, max(self._lost, 0)

    def end_run(self) -> None:
        self._hand_back()
        # What is kept for the next run must leave room for whatever the script does meanwhile.
        if self.cache and not self._world.budget.allows(2 * self.cache.size):
            self.cache.clear()

    def advance(self, part: Slice) -> int:
        if self._is_possible and self._is_worth(part) and self._plant():
            started, first_tick = perf_counter(), self._world.tick
            goes_on = self._leap(part, started + SLICE_SECONDS)
            self._lost += perf_counter() - started - (self._world.tick - first_tick) * self._tick_seconds
            if goes_on or self._world.tick > first_tick:
                return 0
        self._hand_back()
        self._left_at = perf_counter()
        return LARGEST

    def after_plain_ticks(self, ticks: int, part: Slice) -> None:
        if self._is_possible and ticks:
            seconds = perf_counter() - self._left_at
            self._chunk_seconds = [*self._chunk_seconds[-2:], seconds / ticks / self._world.registers[CHUNKS]]
            self._stepped += min(seconds, 2 * SLICE_SECONDS)

    # ---- Choosing

    @property
    def _tick_seconds(self) -> float:
        """Of stepping. A slice may have been slow for other reasons, such as compiling."""
        return self._chunks * min(self._chunk_seconds)

    def _stake(self, part: Slice) -> float:
        """Half of what is still to come is held back, since a pattern may settle down later."""
        return STAKE * (self._stepped + part.remaining * self._tick_seconds / 2) - self._lost

    def _is_worth(self, part: Slice) -> bool:
        world = self._world
        if self.is_eager or (self._is_planted and self._stake(part) > 0):
            return True
        self._show_cells()
        unwritten = sum(skip.chunk_count for skip in world.skips)
        self._chunks = world.registers[CHUNKS] + unwritten
        if unwritten and not world.budget.allows(4 * unwritten * CHUNK_CELLS * world.layout.size):
            return True
        stake = self._stake(part) + unwritten * CONVERTING_A_CHUNK
        if self._is_planted or unwritten:
            return stake > 0
        converting = STARTING / 4 + self._chunks * CONVERTING_A_CHUNK
        return part.most * self._tick_seconds > 4 * converting and stake > max(STARTING + converting, self._lost / 4)

    # ---- Hashing

    def _plant(self) -> bool:
        if self._is_planted:
            return True
        world, kernel = self._world, self._world.kernel
        obstacle, variables = world.code.analysed(hashability)
        if not obstacle:
            world.show_cells()
            values = exact_form([world.names.get(symbol) for symbol in variables])
            records = kernel.agents[: kernel.roster[RECORDS] * kernel.RECORD].tobytes()
            assumed = (world.code.functions["on_cell"], world.layout, dict(world.declared), values, records)
            if assumed != self._assumed:
                self._fit(sight=1)
                self._assumed = assumed
        if obstacle or self.cache is None or (tree := self._skips.as_tree()) is None:
            self._is_possible = False
            return False
        self.cache.leaves.install(world)
        self.cache.plant(tree)
        self._is_planted = True
        return True

    def _fit(self, sight: int) -> None:
        from flatlang.hashing.cache import SquareCache
        from flatlang.hashing.rule import leaves_for

        leaves = leaves_for(self._world, sight)
        self.cache = SquareCache(self._world, leaves) if leaves else None

    def _leap(self, part: Slice, deadline: float) -> bool:
        """Short leaps come first, while the pattern is small. False if the next tick is for the plain engine."""
        from flatlang.engine.trees import WIDEST_TREE
        from flatlang.hashing.cache import CacheFull

        world, cache, done = self._world, self.cache, 0
        assert cache
        while (most := min(part.most - done, LARGEST - world.tick)) and perf_counter() < deadline:
            remaining = part.remaining - done
            stride = min(remaining & -remaining, most, self._longest, WIDEST_TREE >> 8).bit_length() - 1
            if cache.side_for(stride) > WIDEST_TREE:
                self._is_possible = False
                return False
            try:
                if cache.leap(stride):
                    done, self._is_ahead = done + (1 << stride), True
                    world.registers[TICK] += 1 << stride
                    self._longest += 1 << stride if self._longest >= FIRST_LEAP else 1
                continue
            except CacheFull:
                is_too_long = cache.collect()
            except Stopped:
                raise
            except Fault:
                is_too_long = True
                if (sight := world.registers[SIGHT]) > cache.leaves.sight:
                    self._hand_back()
                    self._fit(sight)
                    return True
            if is_too_long and stride == 0:
                self._is_possible = False
                return False
            self._longest = max(1 << stride >> is_too_long, 1)
        return bool(most or done)

    def _show_cells(self) -> None:
        if self._is_ahead and self.cache:
            started, tree = perf_counter(), self.cache.tree()
            self._skips.replace_cells(tree)
            self._is_ahead, self._chunks = False, tree.chunk_count + 1
            if tree.chunk_count <= self.few_chunks:
                self._skips.write_out()
            self._lost += perf_counter() - started

    def _hand_back(self) -> None:
        try:
            self._show_cells()
        finally:
            self._is_planted = self._is_ahead = False
