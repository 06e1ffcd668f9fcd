"""The typed face of the walkers' kernel."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from flatlang.engine.face import Kernel
from flatlang.engine.world import World
from flatlang.walkers.kernel import MODULES, crowds, hunting, proving, walking, window
from flatlang.walkers.kernel import heads as head_steps
from flatlang.walkers.kernel import moves as move_codes


class WalkerKernel(Kernel):
    def __init__(self, world: World) -> None:
        super().__init__(world.names)
        world.install(MODULES)

    moves: memoryview
    cell_steps: memoryview
    place_steps: memoryview
    hits: memoryview
    palette: memoryview
    tiling: memoryview
    heads: memoryview
    crowd_moves: memoryview
    plane: memoryview
    hunt: memoryview
    trail: memoryview
    touched: memoryview
    row_bits: int
    tile_colors: int
    tile_kinds: int
    tile_wide: int
    tile_tall: int
    COUNTERS: int
    has_plane: bool
    is_tallying: bool
    return_to_start: Callable[[], None] | None

    if TYPE_CHECKING:
        pick_up_crowd = staticmethod(crowds.pick_up_crowd)
        put_down_crowd = staticmethod(crowds.put_down_crowd)
        put_plane_back = staticmethod(crowds.put_plane_back)
        walk_crowd = staticmethod(crowds.walk_crowd)
        picked_up = staticmethod(head_steps.picked_up)
        find_period = staticmethod(hunting.find_period)
        walk_alone = staticmethod(hunting.walk_alone)
        head_step = staticmethod(move_codes.head_step)
        learnt_move = staticmethod(move_codes.learnt_move)
        next_row = staticmethod(move_codes.next_row)
        symbol_in = staticmethod(move_codes.symbol_in)
        find_onset = staticmethod(proving.find_onset)
        place_step = staticmethod(walking.place_step)
        walk_until = staticmethod(walking.walk_until)
        cells_to_a_row = staticmethod(window.cells_to_a_row)
        put_tiles_back = staticmethod(window.put_tiles_back)
