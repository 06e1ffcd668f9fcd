"""`run`: ticks in slices, so that between two of them a watcher may look and Ctrl-C finds a whole world."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import compress
from time import perf_counter
from typing import TYPE_CHECKING

from flatlang.base.subset import LARGEST, Fault, add
from flatlang.builtins.script import Running
from flatlang.engine.fast_paths import Condition, FastPath, NoProof, Observer, Slice
from flatlang.engine.skips import Skips
from flatlang.engine.tiers import WARM_UP
from flatlang.engine.world import VERDICT_REGISTERS, World
from flatlang.kernel import shared
from flatlang.kernel.shared import COUNT, MARKED_COUNT, ROSTER_ROW, TICK, TICKING, WATCHING
from flatlang.language.code import TICK_HOOKS, Until

if TYPE_CHECKING:
    from flatlang.engine.lookout import Lookout

SLICE_SECONDS = 0.02
# In a `suppose`, a longer run is worth a copy of the cells, without which it cannot take a fast path.
NOTED_TURNS = 50_000
NO_CONDITION = Until()
NO_VERDICTS = memoryview(bytes(8 * len(VERDICT_REGISTERS))).cast("q")
WATCHING_FOR = {"stable": shared.FOR_STABLE, "repeats": shared.FOR_REPEATS}


class Interlude(Exception):
    """An observer raises it to have the world to itself. The run then goes on to its tick, with its verdicts afresh."""

    def __init__(self, act: Callable[[], None]) -> None:
        self.act = act


class Runner(Running):
    turns_without_paths = WARM_UP // 10  # so few do not pay for making them, or for asking them

    def __init__(
        self, world: World, make_paths: Callable[[], list[FastPath]], make_lookout: Callable[[], Lookout | None]
    ) -> None:
        self._world, self._make_paths, self._make_lookout = world, make_paths, make_lookout
        self._asked = (0, NO_CONDITION)  # of the paths, by the latest run
        self._in_use: list[FastPath] = []  # by the latest run: all, or none
        self._turns_of_cells = 0
        self.skips = Skips(world)
        self.observers: list[Observer] = []
        self.condition: Condition | None = None  # of the latest run
        self.is_mid_slice = False  # if a run was stopped so, its last tick is half done
        self._counts: dict[int, int] = {}  # MARKED_COUNT, by the tick at which the plain engine left it
        self._hearers: list[Callable[[int], None]] = []
        world.kernel.COMMANDS_HEARD, world.kernel.tell_commands = False, self._tell_commands

    @cached_property
    def paths(self) -> list[FastPath]:
        """A script that runs no ticks never pays for them."""
        return self._make_paths()

    @cached_property
    def lookout(self) -> Lookout | None:
        return self._make_lookout()

    @property
    def may_end_early(self) -> bool:
        return self.condition is not None

    @contextmanager
    def unobserved(self) -> Iterator[None]:
        before, self.observers, self._hearers = (self.observers, self._hearers), [], []
        try:
            yield
        finally:
            self.observers, self._hearers = before

    @contextmanager
    def hearing_commands(self, hearer: Callable[[int], None]) -> Iterator[None]:
        """It is called with 0 as a `send` starts, and with 1 after each command."""
        self._set_hearers([*self._hearers, hearer])
        try:
            yield
        finally:
            self._set_hearers(self._hearers[:-1])

    def _set_hearers(self, hearers: list[Callable[[int], None]]) -> None:
        self._hearers, self._world.kernel.COMMANDS_HEARD = hearers, bool(hearers)
        self._world.tiers.forget()

    def _tell_commands(self, count: int) -> None:
        for hearer in self._hearers:
            hearer(count)

    def run_out(self) -> None:
        self.run(LARGEST, self._world.kernel.is_deserted)

    def run(self, count: int, condition: Condition | None = None, *handed_over: object) -> None:
        """A count of LARGEST means no end but the condition."""
        world = self._world
        world.made_shape()
        if count < 0:
            raise Fault("cannot run {} ticks\ntime goes only forward; `suppose` puts it back", count)
        last_tick = world.tick + count
        while True:
            try:
                return self._start(count, condition)
            except Interlude as interlude:
                act = interlude.act
            world.clear_tick_flags()
            act()
            count = count if count == LARGEST else min(max(last_tick - world.tick, 0), LARGEST - 1)
            condition = condition and world.generated(condition.__name__)

    def _start(self, count: int, condition: Condition | None) -> None:
        world = self._world
        until = world.code.conditions.get(condition.__name__, NO_CONDITION) if condition else NO_CONDITION
        self.condition, self.is_mid_slice = condition, False
        first_tick = world.tick
        try:
            self._run(count, condition, until, by_repeats=False)
        except NoProof:
            if not world.outline.bounded or world.tick != first_tick:
                raise
            # Here a highway is a repeat of the whole state.
            self._run(count, condition, until, by_repeats=True)

    def _run(self, count: int, condition: Condition | None, until: Until, by_repeats: bool) -> None:
        world = self._world
        world.registers[VERDICT_REGISTERS.start : VERDICT_REGISTERS.stop] = NO_VERDICTS
        world.verdicts_sought += bool(until.verdicts)
        if world.noting and (until.verdicts or world.kernel.UPDATES_CELLS or count * self.tick_weight() > NOTED_TURNS):
            world.stop_noting()
        for_paths, watching = until, 0
        for verdict in until.verdicts:
            watching |= WATCHING_FOR.get(verdict, 0)
        if by_repeats:
            watching |= shared.FOR_REPEATS | shared.FOR_CYCLE
            for_paths = replace(until, verdicts=until.verdicts - {"highway"})
        world.registers[WATCHING] = watching | shared.FOR_SUPPOSE * bool(world.noting)
        lookout = None
        if watching:
            world.call(world.kernel.start_comparing, world.population)
            if lookout := self.lookout:
                lookout.start_run(for_paths, condition)
        self._asked = (count, for_paths)
        self._in_use = self.paths if until.verdicts or world.skips or self._is_worth_paths(count) else []
        self._start_paths(count, for_paths, condition)
        world.registers[TICKING] = 1
        try:
            self._run_slices(count, condition, until, lookout)
        finally:
            self._end_paths()
            if lookout:
                lookout.end_run()
        world.registers[TICKING] = 0
        world.registers[WATCHING] &= shared.FOR_SUPPOSE

    def _is_worth_paths(self, count: int) -> bool:
        """Those for `on cell` pay over many runs, and a stencil must be checked before each. Others serve one run."""
        turns = count * self.tick_weight()
        if self._world.kernel.UPDATES_CELLS:
            turns = self._turns_of_cells = self._turns_of_cells + turns
        return turns >= self.turns_without_paths or self._world.kernel.STENCILLED

    def _start_paths(self, count: int, until: Until, condition: Condition | None) -> None:
        for path in self._in_use:
            path.start_run(count, until, condition)

    def _end_paths(self) -> None:
        self._counts, self._world.registers[MARKED_COUNT] = {}, shared.NOT_KEPT
        self._world.watchdog.end_slice()
        for path in self._in_use:
            path.end_run()

    def play_unseen(self, ticks: int, condition: Condition | None, observer: Observer | None = None) -> None:
        """A part of the latest run, for the lookout, with its condition or one that reads only verdicts."""
        count, until = self._asked
        if condition is not self.condition:
            until = Until(until.verdicts)
        with self.unobserved():
            self.observers += [observer] if observer else []
            self._start_paths(count, until, condition)
            try:
                self._run_slices(ticks, condition, until)
            finally:
                self.is_mid_slice = False
                self._end_paths()

    def rules_out_repeats(self) -> bool:
        return any(path.rules_out_repeats for path in self.paths)

    def _run_slices(
        self, count: int, condition: Condition | None, until: Until, lookout: Lookout | None = None
    ) -> None:
        world, remaining, size = self._world, count, 16
        while True:
            if lookout and world.tick == lookout.horizon:
                lookout.give_verdict()
            most = remaining
            for observer in self.observers:
                most = min(most, observer.look(None if count == LARGEST and remaining else remaining))
            if remaining == 0:
                return
            world.watchdog.poll()
            if lookout and lookout.horizon < LARGEST:
                if (first_tick := world.tick) == lookout.horizon:
                    self._end_paths()
                    lookout.extend(most, remaining)
                    self._start_paths(*self._asked, condition)
                    remaining -= world.tick - first_tick
                    continue
                most = min(most, lookout.horizon - world.tick)
            if until.timeless and until.verdicts <= {"highway"} and self.is_idle():
                remaining = self._pass_time(remaining, count == LARGEST, condition)
                continue
            first_tick, started = world.tick, perf_counter()
            self.is_mid_slice = True
            world.watchdog.start_slice()
            is_over = self._run_slice(min(size, most), most, remaining, condition, until)
            world.watchdog.end_slice()
            self.is_mid_slice = False
            ticks = world.tick - first_tick
            seconds = perf_counter() - started
            for path in self._in_use:
                path.after_slice(ticks, seconds)
            if not (remaining := 0 if is_over else remaining - ticks):
                continue
            if seconds > SLICE_SECONDS / 2:
                size = max(min(size, ticks) // 2, 1)
            else:
                size = max(size, min(size, ticks) * (16 if seconds < SLICE_SECONDS / 50 else 4))

    def _run_slice(self, ticks: int, most: int, remaining: int, condition: Condition | None, until: Until) -> bool:
        """Gives true if the condition ends the run."""
        world, first_tick = self._world, self._world.tick
        if condition and until.steady and condition():
            return True
        part = Slice(ticks, most, remaining, ticks if condition else remaining, self._active_agents())
        for rank, path in enumerate(self._in_use):
            if not (left := path.advance(part)):
                for earlier in self._in_use[:rank]:
                    earlier.after_plain_ticks(world.tick - first_tick, part)
                return False
            if left < LARGEST:
                part = part._replace(ticks=min(part.ticks, left), expected=min(part.expected, left))
        world.show_cells()
        if world.skips and world.kernel.UPDATES_CELLS:
            self.skips.write_out()
        is_heavy = until.heavy or not world.code.heavy.isdisjoint(TICK_HOOKS)
        weight = WARM_UP if is_heavy else part.expected * self._tick_weight(part.active_agents)
        if world.outline.keeps_count:
            world.registers[MARKED_COUNT] = self._counts.get(world.tick, shared.NOT_COUNTED)
        is_over = world.call(world.kernel.run_ticks, weight, part.ticks, condition or world.kernel.never)
        self._counts, world.registers[MARKED_COUNT] = {world.tick: world.registers[MARKED_COUNT]}, shared.NOT_KEPT
        taken = world.tick - first_tick
        for path in self._in_use:
            path.after_plain_ticks(taken, part)
        return is_over

    def _active_agents(self) -> int:
        kernel = self._world.kernel
        return sum(compress(kernel.roster[COUNT::ROSTER_ROW], kernel.ACTIVE))

    def tick_weight(self) -> int:
        """In turns of a loop."""
        return self._tick_weight(self._active_agents())

    def _tick_weight(self, active_agents: int) -> int:
        kernel = self._world.kernel
        cells: int = kernel.cell_total() if kernel.UPDATES_CELLS else 0
        return 1 + 2 * active_agents + 4 * cells

    def is_idle(self) -> bool:
        return not self._world.outline.world.events and not self._active_agents()

    def _pass_time(self, remaining: int, is_endless: bool, condition: Condition | None) -> int:
        if condition and condition():
            return 0
        if is_endless:
            raise Fault("this run would never end, because nothing steps\ngive an agent an `on step`, and spawn it")
        self._world.registers[TICK] = add(self._world.tick, remaining)
        return 0
