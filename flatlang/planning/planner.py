"""`plan`: takes an agent and a goal, searches by running the script's own handlers on trial, and leaves a plan."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from flatlang.base import limits
from flatlang.base.subset import Fault
from flatlang.builtins.plans import Plan
from flatlang.builtins.script import Planning
from flatlang.engine.tiers import WARM_UP
from flatlang.engine.watchdog import Stopped
from flatlang.kernel.shared import FIELDS, ORDER_SEEN
from flatlang.language.outline import WORLD
from flatlang.planning.face import PlannerKernel
from flatlang.planning.kernel import search, trials
from flatlang.planning.knowledge import KnowledgeTracker, Unseen
from flatlang.planning.reach import reaches
from flatlang.planning.settings import Setting
from flatlang.planning.stage import FIRST_WORDS, Stage

BUFFERS = ("visits", "visit_table", "plan_keys", "tallies", "beliefs", "believed", "choices", "outcomes")

# Opening a state on CPython takes as long as this many turns of a plain loop.
STATE_WEIGHT = 40

TOO_MANY_STATES = (
    "`plan` has tried the limit of {:,} states without an answer\n"
    "a `var` that counts and is read makes every state a new one, unless the plan is `minimizing` it and only bounds it"
)


class Planner(Planning):
    def __init__(self, tracker: KnowledgeTracker) -> None:
        self._tracker = tracker

    def plan(self, agent: int, goal: Callable[..., Any], obey: Callable[..., Any], field_key: str, *_: object) -> Plan:
        if not self._tracker.world.kernel.is_alive(agent):
            return Plan()
        with self._tracker.muted():
            return Search(self._tracker, agent, goal, obey, field_key).run()


class Search:
    def __init__(
        self, tracker: KnowledgeTracker, agent: int, goal: Callable[..., Any], obey: Callable[..., Any], field_key: str
    ) -> None:
        self._tracker, self._world, self._kernel = tracker, tracker.world, PlannerKernel(tracker.world)
        self._agent, self._goal, self._obey = agent, goal, obey
        outline, known = self._world.outline, self._world.code.analysed(reaches)
        self._commands = outline.owners[self._kernel.kind_of(agent)].commands
        self._reach = known[goal.__name__].joined(known[obey.__name__])
        self._settings = [setting for setting in tracker.settings() if setting.get((agent, 0), 1) & 1]
        self._cost_word, self._is_cost_state = 0, False
        if field := next((field for field in outline.fields if field.key == field_key), None):
            self._cost_word = (0 if field.owner == WORLD else agent) * self._kernel.RECORD + FIELDS + field.slot
            if field in self._reach.weighed:
                self._is_cost_state = True
                self._reach.consulted.add(field)

    def run(self) -> Plan:
        """Starts again whenever it learns that its view of the world was too simple."""
        plan = None
        while plan is None:
            stage = self._tracker.stage_for(self._reach, self._settings, self._agent)
            with stage.watching():
                try:
                    with stage.trying():
                        plan = self._attempt(stage)
                finally:
                    self._kernel.drop_new_chunks()
        return plan

    def _attempt(self, stage: Stage) -> Plan | None:
        trial, goal_reach = self._kernel.trial, self._world.code.analysed(reaches)[self._goal.__name__]
        trial[trials.SEEKER], trial[trials.COMMAND_COUNT] = stage.cast.index(self._agent), len(self._commands)
        trial[trials.COST_WORD], trial[trials.COST_START] = self._cost_word, self._kernel.agents[self._cost_word]
        trial[trials.GOAL_ACTS], trial[trials.COST_IS_STATE] = bool(goal_reach.changed), self._is_cost_state
        self._ignore_idle_fields()
        try:
            if len(self._settings) == 1 and not self._cost_word:
                return self._search(stage, self._kernel.fewest_commands)
            # Costs can drift apart between settings for ever, so first see that the goal can be reached at all.
            if self._cost_word and not self._is_cost_state and len(self._settings) > 1:
                plan = self._search(stage, self._kernel.best_strategy, False)
                if not (plan and plan.found):
                    return plan
            return self._search(stage, self._kernel.best_strategy, True)
        except Unseen as unseen:
            self._settings = self._tracker.split(self._settings, unseen.args, self._tracker.field_of(unseen))
            return None

    def _ignore_idle_fields(self) -> None:
        """A count of moves that nothing looks at would make every state a new one."""
        row = self._kernel.member_words()
        for kind in self._world.outline.owners:
            for field in kind.fields.values():
                for word in range(field.words):
                    is_idle = field not in self._reach.consulted and not field.hidden
                    self._kernel.idle_words[kind.number * row + 1 + field.slot + word] = is_idle

    def _search(self, stage: Stage, plain: Callable[..., tuple[int, int]], *options: bool) -> Plan | None:
        """On CPython while the search is small, and then again in machine code."""
        world, kernel = self._world, self._kernel
        is_heavy = self._obey.__name__ in world.code.heavy
        function = world.tiers.choose(plain.__name__, WARM_UP if is_heavy else 0)
        is_warming = world.tiers.jit and function is plain
        kernel.trial[trials.MOST_STATES] = min(
            WARM_UP // STATE_WEIGHT if is_warming else limits.PLAN_STATES, limits.PLAN_STATES
        )
        with self._seeded(stage):
            outcome, work = self._call(function, *options)
            if outcome >= 0:
                commands = kernel.sure_commands() if options else kernel.route_to(outcome)[::-1]
        world.tiers.choose(plain.__name__, WARM_UP if outcome == search.OUT_OF_STATES else work * STATE_WEIGHT)
        if outcome == search.OUT_OF_STATES and not is_warming:
            raise Fault(TOO_MANY_STATES, limits.PLAN_STATES)
        if outcome == search.ORDER_MATTERS:
            seen = world.registers[ORDER_SEEN]
            self._reach.ordered.update(kind.name for kind in world.outline.owners if seen >> kind.number % 63 & 1)
        if outcome < 0:
            return Plan() if outcome == search.NO_PLAN else None
        return Plan(tuple(self._commands[command] for command in commands), outcome if options else len(commands), True)

    def _call(self, function: Callable[..., tuple[int, int]], *options: bool) -> tuple[int, int]:
        try:
            return function(self._goal, self._obey, *options)
        except Fault as fault:
            if not isinstance(fault, Stopped):
                kind = self._world.outline.owners[self._kernel.kind_of(self._agent)].name
                place = self._kernel.place_of(self._agent)
                fault.add_note(f"this happened while planning, in a trial that had the {kind} at {place}")
            raise

    @contextmanager
    def _seeded(self, stage: Stage) -> Iterator[None]:
        """Each setting is one of the first visits."""
        world, kernel = self._world, self._kernel
        try:
            for name in BUFFERS:
                world.buffers.define(name, "q", max(len(self._commands), FIRST_WORDS))
            kernel.plan_keys[: len(self._commands)] = array("q", map(world.texts.code, self._commands))
            kernel.trial[trials.STATE_COUNT] = 0
            for setting in self._settings:
                self._seed(stage, setting)
            yield
        finally:
            for name in BUFFERS:
                world.buffers.drop(name)

    def _seed(self, stage: Stage, setting: Setting) -> None:
        kernel = self._kernel
        kernel.notice()
        kernel.load_state(0)
        stage.hide(setting)
        if self._cost_word and not self._is_cost_state:
            kernel.agents[self._cost_word] = 0
        kernel.visit_of(kernel.notice())
