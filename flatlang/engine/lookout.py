"""Finds the first repeated state of a long run from a few samples, so that the run need not fingerprint each tick.

The run is played ahead in rounds, unseen and by any fast path, with a fingerprint now and then. From the end of a round
one more interval is played with a fingerprint of each tick. If any state has been repeated by then, one of those ticks
meets a sample, a period before it. The onset is then found by halving, with two copies of the run a period apart.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from math import isqrt
from time import process_time
from typing import Protocol

from flatlang.base.subset import LARGEST, Fault
from flatlang.engine.fast_paths import Condition, Observer
from flatlang.engine.memory import PAST_THE_LIMIT
from flatlang.engine.snapshots import Snapshot, restore, snapshot
from flatlang.engine.watchdog import Stopped
from flatlang.engine.world import World
from flatlang.kernel.changes import Fingerprint
from flatlang.kernel.shared import (
    CHUNKS,
    FOR_REPEATS,
    FOR_SAMPLES,
    HISTORY_LENGTH,
    KNOWING,
    REPEATS,
    WATCHING,
)
from flatlang.language.code import TICK_HOOKS, Until
from flatlang.language.primitives import Changes

# Beside a tick this slow a fingerprint costs little, so each is remembered for as long as that takes little memory.
SLOW_TICK_SECONDS, MOST_REMEMBERED = 1e-6, 1 << 22
# A round is this many times as long as the run before it.
GROWTH = 2
# Samples are spaced so that they cost about as much as the intervals do, where a tick takes about this long.
WATCHED_TICK_SECONDS = 1e-7


class Player(Protocol):
    def play_unseen(self, ticks: int, condition: Condition | None, observer: Observer | None = None) -> None: ...

    def rules_out_repeats(self) -> bool: ...


class _Failed(Exception):
    """A tick or the condition has met a mistake of the script."""


class Lookout:
    remembered = 1 << 17  # ticks of a run that each have a fingerprint, before it takes over
    slow_tick = SLOW_TICK_SECONDS
    watched_tick = WATCHED_TICK_SECONDS

    def __init__(self, world: World, player: Player, muted: Callable[[], AbstractContextManager[None]]) -> None:
        self._world, self._kernel, self._player, self._muted = world, world.kernel, player, muted
        self.horizon = LARGEST  # no state before this tick is a repeat

    def start_run(self, until: Until, condition: Condition | None) -> None:
        world = self._world
        self._condition, self._watching, self._start = condition, world.registers[WATCHING], world.tick
        self._timed = (world.tick, process_time())
        self._period = self._spacing = 0
        # An `on cell` renumbers the cells of an unbounded world.
        is_steady = world.outline.bounded or not self._kernel.UPDATES_CELLS
        can_help = until.quiet and is_steady and "highway" not in until.verdicts and not world.registers[KNOWING]
        self.horizon = min(world.tick + self.remembered, LARGEST) if can_help else LARGEST

    def end_run(self) -> None:
        self.horizon = LARGEST
        self._origin: Snapshot | None = None
        self._early = memoryview(b"")

    def give_verdict(self) -> None:
        """At the horizon. After a repeat, no verdict ever changes."""
        if self._period:
            self._kernel.note_repeat(self._period, self._watching)
            self.end_run()

    def extend(self, most: int, remaining: int) -> None:
        """Moves the horizon on. It may leave the world there, if that is within `most` ticks."""
        world, tick = self._world, self._world.tick
        if not self._spacing and self._goes_on_remembering(remaining):
            return
        present = self._snapshot()
        try:
            with self._muted():
                self._play_round(present, min(GROWTH * (tick - self._start), remaining, LARGEST - tick))
        except BaseException:
            self._go_to(present)
            raise
        prints = any(Changes.OUTPUT in world.code.functions[hook].effects for hook in TICK_HOOKS)
        if prints or not self._may_stay or world.tick - tick > most:
            self._go_to(present)
        world.registers[WATCHING] = 0 if self._spacing else self._watching

    def _goes_on_remembering(self, remaining: int) -> bool:
        tick, (timed_from, started) = self._world.tick, self._timed
        elapsed, self._timed = tick - self._start, (tick, process_time())
        is_slow = self._timed[1] - started > self.slow_tick * (tick - timed_from) and elapsed < MOST_REMEMBERED
        self.horizon = LARGEST if self._world.registers[REPEATS] else min(tick + elapsed, LARGEST)
        return is_slow or remaining <= elapsed or self.horizon == LARGEST

    # ---- A round

    def _play_round(self, present: Snapshot, ticks: int) -> None:
        world, tick, self._may_stay = self._world, self._world.tick, False
        # A cell that is written out of a skip would look like a change, so there only a proof will do.
        if not self._spacing and not world.skips:
            self._take_over(present)
        if self._spacing:
            balanced = isqrt(int((tick + ticks - self._start) * self._sample_seconds / self.watched_tick))
            self._spacing = max(self._spacing, balanced) if self._watching & FOR_REPEATS else 1
        while True:
            try:
                self._play(ticks, self._condition, self if self._spacing and self._watching & FOR_REPEATS else None)
                break
            except _Failed:
                ticks = world.tick - tick
                self._go_to(present)
        if self._player.rules_out_repeats():
            self.horizon, self._spacing, self._may_stay = LARGEST, 1, True
        elif not self._spacing:
            self.horizon = LARGEST
        elif world.tick == tick:
            # The run ends here, as it is about to find for itself.
            self.horizon = tick + 1
        else:
            self._judge(tick)

    def _take_over(self, present: Snapshot) -> None:
        kernel, tick = self._kernel, self._world.tick
        self._origin, self._origin_tick, self._spacing = present, tick, tick - self._start
        self._early = memoryview(kernel.history[: 2 * kernel.registers[HISTORY_LENGTH]].tobytes()).cast("q")
        self._blank = self._world.call(kernel.blank_print, kernel.word_total())
        # Small tables stay in the cache.
        for name in ("history", "seen"):
            self._world.buffers.define(name, "q", 64)
        self._world.call(kernel.start_comparing, self._world.population)
        self._sampled, self._sample_seconds = [tick], 0.0

    def look(self, remaining: int | None) -> int:
        if self._player.rules_out_repeats():
            return LARGEST
        if self._world.tick - self._sampled[-1] >= self._spacing:
            self._take_sample()
        return self._sampled[-1] + self._spacing - self._world.tick

    def _take_sample(self) -> None:
        started = process_time()
        self._world.call(self._kernel.remember, len(self._sampled), self._fingerprint())
        # The first may have had to be compiled.
        self._sample_seconds = (process_time() - started) * (len(self._sampled) > 1)
        self._sampled.append(self._world.tick)

    def _fingerprint(self) -> Fingerprint:
        self._world.show_cells()
        return self._world.call(self._kernel.whole_print, self._kernel.word_total(), self._blank)

    def _judge(self, cleared: int) -> None:
        """No state was a repeat up to the tick `cleared`."""
        end = self._world.tick
        self._take_sample()
        reached = self._snapshot()
        period, sample = self._find_period()
        self.horizon = LARGEST if period else end
        if period == 1 or (period and self._watching & FOR_REPEATS):
            self._period, self.horizon = period, self._find_onset(cleared - period, sample, period) + period
        self._may_stay = self.horizon >= end
        if self._may_stay:
            self._go_to(reached)

    def _find_period(self) -> tuple[int, int]:
        """With a tick that is on the cycle. The period is 0 if no sample is met."""
        world, first, found = self._world, self._world.tick, (LARGEST, 0)
        with suppress(_Failed):
            while (left := min(first + min(self._spacing, found[0]), LARGEST) - world.tick) > 0:
                world.registers[REPEATS] = 0
                self._play(left, self._kernel.is_repeating, watching=FOR_REPEATS | FOR_SAMPLES)
                if met := world.registers[REPEATS]:
                    found = min(found, (world.tick - self._sampled[met - 1], self._sampled[met - 1]))
        return found if found[0] < LARGEST else (0, 0)

    def _find_onset(self, before: int, onset: int, period: int) -> int:
        """The earliest, given one that is too early and one that will do."""
        assert self._origin
        behind = ahead = self._origin
        while onset - before > 1:
            # Where a tick can be undone, a run comes back to its very start.
            middle = self._start if before < self._start else (before + onset) // 2
            (first, earlier), (second, later) = self._state_at(middle, behind), self._state_at(middle + period, ahead)
            if first == second:
                onset = middle
                if middle == self._start:
                    break
            else:
                before, behind, ahead = middle, earlier, later
        return onset

    def _state_at(self, tick: int, start: Snapshot) -> tuple[Fingerprint, Snapshot]:
        if tick < self._origin_tick:
            at = 2 * (tick - self._start)
            return (self._early[at], self._early[at + 1]), start
        self._go_to(start)
        self._play(tick - self._world.tick, None)
        return self._fingerprint(), self._snapshot()

    # ---- Playing and going back

    def _play(self, ticks: int, until: Condition | None, sampler: Observer | None = None, watching: int = 0) -> None:
        self._world.registers[WATCHING] = watching
        with _script_failures():
            self._player.play_unseen(ticks, until, sampler)

    def _snapshot(self) -> Snapshot:
        return snapshot(self._world, self._world.buffers.copy_pages)

    def _go_to(self, saved: Snapshot) -> None:
        """The chunks stay, in their order, because fingerprints go by the cells' numbers."""
        world, kernel = self._world, self._kernel
        places = kernel.chunk_places[: 2 * world.registers[CHUNKS]].tolist()
        restore(world, saved, world.buffers.load_pages)
        for at in range(2 * world.registers[CHUNKS], len(places), 2):
            kernel.claim_chunk(places[at], places[at + 1])


@contextmanager
def _script_failures() -> Iterator[None]:
    try:
        yield
    except (Fault, NameError, RecursionError) as error:
        if isinstance(error, Stopped) or (isinstance(error, Fault) and error.template.startswith(PAST_THE_LIMIT)):
            raise
        raise _Failed from None
