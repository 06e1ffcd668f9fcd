"""Chooses between stepping and hashing as a run goes on, by what each has cost. Both give the same cells."""

from __future__ import annotations

from math import isqrt
from time import perf_counter, process_time
from typing import TYPE_CHECKING

from flatlang.base.subset import LARGEST, Fault
from flatlang.engine.beats import Rhythm, rhythm_of
from flatlang.engine.fast_paths import Condition, FastPath, Slice, cell_variables, table_size
from flatlang.engine.rays import Skip
from flatlang.engine.running import SLICE_SECONDS
from flatlang.engine.skips import Skips, tree_of_world
from flatlang.engine.watchdog import Stopped
from flatlang.engine.world import World
from flatlang.hashing.analysis import hashing_obstacle
from flatlang.kernel.shared import CHUNK_CELLS, CHUNK_SIDE, CHUNKS, KNOWING, RECORDS, SIGHT, TICK, TRYING
from flatlang.language import ir
from flatlang.language.code import Obstacle, Until, exact_form

if TYPE_CHECKING:
    from flatlang.hashing.cache import SquareCache

# The share of what stepping would take that may be lost in trying to hash.
STAKE = 0.2
# Seconds: to step a chunk at best, to turn one into squares or back, to start hashing, and to start any slice.
STEPPING_A_CHUNK, CONVERTING_A_CHUNK, STARTING, A_SLICE = 1e-7, 2e-5, 0.02, 3e-4
# Seconds for each entry of a rule's table: to step a chunk, and to make the code that does so.
STEPPING_AN_ENTRY, PREPARING_AN_ENTRY = 3e-8, 4e-4
# Hashing seldom pays in fewer ticks than this many times the side of the pattern, so those earn no stake beforehand.
SETTLING = 10
# Leaps double from this many ticks, so that a run shows progress, and a stop keeps most of it.
FIRST_LEAP = 1024
# A tree of no more chunks is laid out as soon as it is looked at.
FEW_CHUNKS = 64
# The plain engine takes so many ticks of a chunk before another path is made.
FEW_CHUNK_TICKS = 500


class Hashing(FastPath):
    title = "hashing in long runs"
    is_eager = False  # it hashes whatever that costs
    few_chunks = FEW_CHUNKS

    def __init__(self, world: World, skips: Skips) -> None:
        self._world, self._skips = world, skips
        self.cache: SquareCache | None = None
        self._assumed: object = None  # all that the cache's futures depend on
        self._rhythm = Rhythm([], 0)  # while it is planted
        self._is_possible = False
        self._is_planted = False  # the cache's root is the world as it is now
        self._is_ahead = False  # and the world's own cells are out of date
        self._longest = FIRST_LEAP
        self._has_slice = False
        self._chunks = self._timed_chunks = 1
        self._timings: list[float] = []  # of a tick, in the latest slices
        self._table_size = 0
        self._uncounted = 0  # ticks that have been hashed since the chunks were counted
        self._stepped = self._lost = self._started = 0.0  # seconds
        world.cell_holders.append(self._show_cells)

    def explain(self) -> dict[ir.Function, Obstacle | None]:
        code = self._world.code
        handlers = [each for each in code.functions.values() if each.event == "cell" and not code.outline.bounded]
        return {handler: code.analysed(hashing_obstacle) for handler in handlers}

    def start_run(self, count: int, until: Until, condition: Condition | None) -> None:
        world = self._world
        self._is_possible = (
            world.kernel.UPDATES_CELLS
            and not (world.outline.bounded or condition or world.population)
            and not (world.registers[KNOWING] or world.registers[TRYING])
        )
        self._longest, self._lost = FIRST_LEAP, max(self._lost, 0)
        self._table_size = table_size(world) if self._is_possible else 0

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
            self._uncounted += ticks
        elif self._is_possible and ticks:
            # The first slice has been spent on compiling.
            if self._stepped:
                self._timings = [*self._timings[-3:], max(seconds - A_SLICE, seconds / 16) / ticks]
                self._timed_chunks = self._chunks
            self._stepped += min(seconds, 2 * SLICE_SECONDS)

    # ---- Choosing

    @property
    def _tick_seconds(self) -> float:
        """Of stepping. It errs low, since going back to stepping corrects it, and hashing on does not."""
        growth, chunk = self._chunks - self._timed_chunks, STEPPING_A_CHUNK + self._table_size * STEPPING_AN_ENTRY
        return min(self._timings or [chunk]) * min(self._chunks / self._timed_chunks, 1) + max(growth, 0) * chunk

    def _preparing(self, part: Slice) -> float:
        """What hashing spares for as long as no other path has been needed, in a run that would need one."""
        is_long = self._is_planted or part.most * self._chunks >= FEW_CHUNK_TICKS
        return self._table_size * PREPARING_AN_ENTRY if is_long and not self._world.kernel.STENCILLED else 0

    def _count_chunks(self) -> int:
        """Gives those that are not laid out."""
        unwritten = sum(skip.chunk_count for skip in self._world.skips)
        before, self._chunks = self._tick_seconds, self._world.registers[CHUNKS] + unwritten
        # The pattern has grown bit by bit, and so has what stepping would have taken.
        self._lost, self._uncounted = self._lost - self._uncounted * (self._tick_seconds - before) / 2, 0
        return unwritten

    def _stake(self, part: Slice) -> float:
        """Half of what is still to come is held back, since a pattern may settle down later."""
        later = max(part.remaining - SETTLING * CHUNK_SIDE * isqrt(self._chunks), 0)
        return STAKE * (self._stepped + later * self._tick_seconds / 2) + self._preparing(part) - self._lost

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
        stepping = part.most * self._tick_seconds + self._preparing(part)
        return stepping > 2 * entering and self._stake(part) > max(entering, self._lost / 4)

    # ---- Hashing

    def _plant(self) -> bool:
        if self._is_planted:
            return True
        world, kernel = self._world, self._world.kernel
        if rhythm := None if world.code.analysed(hashing_obstacle) else rhythm_of(world):
            self._rhythm = rhythm
            if any(isinstance(skip, Skip) for skip in world.skips):
                self._skips.write_out()
            # Another path may have held the cells as they spread.
            chunks = self._chunks
            world.show_cells()
            self._count_chunks()
            self._timed_chunks += max(self._chunks - chunks, 0)
            values = exact_form([world.names.get(each.symbol) for each in world.code.analysed(cell_variables)])
            records = kernel.agents[kernel.RECORD : kernel.roster[RECORDS] * kernel.RECORD].tobytes()
            assumed = (
                world.code.functions["on_cell"],
                world.shape,
                world.layout,
                dict(world.declared),
                values,
                records,
                [beat.words for beat in rhythm.beats],
            )
            if assumed != self._assumed:
                self._fit(sight=1)
                self._assumed = assumed
        if not rhythm or self.cache is None or (tree := tree_of_world(world)) is None:
            self._is_possible = False
            return False
        self.cache.leaves.install(world)
        self.cache.plant(tree, rhythm.rank_at(world.tick))
        self._is_planted = True
        return True

    def _fit(self, sight: int) -> None:
        from flatlang.hashing.cache import SquareCache
        from flatlang.hashing.rule import leaves_for

        leaves = leaves_for(self._world, self._rhythm, sight)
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
                    if (1 << stride) % len(self._rhythm.beats):
                        self._rhythm.catch_up(world)
                        self._hand_back()
                        return True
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
