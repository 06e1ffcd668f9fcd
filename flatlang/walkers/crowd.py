"""Many walkers on one table: picks them up, steps them and puts them down again."""

from __future__ import annotations

from array import array

from flatlang.engine.world import World
from flatlang.walkers.face import WalkerKernel
from flatlang.walkers.kernel.crowds import LONGEST_SLICE
from flatlang.walkers.tables import Table


class Crowd:
    def __init__(self, world: World) -> None:
        self._world, self._kernel = world, WalkerKernel(world)
        self._kernel.has_plane, self._kernel.COUNTERS = False, 0
        world.cell_holders.append(self._put_plane_back)
        self.tick = -1  # when the heads' rows were last true to the agents
        self._count = 0

    def _put_plane_back(self) -> None:
        if self._kernel.has_plane:
            self._world.call(self._kernel.put_plane_back, len(self._kernel.plane) // 8)
            self._kernel.has_plane = False

    def _line_up(self, table: Table) -> bool:
        world, kernel = self._world, self._kernel
        self._count = count = world.call(kernel.line_up, world.population, 0, 0)
        rows = [table.row_of(agent) for agent in kernel.queue[:count].tolist()]
        for name, words in {"heads": 2, "corners": 2, "tallies": kernel.COUNTERS}.items():
            world.buffers.define(name, "q", words * count)
        kernel.heads[::2] = array("q", rows)
        return all(rows)

    def walk(self, table: Table, ticks: int, remaining: int) -> bool:
        """False if the handlers have had to finish the last tick."""
        world, kernel = self._world, self._kernel
        is_lined_up, self.tick = self.tick == world.tick or self._line_up(table), -1
        count, weight = self._count, remaining * self._count
        if not (is_lined_up and world.call(kernel.pick_up_crowd, weight, count)):
            return True
        kernel.has_plane = world.layout.size > 1
        try:
            stepped = world.call(kernel.walk_crowd, weight, count, min(ticks, LONGEST_SLICE // count))
        finally:
            world.call(kernel.put_down_crowd, weight, count)
        if stepped == count:
            self.tick = world.tick
            return True
        world.show_cells()
        world.call(kernel.finish_tick, count, count, stepped)
        return False
