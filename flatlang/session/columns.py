"""Takes the words that hold many values of one type and leaves NumPy columns, and the other way round for cells."""

from __future__ import annotations

from functools import partial
from itertools import chain
from typing import Any

import numpy
from numpy.typing import ArrayLike, NDArray

from flatlang.base.diagnostics import Diagnostic, RunError
from flatlang.base.subset import LARGEST
from flatlang.engine import views
from flatlang.engine.world import World
from flatlang.kernel import shared
from flatlang.language.outline import Field, Kind
from flatlang.language.types import DIRECTION, DIRECTIONS, INT, POINT, Type, kinds_in
from flatlang.language.values import exported, imported, word_types
from flatlang.session.exports import number_of

Array = NDArray[Any]

# Records that are read in one go. They stay in the cache while each of their words is taken.
RECORDS_AT_ONCE = 4096


def columns_of(world: World, name: str, type: Type, words: Array) -> dict[str, Array]:
    """`words` has a row for each word of the type. A point or a tuple gives a column for each of its parts."""
    if type != POINT and type.name != "tuple":
        return {name: _column(world, type, words)}
    columns: dict[str, Array] = {}
    for label, part in zip("xy", (INT, INT), strict=True) if type == POINT else enumerate(type.items):
        size = len(word_types(part))
        columns |= columns_of(world, f"{name}.{label}", part, words[:size])
        words = words[size:]
    return columns


def _column(world: World, type: Type, words: Array) -> Array:
    codes: Array = words[0]
    match type.name:
        case "int":
            return codes
        case "real":
            return codes.view(float)
        case "bool":
            return codes.astype(bool)
        case "enum" | "direction":
            return numpy.asarray(numpy.array(type.values or DIRECTIONS, object)[codes])
        case "agent":
            return numpy.asarray(numpy.where(codes, _records(world)[codes, shared.SERIAL] + 1, 0))
        case "list":
            lists = (world.value_of(type, row) for row in words.T.tolist())
            return numpy.fromiter((exported(each, type, partial(number_of, world)) for each in lists), object)
    distinct, ranks = numpy.unique(words.T if len(words) > 1 else codes, axis=0, return_inverse=True)
    values = (world.value_of(type, row) for row in distinct.reshape(-1, len(words)).tolist())
    plain = (exported(value, type, partial(number_of, world)) for value in values)
    return numpy.fromiter(plain, object, len(distinct))[ranks.ravel()]


def _records(world: World) -> Array:
    count, size = world.kernel.roster[shared.RECORDS], world.kernel.RECORD
    return numpy.asarray(world.kernel.agents)[: count * size].reshape(count, size)


def table_of(world: World, kind: Kind) -> dict[str, Array]:
    field_words = {name: world.records.words_of(field) for name, field in kind.fields.items()}
    places = [shared.SERIAL, shared.X, shared.Y, shared.HEADING, *chain(*field_words.values())]
    records, end = _records(world), 0
    words = numpy.empty((len(places), world.kernel.count_of(kind.number)), numpy.int64)
    for start in range(0, len(records), RECORDS_AT_ONCE):
        block = records[start : start + RECORDS_AT_ONCE]
        chosen = (block[:, shared.KIND] == kind.number) & (block[:, shared.ALIVE] != 0)
        block = block if chosen.all() else block[chosen]
        for row, place in zip(words, places, strict=True):
            row[end : end + len(block)] = block[:, place]
        end += len(block)
    if (words[0, 1:] < words[0, :-1]).any():
        words = words.take(words[0].argsort(kind="stable"), axis=1)
    words[0] += 1
    table = {"number": words[0], "x": words[1], "y": words[2]} | columns_of(world, "heading", DIRECTION, words[3:4])
    words = words[4:]
    for name, field in kind.fields.items():
        own, words = numpy.split(words, [len(field_words[name])])
        table |= columns_of(world, name, field.type, own)
    return table


# ---- Cells


def codes_of(world: World, field: Field, array: ArrayLike) -> Array:
    """The codes of an array like that of `cells`, as `[row, column, word]`."""
    box, type = views.bounding_box(world), field.type
    if kinds_in(type):
        raise RunError(Diagnostic(f"`{field.name}` holds `{type}`, which cannot be set from an array"))
    if type.items and isinstance(array, list) and all(isinstance(row, list) for row in array):
        array = [numpy.fromiter(row, object) for row in array]  # or NumPy would take the items for a further axis
    values, shape = numpy.asarray(array), (box.height, box.width, *[2] * (type == POINT))
    if values.shape != shape:
        raise ValueError(f"the array for `{field.name}` must have the shape {shape}, not {values.shape}")
    if type.items:
        return numpy.array([_codes_of_object(world, field, value) for value in values.flat]).reshape(*shape, -1)
    if values.dtype.kind in "OU" and all(isinstance(value, str) for value in values.flat):
        distinct, ranks = numpy.unique(values, return_inverse=True)
        numbers = {name: code for code, name in enumerate(type.values or DIRECTIONS * (type == DIRECTION))}
        given = [world.texts.code(each) if type.name == "text" else numbers.get(each, -1) for each in distinct.tolist()]
        codes = numpy.array(given)[ranks].reshape(shape)
        fits = codes >= 0
    elif values.dtype.kind not in "biuf" or type.name == "text":
        raise ValueError(f"`{field.name}` holds `{type}`, and the array holds {values.dtype}")
    elif type.name == "real":
        codes, fits = (values.astype(float) + 0.0).view(numpy.int64), numpy.isfinite(values)
    else:
        with numpy.errstate(invalid="ignore"):
            codes = values.astype(numpy.int64)
        fits = (codes == values) & (values.astype(float) < LARGEST if values.dtype.kind == "f" else True)
    slot, declared = world.layout.slots[field.slot], world.declared[field.key]
    if field.ranged:
        numbers_given = codes.view(float) if type.name == "real" else codes
        fits &= (declared.low <= numbers_given) & (numbers_given <= declared.high)
    elif type == DIRECTION:
        fits &= numpy.isin(codes, world.kernel.AROUND)
    elif slot.size < 8:
        fits &= (slot.low <= codes) & (codes <= slot.high)
    if not fits.all():
        at = [*map(int, numpy.argwhere(~fits)[0])]
        holds = f"{declared.low}..{declared.high}" if field.ranged else type
        raise ValueError(f"`{field.name}` holds `{holds}`, and the array has {values.item(*at)!r} at {at}")
    return codes.reshape(box.height, box.width, -1)


def _codes_of_object(world: World, field: Field, value: object) -> tuple[int, ...]:
    try:
        given = imported(value, field.type, world.outline.hex)
        if field.is_list and len(given) > world.room(field):
            raise ValueError(f"at most {world.room(field)} items")
    except ValueError as error:
        raise ValueError(f"`{field.name}` holds {error}, and the array has {value!r}") from None
    return world.field_codes(field, given)


def write_cells(world: World, field: Field, codes: Array) -> None:
    box = views.bounding_box(world)
    numbers = world.layout.slots_of(field)
    slots = [world.layout.slots[number] for number in numbers]
    stored = (codes[::-1] - [slot.low for slot in slots]) ^ [slot.mask for slot in slots]
    if world.outline.bounded:
        for word, number in enumerate(numbers):
            numpy.asarray(world.slot_values(number))[: box.width * box.height] = stored[..., word].ravel()
        return
    if world.skips:
        world.kernel.write_out_skips()
    side = shared.CHUNK_SIDE
    for bottom in range(box.bottom // side * side, box.top + 1, side):
        for left in range(box.left // side * side, box.right + 1, side):
            x, y = max(left, box.left), max(bottom, box.bottom)
            part = stored[y - box.bottom : bottom + side - box.bottom, x - box.left : left + side - box.left]
            locate = world.kernel.claim_chunk if part.any() else world.kernel.find_chunk
            for word, number in enumerate(numbers if (chunk := locate(left // side, bottom // side)) else ()):
                cells = numpy.asarray(world.slot_values(number))[chunk * side * side :][: side * side]
                cells.reshape(side, side)[y - bottom :, x - left :][: len(part), : part.shape[1]] = part[..., word]
            world.kernel.poll()
