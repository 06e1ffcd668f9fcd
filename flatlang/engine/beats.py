"""An `on tick` that only takes the world's own fields round a short cycle, which a fast path can know beforehand."""

from __future__ import annotations

from typing import NamedTuple

from flatlang.base.subset import Fault
from flatlang.engine.watchdog import Stopped
from flatlang.engine.world import World
from flatlang.kernel.shared import FIELDS
from flatlang.language import ir
from flatlang.language.code import Code, Obstacle
from flatlang.language.outline import WORLD, Field
from flatlang.language.primitives import Changes, Reads

MOST_BEATS = 2
HARMLESS = frozenset([Reads.SHAPE, Reads.PARAMS, Reads.FIELD, Reads.SCRIPT_LIST, Changes.ARGUMENT, Changes.FIELD])
SIMPLE_TYPES = ("int", "bool", "real", "enum", "direction", "point")


class Beat(NamedTuple):
    """The world's own fields, as `on cell` finds them in some ticks."""

    words: bytes
    values: dict[str, object]  # of the simple ones, by their symbols

    def show(self, world: World) -> None:
        world.kernel.agents[FIELDS : world.kernel.RECORD] = memoryview(self.words).cast("q")


class Rhythm(NamedTuple):
    beats: list[Beat]  # in an order that does not depend on the tick
    offset: int

    def rank_at(self, tick: int) -> int:
        """Of the beat of the tick that starts then."""
        return (tick + self.offset) % len(self.beats)

    def catch_up(self, world: World) -> None:
        """Leaves the fields as the ticks so far would have."""
        self.beats[self.rank_at(world.tick - 1)].show(world)


def _is_simple(field: Field) -> bool:
    return field.owner == WORLD and field.type.name in SIMPLE_TYPES and not field.hidden


def tick_obstacle(code: Code) -> Obstacle | None:
    on_tick = code.functions["on_tick"]
    spans = [span for effect, span in on_tick.effects.items() if effect not in HARMLESS]
    for piece in ir.walk_bodies(ir.reachable(on_tick)):
        if isinstance(piece, ir.ReadField | ir.WriteField) and not _is_simple(piece.field):
            spans.append(piece.span)
    return Obstacle(spans[0], "`on tick` does more than work on the world's own fields") if spans else None


def _beat(world: World) -> Beat:
    fields = filter(_is_simple, world.outline.world.fields.values())
    values = {field.symbol: world.names[f"read_{field.symbol}"](0) for field in fields}
    return Beat(world.kernel.agents[FIELDS : world.kernel.RECORD].tobytes(), values)


def rhythm_of(world: World) -> Rhythm | None:
    """There is none unless the fields come back to what they are now."""
    if world.code.analysed(tick_obstacle):
        return None
    now, coming = _beat(world), list[Beat]()
    try:
        while len(coming) < MOST_BEATS:
            world.kernel.on_tick()
            coming.append(_beat(world))
            if coming[-1].words == now.words:
                beats = sorted(coming, key=lambda beat: beat.words)
                return Rhythm(beats, beats.index(coming[0]) - world.tick % len(beats))
    except Stopped:
        raise
    except Fault:
        pass
    finally:
        now.show(world)
    return None
