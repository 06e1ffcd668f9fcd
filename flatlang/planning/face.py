"""The typed face of the planner's kernel."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flatlang.engine.face import Kernel
from flatlang.engine.world import World
from flatlang.planning.kernel import MODULES, search, strategy, trials


class PlannerKernel(Kernel):
    def __init__(self, world: World) -> None:
        super().__init__(world.names)
        world.install(MODULES)

    trial: memoryview
    cast: memoryview
    idle_words: memoryview
    loaded: memoryview
    stored: memoryview
    plan_keys: memoryview

    if TYPE_CHECKING:
        fewest_commands = staticmethod(search.fewest_commands)
        route_to = staticmethod(search.route_to)
        visit_of = staticmethod(search.visit_of)
        best_strategy = staticmethod(strategy.best_strategy)
        sure_commands = staticmethod(strategy.sure_commands)
        drop_new_chunks = staticmethod(trials.drop_new_chunks)
        flip_words = staticmethod(trials.flip_words)
        load_state = staticmethod(trials.load_state)
        member_words = staticmethod(trials.member_words)
        notice = staticmethod(trials.notice)
        pose_kind = staticmethod(trials.pose_kind)
        pose_of = staticmethod(trials.pose_of)
        relist = staticmethod(trials.relist)
        store_start = staticmethod(trials.store_start)
        take_pose = staticmethod(trials.take_pose)
