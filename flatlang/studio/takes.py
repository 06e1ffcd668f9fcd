"""Runs a script as `flatlang run` does, but holds it at each moment, where the user may look and change the world.

A set-up and a list of changes settle all that happens, so any earlier moment is found by playing them again.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from time import monotonic
from typing import NamedTuple, NoReturn, Protocol

from flatlang.api import Interpreter
from flatlang.base.diagnostics import FlatError
from flatlang.base.subset import LARGEST
from flatlang.compile.compiler import Script
from flatlang.engine.running import NO_CONDITION, Interlude
from flatlang.engine.snapshots import Snapshot, restore, snapshot
from flatlang.engine.tiers import Tiers
from flatlang.engine.watchdog import Stopped
from flatlang.language.code import TICK_HOOKS, Until
from flatlang.recording.following import Follower
from flatlang.runtime.console import Report
from flatlang.studio.messages import Setup
from flatlang.studio.transcript import Transcript

# A run is marked this often, so that a step back in it replays only a little.
MARK_SECONDS, MOST_MARKS, MARKED_BYTES = 0.2, 8, 32 * 2**20
LIGHT_TICK = 20_000  # turns of a loop
CUT = "the rest of the script is left out; Reset starts it again"


class Position(NamedTuple):
    moment: int
    is_after_script: bool = False


@dataclass(eq=False)
class Change:
    act: Callable[[Take], None]
    is_lasting: bool = False  # it is a change of the rules, which a step back keeps
    runs_code: bool = True
    starts: bool = True  # otherwise it goes on with the one before, and is undone with it
    at: Position = Position(0)
    reached: int = 0  # the moment at which it ended
    end: int = LARGEST  # that at which it is to be stopped


class Director(Protocol):
    def attend(self, take: Take) -> int:
        """The take is held for as long as this lasts. It gives the moments that may pass, or 0 to be called again."""

    def glance(self, take: Take) -> bool:
        """Where the take cannot be held. It gives whether an entry that is running should stop."""


class ScriptCut(Exception):
    """The script's own statements cannot go on. The world can."""


class RunMark(NamedTuple):
    moment: int
    world: Snapshot
    reports: dict[str, Report]
    printed: Transcript


class Take(Follower):
    session: Interpreter

    def __init__(
        self, setup: Setup, script: Script, changes: Iterable[Change] = (), goal: Position | None = None
    ) -> None:
        self.printed = Transcript()
        super().__init__(Interpreter(input=setup.input, output=self.printed, params=setup.params, seed=setup.seed))
        self.session.console.prints_ticking_reports, self.session.input.rewindable = False, True
        self.setup, self.script = setup, script
        self.edited = script  # as its latest edit has it
        self.changes: list[Change] = []
        self.coming = deque(changes)
        self.goal = goal  # of a replay that is under way
        self.failure: FlatError | None = None
        self.is_after_script = self.is_in_run = self.is_cut = False
        self.has_halted = False  # whether the latest change was stopped at a moment
        self.commands = 0  # that have been sent
        self.planned = 0  # the ticks of the script's latest run, if it says
        self._change: Change | None = None  # that is being made
        self.held_at = -1  # the latest moment that it has left behind
        self._allowed = 1
        self._ticked: Script | None = None  # the latest script that has had a moment
        self._marks: deque[RunMark] = deque(maxlen=MOST_MARKS)
        self._mark_due = 0.0
        self._way_back: RunMark | None = None

    @property
    def position(self) -> Position:
        return Position(self.moments, self.is_after_script)

    @property
    def can_tick(self) -> bool:
        return self.failure is None and self.world.shape is not None and not self.session.runner.is_idle()

    @property
    def _until(self) -> Until:
        condition = self.session.runner.condition
        return self.world.code.conditions.get(condition.__name__, NO_CONDITION) if condition else NO_CONDITION

    def play(self, director: Director) -> None:
        """After the script, ticks go on for as long as anything steps. Only an exception from the director ends it."""
        self._director, session = director, self.session
        with self.following():
            self._attempt(self._run_script)
            self.is_after_script, self.planned = True, 0
            while True:
                self.is_in_run, self._tick = False, None
                self._marks.clear()
                with session.guarding():
                    self._hold()
                if self.can_tick:
                    self._attempt(self._tick_on)

    def _run_script(self) -> None:
        try:
            self.session.run(self.script)
        finally:
            self.session.begin()  # if a param was refused, it has no script yet

    def _tick_on(self) -> None:
        with self.session.guarding(), self.session.explaining():
            self.session.runner.run(LARGEST)

    def _attempt(self, action: Callable[[], None]) -> None:
        try:
            action()
        except ScriptCut:
            self.is_cut = True
            self.world.clear_tick_flags()
        except FlatError as error:
            if self._tick is not None:
                self.moments += max(self.world.tick - self._tick, 0)
            self.fail(error)

    def release(self) -> None:
        """Gives back its memory now, since the collector of cycles goes by counts and not by sizes."""
        self._marks.clear()
        for name in [*self.world.buffers.blocks]:
            self.world.buffers.drop(name)

    def cut(self) -> NoReturn:
        self.printed.note(CUT)
        raise ScriptCut

    def fail(self, error: FlatError) -> None:
        self.failure = self.failure or error
        self.printed.complain(error)

    # ---- Moments

    def look(self, remaining: int | None) -> int:
        self.world.tiers.warm_up = Tiers.warm_up
        self.is_in_run = True
        try:
            return super().look(remaining)
        finally:
            self.is_in_run = False

    def _commanded(self, count: int) -> None:
        self.commands += 0 if self.session.console.muted else count
        super()._commanded(count)

    def observe(self, remaining: int | None) -> int:
        if self._change:
            if remaining != 0 and (self._director.glance(self) or self.moments >= self._change.end):
                self.has_halted, self._change.end = True, self.moments
                raise Stopped("stopped")
            return self._change.end - self.moments
        if remaining == 0:
            # What follows a run, such as a report, belongs to its last tick.
            self._marks.clear()
            return 1
        if self.is_after_script and not self.can_tick:
            raise ScriptCut
        if self.moments > self.held_at:
            self.planned = max(remaining or 0, self.planned)
            self._allowed = self._hold()
            self.held_at = self.moments
            self._put_off_compiling()
        return self._allowed

    def _put_off_compiling(self) -> None:
        """The first tick under a new script shows sooner on CPython, if it is light."""
        world, is_new, self._ticked = self.world, self.edited is not self._ticked, self.edited
        is_light = is_new and not self._until.heavy and world.code.heavy.isdisjoint(TICK_HOOKS)
        is_light = is_light and self.session.runner.tick_weight() < LIGHT_TICK
        world.tiers.warm_up = LARGEST if is_light and self.is_in_run else Tiers.warm_up
        self._allowed = 1 if is_light else self._allowed

    def _hold(self) -> int:
        while True:
            if self._way_back:
                raise Interlude(self._go_back)
            if self.coming and self.coming[0].at <= self.position:
                if self.is_in_run:
                    raise Interlude(self._make_change)
                # Another command or another handler would upset the `send` that is held.
                if self.coming[0].runs_code and not self.is_after_script:
                    self.cut()
                self._make_change()
                continue
            self._mark()
            is_stuck = self.is_after_script and not self.can_tick
            if self.goal and not is_stuck and (self.coming or self.position < self.goal):
                self._director.glance(self)
                return max((self.coming[0].at if self.coming else self.goal).moment - self.moments, 1)
            self.goal = None
            if allowed := self._director.attend(self):
                return allowed

    # ---- Changes

    def change(self, change: Change) -> None:
        """It is made once the director lets go."""
        change.at = self.position
        self.coming.append(change)

    def _make_change(self) -> None:
        change = self._change = self.coming.popleft()
        self._tick, self._mark_due, self.has_halted = None, 0.0, False
        self._marks.clear()
        self.changes.append(change)
        try:
            with self.session.guarding(), self.session.explaining():
                change.act(self)
        except FlatError as error:
            self.printed.complain(error)
        finally:
            change.reached, self._change, self._tick = self.moments, None, None

    def forget_change(self) -> None:
        """That which is being made, once the world is as it was before it."""
        if self._change:
            self.moments = self.changes.pop().at.moment

    # ---- Going back

    def earlier(self, moment: int) -> Take:
        """One that will play up to that moment. Changes of the rules stay, so that the user can see the difference."""
        goal, kept = Position(moment), []
        for change in self.changes:
            if change.is_lasting:
                kept.append(replace(change, at=change.at if change.at.moment <= moment else goal))
            elif change.at.moment < moment or change.reached == moment:
                kept.append(replace(change, end=moment if change.reached > moment else change.end))
        return Take(self.setup, self.script, kept, goal)

    def _mark(self) -> None:
        world = self.world
        if not self.is_in_run or monotonic() < self._mark_due or self._marks and self._marks[-1].moment >= self.moments:
            return
        # A snapshot does not hold the states that verdicts remember.
        if not self._until.verdicts and sum(map(len, world.buffers.blocks.values())) < MARKED_BYTES:
            reports = dict(self.session.console.reports)
            self._marks.append(RunMark(self.moments, snapshot(world), reports, self.printed.copy()))
        self._mark_due = monotonic() + MARK_SECONDS

    def go_back_in_run(self, moment: int) -> bool:
        """Whether it can, from a mark. It goes once the director lets go."""
        while self._marks and self._marks[-1].moment > moment:
            self._marks.pop()
        if self._marks and self.is_in_run:
            self._way_back, self.goal = self._marks[-1], Position(moment)
        return self._way_back is not None

    def _go_back(self) -> None:
        mark, self._way_back = self._way_back, None
        assert mark
        restore(self.world, mark.world)
        self.world.clear_tick_flags()
        self.session.console.reports = dict(mark.reports)
        self.printed.become(mark.printed)
        self.moments, self.held_at, self._tick = mark.moment, -1, None
