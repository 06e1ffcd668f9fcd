"""`plan`: takes agents and clauses, searches by running the script's own handlers on trial, and leaves a plan."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any, NamedTuple

from flatlang.base import limits
from flatlang.base.subset import LARGEST, Fault, bits_of_real, real_of_bits
from flatlang.builtins.plans import Plan
from flatlang.builtins.script import Handler, Planning
from flatlang.engine.memory import PAST_THE_LIMIT
from flatlang.engine.tiers import WARM_UP
from flatlang.engine.watchdog import Stopped
from flatlang.kernel.shared import FIELDS, ORDER_SEEN
from flatlang.language.outline import WORLD
from flatlang.language.types import REAL
from flatlang.planning.deadlines import last_tick
from flatlang.planning.face import PlannerKernel
from flatlang.planning.kernel import agenda, search, steps, trials, visits
from flatlang.planning.kernel.strategy import REAL_PARTS
from flatlang.planning.knowledge import KnowledgeTracker, Unseen
from flatlang.planning.reach import Reach, reaches
from flatlang.planning.stage import Stage, blank, defining

ROUTE_BUFFERS = blank(
    "q", "pages", "page_table", "ways_back", "holdings", "outlooks", "ties", "bundles", "open_bundles"
)
STRATEGY_BUFFERS = blank("q", "tallies", "beliefs", "believed", "choices", "outcomes")

# Opening a state on CPython takes as long as this many turns of a plain loop.
STATE_WEIGHT = 40
TICK_WEIGHT = 4  # for each agent, in a tick after a command

TOO_MANY_STATES = (
    "`plan` has tried the limit of {:,} states without an answer\n"
    "a `var` that counts and is read makes every state a new one, unless the plan is `minimizing` it and only bounds it"
)
LIMIT_TITLES = (PAST_THE_LIMIT, "`plan` has ")
UNSURE = (
    "`hidden` fields leave the world in doubt, so a plan cannot have several agents, `estimating`, `quickly` or "
    "`ticking`\nplan for one agent, with `minimizing`, `avoiding` and `within` only"
)


class Request(NamedTuple):
    """A `plan` as the checker hands it over. Each clause is a function of the agent."""

    who: int | list[int]
    obey: Handler
    goal: Handler
    avoid: Handler | None
    estimate: Handler | None
    within: Handler | None
    guess: Handler | None  # how much of the goal still fails
    field_key: str
    is_quick: bool
    is_ticking: bool


class Progress(NamedTuple):
    states: int
    cost: float  # of the way that is being followed


Observer = Callable[[Progress | None], None]  # hears None when a search is over


class Planner(Planning):
    def __init__(self, tracker: KnowledgeTracker) -> None:
        self._tracker = tracker
        self.observers: list[Observer] = []

    def plan(self, *arguments: Any) -> Plan:
        request = Request(*arguments[: len(Request._fields)])
        if isinstance(request.who, int) and not self._tracker.world.kernel.is_alive(request.who):
            return Plan()
        with self._tracker.muted():
            return Search(self._tracker, request, self.observers).run()


class Search:
    def __init__(self, tracker: KnowledgeTracker, request: Request, observers: list[Observer]) -> None:
        self._observers = observers
        self._tracker, self._world, self._request = tracker, tracker.world, request
        world, who = self._world, request.who
        kernel = self._kernel = PlannerKernel(world)
        kernel.enlarge = self._enlarge
        self._seeker = who if isinstance(who, int) else 0
        self._movers = [who] if isinstance(who, int) else [*filter(kernel.is_alive, dict.fromkeys(who))]
        self._kind = next(kind for kind in world.outline.owners if request.obey.__name__ == f"obey_{kind.number}")
        self._estimate = request.estimate or request.guess
        self._reach = self._reach_of(request.obey, request.goal, request.avoid, request.estimate)
        if request.is_ticking:
            self._reach = self._reach.joined(self._reach_of(kernel.run_tick))
            if kernel.UPDATES_CELLS:
                kernel.write_out_skips()
            # A stencil fits only the run that it was last checked for. The next run puts it back.
            if kernel.STENCILLED:
                kernel.STENCILLED = False
                world.tiers.forget()
        self._settings = [each for each in tracker.settings() if not self._seeker or each.get((self._seeker, 0), 1) & 1]
        self._field = field = next((field for field in world.outline.fields if field.key == request.field_key), None)
        self._is_real = bool(field and field.type == REAL)
        self._cost_word = (field.owner != WORLD) * self._seeker * kernel.RECORD + FIELDS + field.slot if field else 0
        if field in self._reach.weighed:
            self._reach.consulted.add(field)
        self._may_be_hopeless = bool(field and field not in self._reach.weighed and not request.within)

    def _reach_of(self, *functions: Handler | None) -> Reach:
        known = self._world.code.analysed(reaches)
        return reduce(Reach.joined, [known[function.__name__] for function in functions if function] or [Reach()])

    def _enlarge(self, name: str, items: int) -> None:
        self._world.buffers.grow(name, items)
        self._world.buffers.prefer_large_pages(name)

    def _progress(self) -> Progress:
        trial = self._kernel.trial
        return Progress(trial[trials.STATE_COUNT], self._cost_of(trial[trials.PRICE_SO_FAR]))

    def _cost_of(self, price: int) -> float:
        if not self._is_real:
            return price
        return price / REAL_PARTS if self._is_in_doubt else real_of_bits(price)

    def _price_of(self, cost: float) -> int:
        if self._is_real and not self._is_in_doubt:
            return bits_of_real(cost + 0.0)
        return min(round(min(cost, LARGEST) * REAL_PARTS) if self._is_real else math.floor(cost), LARGEST)

    @property
    def _is_in_doubt(self) -> bool:
        return len(self._settings) > 1

    def run(self) -> Plan:
        """Starts again whenever it learns that its view of the world was too simple, or that it needs machine code."""
        plan, kinds = None, [] if self._seeker else [self._kind.number]
        while plan is None:
            stage = self._tracker.stage_for(self._reach, self._settings, self._seeker, *kinds)
            with stage.watching():
                try:
                    with stage.trying():
                        plan = self._attempt(stage)
                finally:
                    self._kernel.drop_new_chunks()
        return plan

    def _attempt(self, stage: Stage) -> Plan | None:
        request, kernel = self._request, self._kernel
        most = request.within(self._seeker) if request.within else None
        if not self._settings or (most is not None and most < 0):
            return Plan()
        kernel.load_scene(0)
        self._set_up(most)
        keys = [*map(self._world.texts.code, self._kind.commands)]
        blanks = STRATEGY_BUFFERS if self._is_in_doubt else ROUTE_BUFFERS
        start, held = kernel.state_in(0), kernel.trial[trials.COST_START]
        idle_bits = self._idle_bits()
        kernel.HAS_IDLE_BITS = any(idle_bits)
        with defining(self._world, blanks, movers=self._movers, plan_keys=keys, idle_bits=idle_bits):
            try:
                return self._strategy(stage) if self._is_in_doubt else self._route(stage)
            except Unseen as unseen:
                self._settings = self._tracker.split(self._settings, unseen.args, self._tracker.field_of(unseen))
                return None
            except (Fault, MemoryError) as error:
                # The parts of a goal may guard one another, as in `any(Box) and first(Box).x == 3`.
                if self._estimate is request.guess is not None and not _is_limit(error):
                    self._estimate = None
                    return None
                for note in (self._how_far(), self._advice()) if _is_limit(error) else [self._where()]:
                    error.add_note(note)
                raise
            finally:
                kernel.enter_state(start, held)

    def _set_up(self, most: float | None) -> None:
        request, kernel, trial = self._request, self._kernel, self._kernel.trial
        trial[trials.SEEKER], trial[trials.WALKER] = self._seeker, 0 if self._is_in_doubt else self._seeker
        trial[trials.MOVER_COUNT], trial[trials.COMMAND_COUNT] = len(self._movers), len(self._kind.commands)
        trial[trials.COST_WORD], trial[trials.COST_START] = self._cost_word, kernel.agents[self._cost_word]
        kernel.COST_IS_STATE, kernel.COST_IS_REAL = self._field in self._reach.weighed, self._is_real
        kernel.IS_MINIMIZING = bool(self._field)
        # The cheapest way to a state need not be the soonest.
        has_deadline = request.is_ticking and self._reach.has_deadline
        kernel.TICK_COUNTS = (request.is_ticking and self._reach.is_timed) or (has_deadline and bool(self._field))
        kernel.TICK_IS_LENGTH = has_deadline and not kernel.TICK_COUNTS
        kernel.CLAUSES_ACT = bool(self._reach_of(request.goal, request.avoid, request.estimate).changed)
        trial[trials.MOST_PRICE] = LARGEST if most is None else self._price_of(most)
        # Those who take commands are like one another, but not like those who take none.
        for agent in self._movers:
            kernel.cast_tags[agent] = kernel.cast_tags[agent] or -1
        # A count of moves that nothing looks at would make every state a new one.
        for kind in self._world.outline.owners:
            for field in kind.fields.values():
                is_idle = field not in self._reach.consulted and not field.hidden
                for word in self._world.records.words_of(field):
                    kernel.idle_words[kind.number * kernel.row_words() + 1 + word - FIELDS] = is_idle

    def _idle_bits(self) -> list[int]:
        layout, reach = self._world.layout, self._reach
        mask = bytearray(layout.size)
        for field in self._world.outline.cells.values() if "cell" in reach.changed and not reach.sees_marks else ():
            for slot in () if field in reach.consulted else map(layout.slots.__getitem__, layout.slots_of(field)):
                mask[slot.byte : slot.byte + slot.size] = b"\xff" * slot.size
        return [*memoryview(mask * 8).cast("q")]

    def _route(self, stage: Stage) -> Plan | None:
        request, kernel, trial = self._request, self._kernel, self._kernel.trial
        most, is_bounded = trial[trials.MOST_PRICE], self._field in self._reach_of(request.goal).consulted
        is_bounded |= kernel.TICK_IS_LENGTH
        manner = search.BY_COST if self._field else search.BY_LENGTH
        manner = search.GREEDILY if request.is_quick else search.BY_ESTIMATE if request.estimate else manner
        if manner == search.BY_ESTIMATE and self._is_real and most != LARGEST:
            most = bits_of_real(real_of_bits(most) * (1 + search.SLACK) + search.SLACK)
        kernel.SEARCH_MANNER, trial[search.LAST_MAJOR] = manner, LARGEST if request.is_quick else most
        kernel.REOPENS = is_bounded or bool(request.within) if request.is_quick else manner == search.BY_COST
        kernel.LOOKS_OUT = bool(request.avoid or self._estimate)
        kernel.OUTLOOK_BY_SCENE = self._is_by_scene(request.avoid, self._estimate)
        kernel.GOAL_BY_SCENE = self._is_by_scene(request.goal) and not is_bounded
        trial[search.MOST_LENGTH], trial[visits.VISIT_COUNT] = LARGEST, 1
        goal = self._world.code.functions[request.goal.__name__]
        trial[search.LAST_TICK] = last_tick(goal.body[-1], self._world.names)
        kernel.bundles[agenda.BUNDLE_ROOM] = agenda.TAKEN
        stage.hide(self._settings[0])
        clauses = (request.goal, request.avoid or kernel.avoid_nothing, self._estimate or kernel.estimate_nothing)
        tick = kernel.try_tick if request.is_ticking else kernel.skip_tick
        return self._search(kernel.best_route, *clauses, request.obey, tick)

    def _is_by_scene(self, *clauses: Handler | None) -> bool:
        return not self._seeker or self._kind.name not in self._reach_of(*clauses).located

    def _strategy(self, stage: Stage) -> Plan | None:
        request, kernel = self._request, self._kernel
        if request.estimate or request.is_quick or request.is_ticking or not self._seeker:
            raise Fault(UNSURE)
        for setting in self._settings:
            kernel.load_scene(0)
            stage.hide(setting)
            kernel.scene_after(kernel.notice_what_counts())
        # Costs can drift apart between settings for ever, so first see that the goal can be reached at all.
        is_priced = not self._may_be_hopeless
        avoid = request.avoid or kernel.avoid_nothing
        plan = self._search(kernel.best_strategy, request.goal, avoid, request.obey, is_priced)
        if plan and plan.found and not is_priced:
            self._may_be_hopeless, plan = False, None
        return plan

    def _search(self, plain: Callable[..., tuple[int, list[int]]], *arguments: Handler | bool) -> Plan | None:
        """On CPython while the search is small, and then again in machine code."""
        world, request = self._world, self._request
        is_heavy = request.obey.__name__ in world.code.heavy or (request.is_ticking and self._kernel.UPDATES_CELLS)
        function = world.tiers.choose(plain.__name__, WARM_UP if is_heavy else 0)
        is_warming = world.tiers.jit and function is plain
        weight = STATE_WEIGHT + TICK_WEIGHT * world.population * len(self._kind.commands) * request.is_ticking
        most = WARM_UP // weight if is_warming else LARGEST
        self._kernel.trial[trials.MOST_STATES] = min(most, limits.PLAN_STATES)
        with self._observed():
            outcome, route = function(*arguments)
        states, cost = self._progress()
        world.tiers.choose(plain.__name__, WARM_UP if outcome == steps.OUT_OF_STATES else states * weight)
        if outcome == steps.OUT_OF_STATES and not is_warming:
            raise Fault(TOO_MANY_STATES, limits.PLAN_STATES)
        if outcome == steps.ORDER_MATTERS:
            seen = world.registers[ORDER_SEEN]
            self._reach.ordered.update(kind.name for kind in world.outline.owners if seen >> kind.number % 63 & 1)
        if outcome != steps.PLAN_FOUND:
            return Plan(states=states) if outcome == steps.NO_PLAN else None
        commands = self._kind.commands
        pairs = [(self._movers[step // len(commands)], commands[step % len(commands)]) for step in route]
        return Plan(tuple(pair[1] if self._seeker else pair for pair in pairs), cost, True, states)

    # ---- Words for the user

    @contextmanager
    def _observed(self) -> Iterator[None]:
        watchdog = self._world.watchdog
        listener = watchdog.listener

        def tell(progress: Progress | None) -> None:
            for observer in self._observers:
                observer(progress)

        watchdog.listener = listener or (lambda: tell(self._progress()))
        try:
            yield
        finally:
            watchdog.listener = listener
            tell(None)

    def _where(self) -> str:
        trial = f", in a trial that had the {self._kind.name} at {self._kernel.place_of(self._seeker)}"
        return f"this happened while planning{trial if self._seeker else ''}"

    def _how_far(self) -> str:
        states, cost = self._progress()
        reached = "following a way that costs" if self._request.is_quick else "and reached a cost of"
        return f"`plan` had visited {states:,} states, {reached} {cost:,.12g}"

    def _advice(self) -> str:
        request, kernel = self._request, self._kernel
        if not request.within and (kernel.TICK_COUNTS or kernel.COST_IS_STATE):
            read = "`tick`" if kernel.TICK_COUNTS else "the field to minimize"
            return f"{read} is read, so every value of it makes new states: bound the search with `within`"
        helps = {
            "`estimating` the cost still to pay": request.estimate or self._is_in_doubt,
            "`avoiding` dead ends": request.avoid,
            "`quickly` (if any plan will do)": request.is_quick or self._is_in_doubt,
        }
        missing = ", or ".join(words for words, is_there in helps.items() if not is_there)
        return f"what might help is {missing or 'a sharper estimate'}"


def _is_limit(error: BaseException) -> bool:
    return not isinstance(error, Fault) or isinstance(error, Stopped) or error.template.startswith(LIMIT_TITLES)
