"""The hunt for a lone walker's highway: when to look, the verdict, and skipping along what has been proved.

When it looks depends only on the ticks since it began and on what it saw, so a proof always comes at the same tick.
"""

from __future__ import annotations

from collections import Counter

from flatlang.base.subset import LARGEST
from flatlang.engine.skips import Skips
from flatlang.engine.supposing import supposing
from flatlang.engine.world import World
from flatlang.kernel import shared
from flatlang.language.types import Point
from flatlang.walkers.face import WalkerKernel
from flatlang.walkers.kernel import scouting
from flatlang.walkers.kernel.scouting import HUNT_WORK, NEXT_SAMPLE, PERIOD_DX, PERIOD_DY, SAFE_PERIODS
from flatlang.walkers.tables import Table

FIRST_LOOK = 2048
FIRST_SPACING = 128
# Between two looks pass this many ticks for each that the first took ahead or back.
TICKS_FOR_WORK = 600
# Late highways are not kept waiting: past this many ticks, a gap is at most an eighth of the run.
LONG_GAP = 1 << 25
# A stretch of highway that ends at an obstacle is worth a skip if it has this many periods.
LONG_STRETCH = 1000
BUFFERS = {"samples": "q", "sieve": "B", "trail": "I", "trail_places": "H", "touched": "q"}


def define_hunt(world: World) -> None:
    """No hunt is on."""
    if "hunt" not in world.names:
        world.buffers.define("hunt", "q", scouting.HUNT_WORDS)
    WalkerKernel(world).hunt[NEXT_SAMPLE] = LARGEST
    for name, format in BUFFERS.items():
        if name not in world.names or len(world.names[name]) > 1 << 16:
            world.buffers.define(name, format, 1 << 13)


class Hunt:
    """It `is_awaited` if the run waits for `highway`. Otherwise it is there to allow a skip."""

    def __init__(self, world: World, table: Table, skips: Skips, agent: int, is_awaited: bool) -> None:
        self._world, self._table, self._skips, self._agent, self._is_awaited = world, table, skips, agent, is_awaited
        self._kernel = WalkerKernel(world)
        self._start, self._words = world.tick, self._kernel.hunt
        self.next_look = self._start + FIRST_LOOK
        self.period = 0  # once proved
        self.never_comes_back = False  # to any state, since it is proved to drift or to count for ever
        self.has_whole_table = True  # whether every tick so far was taken by the table
        self._words[scouting.HUNT_START] = self._words[NEXT_SAMPLE] = self._start
        self._words[scouting.SAMPLE_COUNT], self._words[scouting.SAMPLE_SPACING] = 0, FIRST_SPACING
        if is_awaited:
            for at, word in enumerate(self._kernel.picked_up(agent, table.row_of(agent))[:3], scouting.START_HEAD):
                self._words[at] = word
            self._first_cells = world.buffers.copy("cells", self._kernel.cell_total() * world.layout.size)
            self._kernel.return_to_start = self.return_to_start

    @property
    def next_sample(self) -> int:
        tick: int = self._words[NEXT_SAMPLE]
        return tick

    @property
    def is_for_ever(self) -> bool:
        return bool(self._words[SAFE_PERIODS] == LARGEST)

    def return_to_start(self) -> None:
        self._kernel.cells[: len(self._first_cells)] = self._first_cells
        if not self._world.outline.bounded:
            self._skips.blank_out(len(self._first_cells) // (shared.CHUNK_CELLS * self._world.layout.size))

    def look(self, weight: int) -> None:
        """At the tick `next_look`, once its sample is taken."""
        world, row = self._world, self._table.row_of(self._agent)
        wanted = LARGEST if self._is_awaited else LONG_STRETCH
        self.period = world.call(self._kernel.find_period, weight, self._agent, row, 0, wanted)
        if self.period:
            self.next_look = self._words[NEXT_SAMPLE] = LARGEST
            self.never_comes_back = self.is_for_ever and any([*self._drift(), *dict(self._gains()).values()])
            if self._is_awaited:
                self._give_verdict(row, weight)
            return
        # The gap is at most the time so far, which keeps the promise of when a proof comes.
        elapsed, gap = world.tick - self._start, self._words[HUNT_WORK] * TICKS_FOR_WORK
        longest = max(min(elapsed, LONG_GAP), elapsed // 8)
        elapsed += min(gap, longest) if self._is_awaited else max(gap // 8, elapsed)
        spacing = FIRST_SPACING
        while elapsed > spacing * spacing // 2:
            spacing *= 2
        self.next_look = self._start + -(-elapsed // spacing) * spacing

    def _give_verdict(self, row: int, weight: int) -> None:
        world = self._world
        is_reversible = self.has_whole_table and self._table.is_reversible()
        onset = world.call(self._kernel.find_onset, weight, self._agent, row, self.period, is_reversible)
        for place, value in enumerate([1, self.period, onset, *self._drift()], shared.HIGHWAY):
            world.registers[place] = value

    def check_by_handlers(self) -> None:
        """They play the period that has just been proved, and it is taken back. One that prints cannot be."""
        world, kernel, agent, (dx, dy) = self._world, self._kernel, self._agent, self._drift()
        if self._table.is_loud_in(kernel.trail[: self.period]):
            return
        state, (x, y) = self._table.probe.state_of(kernel.agents, agent), kernel.place_of(agent)
        with supposing(world):
            for _ in range(self.period):
                kernel.run_tick()
                kernel.poll()
            found = (self._table.probe.state_of(kernel.agents, agent), kernel.place_of(agent))
        assert found == (state, (x + dx, y + dy)), "the handlers do not follow the highway that was proved"

    def _drift(self) -> Point:
        return (self._words[PERIOD_DX], self._words[PERIOD_DY])

    def _gains(self) -> list[tuple[int, int]]:
        """Straight after a proof: each counter's word, and what a period adds to it."""
        entries = self._kernel.trail[: self.period]
        return self._table.added_by(self._agent, Counter(entries) if self._table.counts else {})

    def skip(self, ticks: int, weight: int) -> bool:
        """Passes as many whole periods as fit these ticks, short of any overflow. False if there are none."""
        world, kernel, agent, period = self._world, self._kernel, self._agent, self.period
        if not world.call(self._kernel.find_period, weight, agent, self._table.row_of(agent), period, 1):
            return False
        (dx, dy), (x, y), entries = self._drift(), kernel.place_of(agent), kernel.trail[:period]
        if self._table.is_loud_in(entries):
            return False
        counts = self._gains()
        changes = [(x, dx), (y, dy), *((kernel.agents[word], count) for word, count in counts)]
        # Within a period a number may stray further than it does from one period to the next.
        stray = (period + 2) * self._table.probe.swing
        room = [
            (LARGEST - stray - abs(value)) // abs(change) if change else LARGEST * (LARGEST - stray > abs(value))
            for value, change in changes
        ]
        periods = min(ticks // period, self._words[SAFE_PERIODS], *room)
        if periods <= 0:
            return False
        if dx or dy:
            touched = kernel.touched[: 3 * self._words[scouting.TOUCHED_COUNT]].tolist()
            contents = map(self._table.contents, touched[2::3])
            places = zip(touched[::3], touched[1::3], strict=True)
            self._skips.add(dict(zip(places, contents, strict=True)), (dx, dy), periods)
            kernel.jump(agent, (x + periods * dx, y + periods * dy))
        for word, count in counts:
            kernel.agents[word] += periods * count
        world.registers[shared.TICK] += periods * period
        return True
