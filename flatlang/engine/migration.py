"""Takes a world and new code, and leaves the same cells and agents laid out as that code wants them.

If a stored value does not fit, it raises with the world half changed. The caller keeps a snapshot for that.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from flatlang.base.diagnostics import Diagnostic, RunError
from flatlang.engine.layout import CellLayout, Slot
from flatlang.engine.world import World
from flatlang.kernel.shared import ALIVE, FIELDS, KIND, RECORDS, ROSTER_ROW
from flatlang.language.code import Code
from flatlang.language.outline import Field, Outline
from flatlang.language.types import INT, REAL
from flatlang.language.values import usual_value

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
    old, layout, record, declared = world.outline, world.layout, world.kernel.RECORD, dict(world.declared)
    world.load(code)
    new = code.outline
    had = {field.key: field for field in old.fields}
    if _signature(old.fields[len(old.cells) :]) != _signature(new.fields[len(new.cells) :]):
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
                was_ranged = field.key in had and had[field.key].ranged
                if field.ranged and not (was_ranged and declared.get(field.key) == world.declared[field.key]):
                    _fit_range(world, field, kind.number, field.key in had)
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


def _recoded(codes: Array, old: Field, new: Field) -> tuple[Array, Array]:
    """The codes of the same values in the new type, and which of them it has no value for."""
    import numpy

    if old.type == new.type:
        return codes, numpy.zeros(len(codes), bool)
    if (old.type, new.type) == (INT, REAL):
        return codes.astype("float64").view("int64"), numpy.zeros(len(codes), bool)
    if old.type.values and new.type.values:
        numbers = {value: number for number, value in enumerate(new.type.values)}
        codes = numpy.array([numbers.get(value, -1) for value in old.type.values])[codes]
        return codes, codes < 0
    return codes, numpy.ones(len(codes), bool)


def _misfit(old: Field, new: Field, code: int, wanted: object) -> RunError:
    holder = {"cell": "a cell", "world": "the world"}.get(new.owner, f"a living `{new.owner}`")
    if old.type.values and new.type.values:
        held = f"`{old.type.values[code]}`"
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


def _move_records(world: World, had: dict[str, Field], record: int) -> None:
    """A removed agent never stands in the way: what does not fit becomes blank."""
    before = _table(world, record).copy()
    world.buffers.define("agents", "q", len(before) * world.kernel.RECORD)
    after = _table(world, world.kernel.RECORD)
    after[:, :FIELDS] = before[:, :FIELDS]
    for kind in world.outline.owners:
        rows, present = _holders(world, before, kind.number)
        for field in kind.fields.values():
            blank = world.codes(field.type, usual_value(field.type, world.outline.hex))
            after[rows, FIELDS + field.slot : FIELDS + field.slot + field.words] = blank
            for word in range(min(field.words, old.words) if (old := had.get(field.key)) else 0):
                assert old
                codes = before[rows, FIELDS + old.slot + word]
                recoded, lost = _recoded(codes, old, field)
                if (lost & present).any():
                    raise _misfit(old, field, codes[lost & present][0], field.type)
                after[rows[~lost], FIELDS + field.slot + word] = recoded[~lost]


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
    lent = CellLayout(tuple(slots), layout.size)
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
    skips = []
    for skip in world.skips:
        palette = memoryview(bytearray(len(skip.palette) * new.size))
        _convert(world, had, (memoryview(b"".join(skip.palette)), palette), (old, new), len(skip.palette))
        starts = range(0, len(palette), new.size)
        skips.append(replace(skip, palette=tuple(bytes(palette[at : at + new.size]) for at in starts)))
    world.skips = tuple(skips)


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
        earlier = had.get(field.key)
        for word in range(earlier.words if earlier else 0):
            assert earlier
            source, target = old.slots[earlier.slot + word], new.slots[field.slot + min(word, field.words - 1)]
            columns = _column(cells[0], old, source, count), _column(cells[1], new, target, count)
            _move_column(world, (earlier, field), (source, target), columns)


def _move_column(
    world: World, fields: tuple[Field, Field], slots: tuple[Slot, Slot], columns: tuple[Array, Array]
) -> None:
    import numpy

    (old, new), (source, target), (before, after) = fields, slots, columns
    declared = world.declared[new.key]
    (default,), (is_lost,) = _recoded(numpy.array([source.code(0)]), old, new)
    # A field that no cell has used is as good as new, if only its type is in the way.
    if is_lost and not before.any():
        return
    if is_lost:
        raise _misfit(old, new, source.code(0), new.type)
    keeps_default = default == target.code(0)
    if not keeps_default and not world.outline.bounded:
        title = f"the default of `{new.name}` cannot change: an unbounded world has no end of cells that hold it"
        raise RunError(Diagnostic(title, new.span, help="keep the default, or start a new `world`"))
    for start in range(0, len(before), BATCH):
        stored = before[start : start + BATCH]
        chosen = stored.nonzero()[0] if keeps_default else numpy.arange(len(stored))
        codes = (stored[chosen].astype("int64") ^ source.mask) + source.low
        recoded, lost = _recoded(codes, old, new)
        if new.ranged:
            lost |= (recoded < declared.low) | (recoded > declared.high)
        if lost.any():
            raise _misfit(old, new, codes[lost][0], f"{declared.low}..{declared.high}" if new.ranged else new.type)
        after[start + chosen] = (recoded - target.low) ^ target.mask
