"""Takes a run's ticks by table wherever it can, and says how many the plain engine must take where it cannot."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy

from flatlang.base.subset import LARGEST, Fault
from flatlang.engine.fast_paths import MEDDLING_CONDITION, Condition, FastPath, NoProof, Slice
from flatlang.engine.skips import Skips
from flatlang.engine.world import World
from flatlang.kernel.shared import CENSUS, FIRST, KNOWING, ROSTER_ROW, WATCHING
from flatlang.language import ir
from flatlang.language.code import Obstacle, Until, exact_form
from flatlang.walkers.analysis import Walker, find_crowd_walkers, find_walkers, mind_each_other
from flatlang.walkers.crowd import Crowd
from flatlang.walkers.face import WalkerKernel
from flatlang.walkers.highways import FIRST_LOOK, FIRST_SPACING, Hunt, define_hunt
from flatlang.walkers.kernel.crowds import LONGEST_SLICE, SAFE_NUMBER
from flatlang.walkers.kernel.scouting import NEXT_SAMPLE
from flatlang.walkers.kernel.window import BLOCKS_IN_USE
from flatlang.walkers.tables import TOO_VARIED, Table

# Learning an entry costs about as much as this many steps of the plain engine.
STEPS_FOR_AN_ENTRY = 4000
FIRST_ENTRIES = 1000
# Picking up a crowd costs more the larger it is, so beyond this size it pays off no sooner.
LARGE_CROWD = 100
NO_PROOF = "`highway` cannot be proved for this `{}`, because {}\n{}"
ADVICE = "the agent may use its own fields and the cells near `here`; for a cycle of any kind, wait for `repeats`"


class Walkers(FastPath):
    title = "a walker's table"
    worth_a_table = 50_000  # steps
    worth_tiles = 100_000  # steps taken so far
    worth_a_skip = 1 << 22  # ticks

    def __init__(self, world: World, skips: Skips, is_on: bool = True) -> None:
        """Unless it `is_on`, handlers take every tick. A table still finds highways, and the handlers check them."""
        self.is_on = is_on
        self._world, self._kernel = world, WalkerKernel(world)
        world.cell_holders.append(self._put_tiles_back)
        self._skips = skips
        self._table: Table | None = None
        self._made_for: object = None
        self._learnt = self._steps = 0  # by earlier tables, and in all runs
        self._hunt: Hunt | None = None
        self._census = self._pause = self._resume_at = 0
        self._streak = 0  # ticks by table since it last stopped
        self._is_awaited = self._is_compared = self._may_walk = self._may_skip = False
        self._each_tick: Callable[[], bool] | None = None  # the condition, if it must see every tick
        self._agent = 0  # the lone one
        self._walking = 0  # how many there are
        self._crowd = Crowd(world)
        self._usable: Table | None = None  # for the agents that there are now

    def explain(self) -> dict[ir.Function, Obstacle | None]:
        code = self._world.code
        walkers, stepping = (
            code.analysed(find_walkers),
            ir.reachable(code.functions["step_agent"], code.functions["settle_agent"]),
        )
        kinds = {each: each.agent.type.kind for each in stepping if each.agent and each.event != "spawn"}
        return {handler: walkers[kind].obstacle for handler, kind in kinds.items() if kind in walkers}

    def start_run(self, count: int, until: Until, condition: Condition | None) -> None:
        world = self._world
        self._is_awaited = "highway" in until.verdicts and count >= FIRST_LOOK
        self._may_walk = self.is_on and until.quiet and not (world.registers[WATCHING] or world.registers[KNOWING])
        # A table saves nothing beside a long condition, and the plain engine keeps count of the marked cells.
        self._may_walk &= until.steady or not until.heavy or self._is_awaited
        self._each_tick = None if until.steady else condition
        self._may_skip = self._may_walk and until.steady and self.worth_a_skip <= count < LARGEST
        self._census = self._pause = self._resume_at = 0
        self._crowd.tick = -1
        self._is_compared, self.rules_out_repeats = bool(until.verdicts - {"highway"}), False
        if self._is_awaited and until.meddles:
            raise Fault(MEDDLING_CONDITION)

    def _put_tiles_back(self) -> None:
        if self._table and (blocks := self._kernel.tiling[BLOCKS_IN_USE]):
            self._world.call(self._kernel.put_tiles_back, 100 * blocks)

    def end_run(self) -> None:
        self._world.registers[CENSUS] = 0
        self._world.show_cells()
        if self._hunt:
            self._end_hunt()

    def advance(self, part: Slice) -> int:
        is_due = self._may_walk and self._world.tick >= self._resume_at
        is_worth_it = self._census or part.remaining * min(part.active_agents, LARGE_CROWD) >= self.worth_a_table
        if self._is_awaited or (is_due and part.active_agents and is_worth_it):
            return self._advance(part.ticks, part.most, part.remaining)
        return LARGEST

    def _advance(self, ticks: int, most: int, weight: int) -> int:
        """Takes about `ticks`, or skips up to `most`."""
        world = self._world
        if (census := self._kernel.census(True)) != self._census:
            self._take_census(census)
        ticks, started = min(ticks, LONGEST_SLICE, LARGEST - 1 - world.tick), world.tick
        if not (table := self._usable) or ticks <= 0:
            return self._hand_over(most) if self._is_awaited else self._wait(most)
        table.allowance = LARGEST if self._is_awaited else FIRST_ENTRIES + self._steps // STEPS_FOR_AN_ENTRY
        table.allowance -= self._learnt
        self._may_walk = self._may_walk and table.obstacle != TOO_VARIED
        if not self._may_walk or (self._each_tick and (not self._agent or table.counter_words(self._agent))):
            return self._hand_over(most)
        if started < self._resume_at:
            return self._hand_over(min(most, self._resume_at - started))
        if self._each_tick:
            self._walk_until(table, self._each_tick, ticks)
        elif self._agent:
            self._walk_alone(table, ticks, most, weight)
        else:
            if not self._crowd.walk(table, ticks, weight):
                self._wait(0)
            self._steps += (world.tick - started) * self._walking
        self._streak += world.tick - started
        if self._streak >= FIRST_LOOK:
            self._pause = 0
        return 0 if world.tick > started else self._hand_over(self._wait(most))

    def after_plain_ticks(self, ticks: int, part: Slice) -> None:
        self._steps += ticks * part.active_agents
        if self._hunt and self._kernel.census(True) == self._census:
            self._hunt.has_whole_table = False
            self._sample_if_due()

    def _sample_if_due(self) -> None:
        if self._hunt and self._usable and self._world.tick == self._hunt.next_sample:
            self._walk(self._usable, 0, FIRST_SPACING)

    def _wait(self, most: int) -> int:
        """The table has stopped. The more often it does, the longer the handlers are left to themselves."""
        self._pause, self._streak = 2 * self._pause + 1, 0
        self._resume_at = self._world.tick + self._pause
        return min(most, self._pause)

    def _hand_over(self, ticks: int) -> int:
        if self._hunt and not self._is_awaited:
            self._end_hunt()
        self._sample_if_due()
        return min(ticks, self._hunt.next_sample - self._world.tick) if self._hunt else ticks

    # ---- Who there is

    def _take_census(self, census: int) -> None:
        world, count_of = self._world, self._kernel.count_of
        kinds = [kind for kind in world.outline.kinds.values() if kind.is_active and count_of(kind.number)]
        self._walking = sum(count_of(kind.number) for kind in kinds)
        is_alone = self._walking == 1
        walkers = [world.code.analysed(find_walkers if is_alone else find_crowd_walkers)[kind.name] for kind in kinds]
        self._census, self._usable, self._crowd.tick = census, None, -1
        self._agent = self._kernel.roster[kinds[0].number * ROSTER_ROW + FIRST] if is_alone else 0
        if self._hunt:
            self._end_hunt()
        if self._is_awaited:
            world.registers[CENSUS] = self._kernel.census(False)
            if is_alone and (obstacle := walkers[0].obstacle):
                raise NoProof(NO_PROOF, kinds[0].name, f"{obstacle[1]} (at {obstacle[0]})", ADVICE)
        is_in_step = is_alone or (
            all(kind.order == "spawn" and kind.stage == kinds[0].stage for kind in kinds)
            and not mind_each_other(walkers)
        )
        if kinds and is_in_step and not any(walker.obstacle for walker in walkers):
            self._usable = self._table_for(is_alone, walkers)
        if self._is_awaited and is_alone and self._usable:
            self._usable.allowance = LARGEST
            self._start_hunt(self._usable)

    def _table_for(self, is_alone: bool, walkers: list[Walker]) -> Table:
        """The last one, if all that it was learnt from is the same."""
        world, kernel = self._world, self._kernel
        counts = [min(kernel.count_of(kind.number), 2) for kind in world.outline.kinds.values()]
        inputs = {name: world.names[name] for walker in walkers for name in walker.inputs if name in world.names}
        made_for = [world.layout, dict(world.declared), world.shape, counts, exact_form(inputs)]
        if self._table is None or self._table.code is not world.code or made_for != self._made_for:
            self._learnt += self._table.learnt if self._table and self._table.code is world.code else 0
            self._table, self._made_for = Table(world, is_alone, deepcopy(inputs)), made_for
            define_hunt(world)
        return self._table

    # ---- One walker

    def _start_hunt(self, table: Table) -> None:
        if self._row(table):
            self._hunt = Hunt(self._world, table, self._skips, self._agent, self._is_awaited)

    def _end_hunt(self) -> None:
        self._hunt = self._kernel.return_to_start = None
        define_hunt(self._world)

    def _row(self, table: Table) -> int:
        """0 if the table cannot take the lone agent from here."""
        agents, agent = self._kernel.agents, self._agent
        numbers = [*self._kernel.place_of(agent), *(agents[word] for word in table.counter_words(agent))]
        row = table.row_of(agent) if max(map(abs, numbers)) < SAFE_NUMBER else 0
        self._check_provable(table)
        return row

    def _check_provable(self, table: Table) -> None:
        if self._is_awaited and table.obstacle:
            kind = self._world.outline.owners[self._kernel.kind_of(self._agent)]
            raise NoProof(NO_PROOF, kind.name, table.obstacle, ADVICE)

    def _walk_alone(self, table: Table, ticks: int, most: int, weight: int) -> None:
        if self._may_skip and not self._hunt and not self._is_awaited and most >= FIRST_LOOK:
            self._start_hunt(table)
        if not table.is_tiled and self._steps + ticks >= self.worth_tiles:
            table.start_tiling()
        hunt, tick = self._hunt, self._world.tick
        if hunt and hunt.period and self._is_compared and not hunt.is_for_ever:
            # Fingerprints would miss the cells that it left unwritten.
            self._end_hunt()
        elif hunt and hunt.period and self._may_skip and most >= max(self.worth_a_skip, hunt.period):
            has_skipped = hunt.skip(min(most, LARGEST - tick), weight)
            if not self._is_awaited and not (has_skipped and hunt.is_for_ever):
                self._end_hunt()
            if has_skipped:
                return
            self._may_skip = self._may_skip and not hunt.is_for_ever
        self._walk(table, min(ticks, hunt.next_look - tick) if self._hunt and hunt else ticks, weight)

    def _walk_until(self, table: Table, condition: Callable[[], bool], ticks: int) -> None:
        self._sample_if_due()
        if row := self._row(table):
            self._world.show_cells()
            ticks, started = min(ticks, self._kernel.hunt[NEXT_SAMPLE] - self._world.tick), self._world.tick
            self._world.call(self._kernel.walk_until, 3 * ticks, self._agent, row, ticks, condition)
            self._steps += self._world.tick - started
            self._sample_if_due()

    def _walk(self, table: Table, ticks: int, weight: int) -> None:
        world, started = self._world, self._world.tick
        if not (row := self._row(table)):
            if self._hunt:
                self._end_hunt()
            return
        self._kernel.is_tallying = bool(table.counter_words(self._agent))
        world.call(self._kernel.walk_alone, weight, self._agent, row, ticks)
        if self._kernel.is_tallying:
            table.add_tallies(self._agent)
            self._kernel.is_tallying = False
        self._steps += world.tick - started
        if self._hunt and world.tick == self._hunt.next_look:
            self._hunt.look(weight)
            self.rules_out_repeats |= self._hunt.never_comes_back
            if self._is_awaited and self._hunt.period and not self.is_on:
                self._hunt.check_by_handlers()
        self._check_provable(table)
