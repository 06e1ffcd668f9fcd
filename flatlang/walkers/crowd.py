"""Many walkers on one table: they are picked up, and stepped until something must see them or their cells."""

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
        world.cell_holders.append(self._put_down)
        self.tick = -1  # when the heads' rows were last true to the agents
        self._count = self._weight = 0
        self._held_until = 0  # the tick by which it must be put down, if it has been picked up

    def _put_down(self) -> None:
        world, kernel = self._world, self._kernel
        if self._held_until:
            self._held_until = 0
            world.call(kernel.put_down_crowd, self._weight, self._count)
        if kernel.has_plane:
            world.call(kernel.put_plane_back, len(kernel.plane) // 8)
            kernel.has_plane = False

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
        if world.tick == self._held_until:
            self._put_down()
        is_lined_up, self.tick = self.tick == world.tick or self._line_up(table), -1
        count, self._weight = self._count, remaining * self._count
        if not self._held_until:
            if not (is_lined_up and world.call(kernel.pick_up_crowd, self._weight, count)):
                return True
            kernel.has_plane, self._held_until = world.layout.size > 1, world.tick + LONGEST_SLICE // count
        stepped = world.call(kernel.walk_crowd, self._weight, count, min(ticks, self._held_until - world.tick))
        if stepped == count:
            self.tick = world.tick
            return True
        world.show_cells()
        world.call(kernel.finish_tick, count, count, stepped)
        return False
