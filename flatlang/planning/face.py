"""The typed face of the planner's kernel."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from flatlang.engine.face import Kernel
from flatlang.engine.world import World
from flatlang.planning.kernel import MODULES, scenery, search, steps, strategy, trials, visits


class PlannerKernel(Kernel):
    def __init__(self, world: World) -> None:
        super().__init__(world.names)
        world.install(MODULES)

    SEARCH_MANNER: int
    IS_MINIMIZING: bool
    COST_IS_REAL: bool
    COST_IS_STATE: bool
    CLAUSES_ACT: bool
    TICK_COUNTS: bool
    TICK_IS_LENGTH: bool
    HAS_IDLE_BITS: bool
    LOOKS_OUT: bool
    OUTLOOK_BY_SCENE: bool
    GOAL_BY_SCENE: bool
    REOPENS: bool
    trial: memoryview
    idle_words: memoryview
    loaded: memoryview
    cast_tags: memoryview
    bundles: memoryview
    enlarge: Callable[[str, int], None]

    if TYPE_CHECKING:
        load_scene = staticmethod(scenery.load_scene)
        scene_after = staticmethod(scenery.scene_after)
        amount_of = staticmethod(search.amount_of)
        best_route = staticmethod(search.best_route)
        avoid_nothing = staticmethod(steps.avoid_nothing)
        estimate_nothing = staticmethod(steps.estimate_nothing)
        notice_what_counts = staticmethod(steps.notice_what_counts)
        skip_tick = staticmethod(steps.skip_tick)
        try_tick = staticmethod(steps.try_tick)
        best_strategy = staticmethod(strategy.best_strategy)
        drop_new_chunks = staticmethod(trials.drop_new_chunks)
        flip_journal = staticmethod(trials.flip_journal)
        load_start = staticmethod(trials.load_start)
        pose_of = staticmethod(trials.pose_of)
        relist = staticmethod(trials.relist)
        row_start = staticmethod(trials.row_start)
        row_words = staticmethod(trials.row_words)
        take_pose = staticmethod(trials.take_pose)
        take_touched = staticmethod(trials.take_touched)
        enter_state = staticmethod(visits.enter_state)
        state_in = staticmethod(visits.state_in)
