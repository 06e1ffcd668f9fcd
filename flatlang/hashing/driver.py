"""Chooses between stepping and hashing as a run goes on, by what each has cost. Both give the same cells."""

from __future__ import annotations

from math import isqrt
from time import perf_counter, process_time
from typing import TYPE_CHECKING

from flatlang.base.subset import LARGEST, Fault
from flatlang.engine.fast_paths import Condition, FastPath, Slice
from flatlang.engine.rays import Skip
from flatlang.engine.running import SLICE_SECONDS
from flatlang.engine.skips import Skips, tree_of_world
from flatlang.engine.watchdog import Stopped
from flatlang.engine.world import World
from flatlang.hashing.analysis import hashability
from flatlang.kernel.shared import CHUNK_CELLS, CHUNK_SIDE, CHUNKS, KNOWING, RECORDS, SIGHT, TICK, TRYING
from flatlang.language import ir
from flatlang.language.code import Obstacle, Until, exact_form

if TYPE_CHECKING:
    from flatlang.hashing.cache import SquareCache

# The share of what stepping would take that may be lost in trying to hash.
STAKE = 0.2
# Seconds: to step a chunk at best, to turn one into squares or back, to start hashing, and to start any slice.
STEPPING_A_CHUNK, CONVERTING_A_CHUNK, STARTING, A_SLICE = 1e-7, 2e-5, 0.02, 3e-4
# Hashing seldom pays in fewer ticks than this many times the side of the pattern, so those earn no stake beforehand.
SETTLING = 10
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
        self._has_slice = False
        self._chunks = self._timed_chunks = 1
        self._timings = [STEPPING_A_CHUNK]  # of a tick, in the latest slices
        self._stepped = self._lost = self._started = 0.0  # seconds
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
        started = process_time()
        self._hand_back()
        self._lost += process_time() - started
        # What is kept for the next run must leave room for whatever the script does meanwhile.
        if self.cache and not self._world.budget.allows(2 * self.cache.size):
            self.cache.clear()

    def advance(self, part: Slice) -> int:
        first_tick, self._started = self._world.tick, process_time()
        self._has_slice = self._is_possible and self._is_worth(part) and self._plant()
        if self._has_slice and (self._leap(part, perf_counter() + SLICE_SECONDS) or self._world.tick > first_tick):
            return 0
        self._has_slice = False
        self._hand_back()
        return LARGEST

    def after_slice(self, ticks: int, seconds: float) -> None:
        # The clock alone would count the turns of other programs, and CPU time alone those of other threads.
        seconds = min(seconds, process_time() - self._started)
        if self._has_slice:
            self._lost += seconds - ticks * self._tick_seconds
        elif self._is_possible and ticks:
            self._timings = [*self._timings[-3:], max(seconds - A_SLICE, seconds / 16) / ticks]
            self._timed_chunks = self._chunks
            self._stepped += min(seconds, 2 * SLICE_SECONDS)

    # ---- Choosing

    @property
    def _tick_seconds(self) -> float:
        """Of stepping. It errs low, since going back to stepping corrects it, and hashing on does not."""
        growth = self._chunks - self._timed_chunks
        return min(self._timings) * min(self._chunks / self._timed_chunks, 1) + max(growth, 0) * STEPPING_A_CHUNK

    def _count_chunks(self) -> int:
        """Gives those that are not laid out."""
        unwritten = sum(skip.chunk_count for skip in self._world.skips)
        self._chunks = self._world.registers[CHUNKS] + unwritten
        return unwritten

    def _stake(self, part: Slice) -> float:
        """Half of what is still to come is held back, since a pattern may settle down later."""
        later = max(part.remaining - SETTLING * CHUNK_SIDE * isqrt(self._chunks), 0)
        return STAKE * (self._stepped + later * self._tick_seconds / 2) - self._lost

    def _is_worth(self, part: Slice) -> bool:
        world = self._world
        if self.is_eager or (self._is_planted and self._stake(part) > 0):
            return True
        self._show_cells()
        unwritten = self._count_chunks()
        if unwritten and not world.budget.allows(4 * unwritten * CHUNK_CELLS * world.layout.size):
            return True
        if self._is_planted or unwritten:
            return self._stake(part) + unwritten * CONVERTING_A_CHUNK + STARTING * (not self._stepped) > 0
        entering = STARTING / (10 if self.cache else 1) + self._chunks * CONVERTING_A_CHUNK
        return part.most * self._tick_seconds > 2 * entering and self._stake(part) > max(entering, self._lost / 4)

    # ---- Hashing

    def _plant(self) -> bool:
        if self._is_planted:
            return True
        world, kernel = self._world, self._world.kernel
        obstacle, variables = world.code.analysed(hashability)
        if not obstacle:
            if any(isinstance(skip, Skip) for skip in world.skips):
                self._skips.write_out()
            # Another path may have held the cells as they spread.
            chunks = self._chunks
            world.show_cells()
            self._count_chunks()
            self._timed_chunks += max(self._chunks - chunks, 0)
            values = exact_form([world.names.get(symbol) for symbol in variables])
            records = kernel.agents[: kernel.roster[RECORDS] * kernel.RECORD].tobytes()
            assumed = (
                world.code.functions["on_cell"],
                world.shape,
                world.layout,
                dict(world.declared),
                values,
                records,
            )
            if assumed != self._assumed:
                self._fit(sight=1)
                self._assumed = assumed
        if obstacle or self.cache is None or (tree := tree_of_world(world)) is None:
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
                self._hand_back()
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
            return True
        return bool(most or done)

    def _show_cells(self) -> None:
        if self._is_ahead and self.cache:
            self._skips.replace_cells(tree := self.cache.tree())
            self._is_ahead = False
            if tree.chunk_count <= self.few_chunks:
                self._skips.write_out()
            self._count_chunks()

    def _hand_back(self) -> None:
        try:
            self._show_cells()
        finally:
            self._is_planted = self._is_ahead = False
