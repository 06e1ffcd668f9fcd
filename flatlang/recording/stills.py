"""Takes a world and leaves a still for the browser's viewer: a sketch, with the values of the fields in it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy

from flatlang.base import limits
from flatlang.base.subset import Fault
from flatlang.engine import views
from flatlang.engine.views import Box
from flatlang.kernel.shared import RECORDS, SERIAL
from flatlang.language.outline import Field, Kind
from flatlang.language.types import DIRECTIONS, POINT
from flatlang.pictures.image import step_to_fit
from flatlang.pictures.sketch import Sketch, sketch_of, whole_box
from flatlang.session.state import Session

if TYPE_CHECKING:
    from flatlang.engine.views import Array

# An unbounded world's box grows by this many blocks at a time, since a frame in a new box is sent whole.
GRAIN = 16
# A real keeps four digits, as the rest would be most of a page.
DROPPED_BITS = 38
LONGEST_VALUE = 200
NAMES = {"bool": ("false", "true"), "direction": DIRECTIONS}


class Column(NamedTuple):
    values: Array
    names: tuple[str, ...] = ()  # if the values are places among these


Table = dict[str, Column]


@dataclass
class StillFrame:
    tick: int
    extent: Box  # of what there is to see
    sketch: Sketch
    cells: Table  # empty if it is zoomed out
    world: Table
    agents: dict[str, Table]  # by kind, for those of the sketch; `#` is an agent's number
    kinds: dict[str, int]

    @property
    def nbytes(self) -> int:
        """With the colours that it will take."""
        tables = (self.cells, *self.agents.values())
        rows, columns = self.sketch.box.blocks(self.sketch.step)
        fields = sum(column.values.nbytes for table in tables for column in table.values())
        return self.sketch.nbytes + fields + 4 * rows * columns


def still_of(session: Session, with_fields: bool = True) -> StillFrame:
    world = session.world
    box = extent = whole_box(world)
    step = step_to_fit(box, limits.REPLAY_SIDE)
    if not world.outline.bounded:
        step = 1 << (step - 1).bit_length()
        box = _snapped(box, GRAIN * step)
    sketch, kinds = sketch_of(world, box, step), world.outline.kinds
    records = {name: sketch.agents.records[sketch.agents.kinds == kind.number] for name, kind in kinds.items()}
    return StillFrame(
        world.tick,
        extent,
        sketch,
        dict(_cell_columns(session, sketch)) if step == 1 and with_fields else {},
        dict(_record_columns(session, world.outline.world, numpy.zeros(1, int), with_fields)),
        {name: dict(_record_columns(session, kind, records[name], with_fields)) for name, kind in kinds.items()},
        {name: kind.number for name, kind in kinds.items()},
    )


def _snapped(box: Box, grain: int) -> Box:
    left, bottom = box.left // grain * grain, box.bottom // grain * grain
    return Box(left, bottom, (box.right - left) // grain * grain + grain, (box.top - bottom) // grain * grain + grain)


def _cell_columns(session: Session, sketch: Sketch) -> Iterator[tuple[str, Column]]:
    world, box = session.world, sketch.box

    def holder(at: int) -> int:
        y = box.top - at // box.width
        place = (box.left + at % box.width - y // 2 * sketch.hex, y)
        # Beside a torus on hex, a place would stand for a cell on the far side.
        is_outside = sketch.inside is not None and not sketch.inside.flat[at]
        return world.kernel.cell_total() if is_outside else world.kernel.cell_to_read(place)

    for field in world.outline.cells.values():
        words = views.window(world, field, box, staggered=sketch.hex).reshape(-1, field.words)
        if field.is_list:
            used = range(field.words_up_to(int(words.max(initial=0))))
            words = numpy.column_stack([views.plane(world, field, box, 1, sketch.hex, word).ravel() for word in used])
        yield from _columns(session, field, words, holder)


def _record_columns(session: Session, kind: Kind, records: Array, with_fields: bool) -> Iterator[tuple[str, Column]]:
    kernel = session.world.kernel
    table = numpy.asarray(kernel.agents)[: kernel.roster[RECORDS] * kernel.RECORD].reshape(-1, kernel.RECORD)
    if kind.number:
        yield "#", Column(narrowed(table[records, SERIAL] + 1))
    for field in kind.fields.values() if with_fields else ():
        places = session.world.records.words_of(field)
        words = table[records[:, None], places[: field.words_up_to(int(table[records, places[0]].max(initial=0)))]]
        yield from _columns(session, field, words, lambda at: int(records[at]))


def _columns(
    session: Session, field: Field, words: Array, holder: Callable[[int], int]
) -> Iterator[tuple[str, Column]]:
    """`words` has a row for each holder."""
    type = field.type
    if type.name == "real":
        bits = words[:, 0].view(numpy.int64) + (1 << DROPPED_BITS - 1) >> DROPPED_BITS << DROPPED_BITS
        yield field.name, Column(bits.view(numpy.float64))
    elif names := type.values or NAMES.get(type.name):
        yield field.name, Column(narrowed(words[:, 0]), names)
    elif type.name == "int" and _are_narrow(words):
        yield field.name, Column(narrowed(words[:, 0]))
    elif type == POINT and _are_narrow(words):
        yield from ((f"{field.name}.{axis}", Column(narrowed(words[:, at]))) for at, axis in enumerate("xy"))
    else:
        _, firsts, places = numpy.unique(words if words.shape[1] > 1 else words[:, 0], True, True, axis=0)
        texts = tuple(_text(session, field, holder(at)) for at in firsts.tolist())
        yield field.name, Column(narrowed(places.ravel()), texts)


def _text(session: Session, field: Field, holder: int) -> str:
    try:
        return session.console.text_of(session.world.read(field, holder), field.type)[:LONGEST_VALUE]
    except Fault:
        return "not set"


def _are_narrow(numbers: Array) -> bool:
    return bool(numbers.min(initial=0) >= -(2**31) and numbers.max(initial=0) < 2**31)


def narrowed(numbers: Array) -> Array:
    reach = max(-int(numbers.min(initial=0)) - 1, int(numbers.max(initial=0)))
    return numbers.astype("i1" if reach < 2**7 else "i2" if reach < 2**15 else "i4")
