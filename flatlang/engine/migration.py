"""Takes a world and new code, and leaves the same cells and agents laid out as that code wants them.

If a stored value does not fit, it raises with the world half changed. The caller keeps a snapshot for that.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from flatlang.base.diagnostics import Diagnostic, RunError
from flatlang.engine.layout import CellLayout, Items, RecordLayout, Slot
from flatlang.engine.world import World
from flatlang.kernel.shared import ALIVE, FIELDS, KIND, RECORDS, ROSTER_ROW
from flatlang.language.code import Code
from flatlang.language.outline import Field, Outline
from flatlang.language.types import INT, REAL, Type
from flatlang.language.values import usual_value, word_types

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]

# Cells converted in one go, which bounds the memory that it takes.
BATCH = 1 << 20
ADVICE = "change those values first, give the field another name, or start a new `world`"


def _signature(fields: list[Field]) -> list[tuple[str, str, int]]:
    return [(field.key, str(field.type), field.slot) for field in fields]


def reshapes(old: Outline, new: Outline) -> bool:
    """Whether the fields differ, leaving aside their ranges and defaults."""
    return _signature(old.fields) != _signature(new.fields)


def migrate(world: World, code: Code, set_up: Callable[[], None] | None = None) -> list[Field]:
    """`set_up` works out the ranges and defaults that may have changed. It gives the fields that are new."""
    old, layout, record, declared = world.outline, world.layout, world.records, dict(world.declared)
    world.load(code)
    new = code.outline
    had = {field.key: field for field in old.fields}
    if _signature(old.fields[len(old.cells) :]) != _signature(new.fields[len(new.cells) :]) or record != world.records:
        _move_records(world, had, record)
    if world.shape is None:
        return []
    if set_up:
        _lend_slots(world, had, layout)
        cells = world.kernel.cells
        set_up()
        wanted = world.wanted_layout()
        if wanted != layout or _signature([*old.cells.values()]) != _signature([*new.cells.values()]):
            _move_cells(world, had, cells, layout, wanted)
        for kind in new.owners:
            for field in kind.fields.values():
                if field.is_list:
                    _check_lengths(world, field, kind.number)
                was_ranged = field.key in had and had[field.key].ranged
                if field.ranged and not (was_ranged and declared.get(field.key) == world.declared[field.key]):
                    _fit_range(world, field, kind.number, field.key in had)
        world.make_room()
    if set_up and world.kernel.cells is not cells or new.indexed != old.indexed:
        world.buffers.define("occupants", "I", world.kernel.cell_total() + 1 if new.indexed else 1)
        if new.indexed:
            world.call(world.kernel.index_everyone, world.population)
    return [field for field in new.fields[len(new.cells) :] if field.key not in had]


def forget_agents(world: World) -> None:
    """For a world that has been discarded, once no variable holds any of them."""
    world.buffers.define("agents", "q", world.kernel.RECORD)
    world.buffers.define("roster", "q", len(world.outline.owners) * ROSTER_ROW)
    world.kernel.roster[RECORDS] = 1


# ---- Values


def _word_types(old: Field, new: Field) -> list[tuple[Type, Type]]:
    """For each word of the old value or item, what it is and what it must become."""
    before, after = word_types(old.type), word_types(new.type)
    if _outward(old.type) == _outward(new.type):
        return [*zip(before, after, strict=True)]
    return [(old.type, new.type)] * len(before)


def _outward(type: Type) -> object:
    """What cannot change while values are kept."""
    return (
        ("tuple", [None, None])
        if type.name == "point"
        else (type.name, [*map(_outward, type.items)])
        if type.items
        else None
    )


def _recoded(codes: Array, old: Type, new: Type) -> tuple[Array, Array]:
    """The codes of the same values in the new type, and which of them it has no value for."""
    import numpy

    if old == new:
        return codes, numpy.zeros(len(codes), bool)
    if (old, new) == (INT, REAL):
        return codes.astype("float64").view("int64"), numpy.zeros(len(codes), bool)
    if old.values and new.values:
        numbers = {value: number for number, value in enumerate(new.values)}
        codes = numpy.array([numbers.get(value, -1) for value in old.values])[codes]
        return codes, codes < 0
    return codes, numpy.ones(len(codes), bool)


def _slot_types(old: Field, new: Field) -> list[tuple[Type, Type]]:
    """The same for the words that are in slots, so for a list its length."""
    return [(INT, INT)] if old.is_list and new.is_list else _word_types(old, new)[: old.words]


def _recoded_items(old: Field, new: Field, lengths: Array, columns: Iterable[Array]) -> Iterator[tuple[Array, Array]]:
    """For each word of a list's items, as `_recoded` gives it. Words that are not in use stay 0."""
    types = _word_types(old, new)
    for word, codes in enumerate(columns):
        is_used = lengths > word // len(types)
        recoded, lost = _recoded(codes, *types[word % len(types)])
        yield recoded * (is_used & ~lost), lost & is_used


def _roomy(field: Field, room: int) -> str:
    return f"list[{field.type.items[0]}, {room}]"


def _misfit(old: Field, new: Field, code: int, wanted: object) -> RunError:
    holder = {"cell": "a cell", "world": "the world"}.get(new.owner, f"a living `{new.owner}`")
    if old.type.values and new.type.values:
        held = f"`{old.type.values[code]}`"
    elif old.is_list and old.type == new.type:
        held = f"a list of {code}"
    else:
        held = str(code) if old.type == new.type else f"a value of the type `{old.type}`"
    return RunError(Diagnostic(f"`{new.name}` cannot become `{wanted}`: {holder} holds {held}", new.span, help=ADVICE))


# ---- Agents


def _table(world: World, record: int) -> Array:
    import numpy

    return numpy.asarray(world.kernel.agents)[: world.kernel.roster[RECORDS] * record].reshape(-1, record)


def _holders(world: World, table: Array, kind: int) -> tuple[Array, Array]:
    """The records of a kind, and which of those are in the world."""
    rows = (table[:, KIND] == kind).nonzero()[0]
    return rows, (table[rows, ALIVE] != 0) | (kind == 0 and world.shape is not None)


def _move_records(world: World, had: dict[str, Field], records: RecordLayout) -> None:
    """A removed agent never stands in the way: what does not fit becomes blank."""
    before = _table(world, records.size).copy()
    world.buffers.define("agents", "q", len(before) * world.kernel.RECORD)
    after = _table(world, world.kernel.RECORD)
    after[:, :FIELDS] = before[:, :FIELDS]
    for kind in world.outline.owners:
        rows, present = _holders(world, before, kind.number)
        for field in kind.fields.values():
            blank = (0,) if field.is_list else world.codes(field.type, usual_value(field.type, world.outline.hex))
            after[rows, FIELDS + field.slot : FIELDS + field.slot + field.words] = blank
            if not (old := had.get(field.key)):
                continue
            for word, types in enumerate(_slot_types(old, field)[: field.words]):
                codes = before[rows, FIELDS + old.slot + word]
                recoded, lost = _recoded(codes, *types)
                if (lost & present).any():
                    raise _misfit(old, field, codes[lost & present][0], field.type)
                after[rows[~lost], FIELDS + field.slot + word] = recoded[~lost]
            if old.is_list and field.is_list:
                lengths, places = before[rows, FIELDS + old.slot], world.records.lists[field.symbol].places
                used = records.lists[old.symbol].places[: lengths.max(initial=0) * old.item_words]
                misfits = lengths < 0
                for word, (recoded, lost) in enumerate(
                    _recoded_items(old, field, lengths, (before[rows, at] for at in used))
                ):
                    if (lost & present).any():
                        raise _misfit(old, field, 0, field.type)
                    misfits |= lost
                    if word < len(places):
                        after[rows, places[word]] = recoded
                after[rows[misfits], FIELDS + field.slot] = after[rows[misfits], places.start : places.stop] = 0


def _check_lengths(world: World, field: Field, kind: int) -> None:
    table = _table(world, world.kernel.RECORD)
    rows, present = _holders(world, table, kind)
    if (longest := table[rows[present], FIELDS + field.slot].max(initial=0)) > world.room(field):
        raise _misfit(field, field, longest, _roomy(field, world.room(field)))


def _fit_range(world: World, field: Field, kind: int, has_values: bool) -> None:
    table, declared = _table(world, world.kernel.RECORD), world.declared[field.key]
    rows, present = _holders(world, table, kind)
    codes = table[rows, FIELDS + field.slot]
    lost = (codes < declared.low) | (codes > declared.high)
    if has_values and (lost & present).any():
        raise _misfit(field, field, codes[lost & present][0], f"{declared.low}..{declared.high}")
    table[rows[lost], FIELDS + field.slot] = declared.low


# ---- Cells


def _lend_slots(world: World, had: dict[str, Field], layout: CellLayout) -> None:
    """Lets the new code read the old cells, as a rule's argument may."""
    slots: list[Slot] = []
    for field in world.outline.cells.values():
        old = had.get(field.key)
        is_kept = old and old.type == field.type
        slots += (
            layout.slots[old.slot : old.slot + old.words] if old and is_kept else [Slot(1, 0, 0, 0, 0)] * field.words
        )
    lists = {}
    for field in (field for field in world.outline.cells.values() if field.is_list):
        is_kept = field.key in had and had[field.key].type == field.type
        places, room = layout.lists[field.symbol] if is_kept else (range(0), 0)
        lists[field.symbol] = Items(range(len(slots), len(slots) + len(places)), room)
        slots += layout.slots[places.start : places.stop]
    lent = CellLayout(tuple(slots), layout.size, lists)
    if lent != layout:
        block = world.buffers.blocks["cells"]
        world.buffers.drop("cells")
        world.buffers.install("cells", block, {"cells": "B", "cell_words": "q", **lent.views("values")})
        world.set_layout(lent)


def _column(cells: memoryview, layout: CellLayout, slot: Slot, count: int) -> Array:
    import numpy

    return numpy.frombuffer(cells, slot.format)[slot.byte // slot.size :: layout.size // slot.size][:count]


def _move_cells(world: World, had: dict[str, Field], cells: memoryview, old: CellLayout, new: CellLayout) -> None:
    count = world.kernel.cell_total()
    world.set_layout(new)
    world.define_cells(count + 1)
    _convert(world, had, (cells, world.kernel.cells), (old, new), count)

    def convert(described: memoryview, count: int) -> memoryview:
        converted = memoryview(bytearray(count * new.size))
        _convert(world, had, (described, converted), (old, new), count)
        return converted

    world.skips = tuple(skip.converted(convert) for skip in world.skips)


def _convert(
    world: World,
    had: dict[str, Field],
    cells: tuple[memoryview, memoryview],
    layouts: tuple[CellLayout, CellLayout],
    count: int,
) -> None:
    """Each pair is the old and the new."""
    old, new = layouts
    for field in world.outline.cells.values():
        if not (earlier := had.get(field.key)):
            continue
        for word, types in enumerate(_slot_types(earlier, field)):
            source, target = old.slots[earlier.slot + word], new.slots[field.slot + min(word, field.words - 1)]
            columns = _column(cells[0], old, source, count), _column(cells[1], new, target, count)
            _move_column(world, (earlier, field), types, (source, target), columns)
        if earlier.is_list and field.is_list:
            _move_items(world, (earlier, field), cells, layouts, count)
        elif earlier.is_list and any(
            _column(cells[0], old, old.slots[at], count).any() for at in old.slots_of(earlier)
        ):
            raise _misfit(earlier, field, 0, field.type)


def _move_items(
    world: World,
    fields: tuple[Field, Field],
    cells: tuple[memoryview, memoryview],
    layouts: tuple[CellLayout, CellLayout],
    count: int,
) -> None:
    import numpy

    (old, new), (length, *sources) = fields, (layouts[0].slots[at] for at in layouts[0].slots_of(fields[0]))

    def codes(slot: Slot) -> Array:
        """With the default after those of the cells."""
        stored = numpy.append(_column(cells[0], layouts[0], slot, count).astype("int64"), 0)
        return numpy.asarray((stored ^ slot.mask) + slot.low)

    lengths = codes(length)
    moved = _recoded_items(old, new, lengths, map(codes, sources[: lengths.max() * old.item_words]))
    for at in layouts[1].slots_of(new)[1:]:
        target, (recoded, lost) = layouts[1].slots[at], next(moved, (lengths * 0, lengths < 0))
        if lost[:-1].any():
            raise _misfit(old, new, 0, new.type)
        if recoded[-1] != target.mask and not world.outline.bounded:
            raise _endless_default(new)
        _column(cells[1], layouts[1], target, count)[:] = recoded[:-1] ^ target.mask


def _endless_default(field: Field) -> RunError:
    title = f"the default of `{field.name}` cannot change: an unbounded world has no end of cells that hold it"
    return RunError(Diagnostic(title, field.span, help="keep the default, or start a new `world`"))


def _move_column(
    world: World,
    fields: tuple[Field, Field],
    types: tuple[Type, Type],
    slots: tuple[Slot, Slot],
    columns: tuple[Array, Array],
) -> None:
    import numpy

    (old, new), (source, target), (before, after) = fields, slots, columns
    declared = world.declared[new.key]
    (default,), (is_lost,) = _recoded(numpy.array([source.code(0)]), *types)
    # A field that no cell has used is as good as new, if only its type is in the way.
    if is_lost and not before.any():
        return
    if is_lost:
        raise _misfit(old, new, source.code(0), new.type)
    keeps_default = default == target.code(0)
    if not keeps_default and not world.outline.bounded:
        raise _endless_default(new)
    for start in range(0, len(before), BATCH):
        stored = before[start : start + BATCH]
        chosen = stored.nonzero()[0] if keeps_default else numpy.arange(len(stored))
        codes = (stored[chosen].astype("int64") ^ source.mask) + source.low
        recoded, lost = _recoded(codes, *types)
        if new.is_list and (recoded > declared.room).any():
            raise _misfit(new, new, recoded.max(), _roomy(new, declared.room))
        if new.ranged:
            lost |= (recoded < declared.low) | (recoded > declared.high)
        if lost.any():
            raise _misfit(old, new, codes[lost][0], f"{declared.low}..{declared.high}" if new.ranged else new.type)
        after[start + chosen] = (recoded - target.low) ^ target.mask
