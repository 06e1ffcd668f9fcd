"""Takes a world and leaves its agents, cells, ranges and knowledge as the tables that runtime/restoring.py reads."""

from __future__ import annotations

import json
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from flatlang.engine import views
from flatlang.engine.maps import glyphs_of
from flatlang.engine.rays import Skip
from flatlang.engine.skips import Skips
from flatlang.engine.world import World
from flatlang.kernel.shared import CHUNK_CELLS, CHUNK_SIDE
from flatlang.language.outline import WORLD, Field, Kind
from flatlang.language.types import DIRECTIONS, INT, TEXT, Point, Type, kinds_in
from flatlang.language.values import agents_in, exported, word_types, writer
from flatlang.planning.kernel.trials import POSE_CELL, pose_kind
from flatlang.planning.settings import Address, Setting
from flatlang.runtime.restoring import MAYBE, NO_AGENT, POSE, REMOVED, named_slots
from flatlang.session.exports import number_of, stored_value

if TYPE_CHECKING:
    from flatlang.engine.trees import Tree

# Cells on one line. The lines of a strip this wide stand together, so they read as a picture.
LINE_CELLS = 64


def spelled(data: object) -> str:
    """JSON on one line, which never holds three quotes in a row."""
    written = json.dumps(data, ensure_ascii=False)
    return written if written.isprintable() else json.dumps(data)


def _word(world: World, value: Any, type: Type) -> str:
    if type == TEXT:
        return spelled(value)
    if type.items:
        return spelled(spelled(exported(value, type, lambda record: record and number_of(world, record))))
    return writer(type, lambda record: str(number_of(world, record)) if record else NO_AGENT)(value)


def _decoded(world: World, codes: Sequence[int], type: Type) -> str:
    return _word(world, world.value_of(type, codes), type)


def range_lines(world: World) -> Iterator[str]:
    for field in world.outline.fields:
        if field.ranged or field.is_list or field.owner == "cell":
            declared, owners = world.declared[field.key], sorted(world.declared_by.get(field.key, ()))
            words = [
                field.key,
                *[f"range={declared.low}..{declared.high}"] * field.ranged,
                *[f"room={declared.room}"] * field.is_list,
            ]
            words += [f"default={_decoded(world, declared.default, field.type)}"] if field.owner == "cell" else []
            yield " ".join(words + [f"by={','.join(owners)}"] * bool(owners))


def setting_lines(world: World, settings: list[Setting], hold: Callable[[int], None]) -> Iterator[str]:
    """Each way that the world may be, as far as `plan` knows. `hold` is given every agent that is named."""
    for setting in settings if any(settings) else ():
        yield "  ".join([MAYBE, *sorted(filter(None, (_fact(world, setting, at, hold) for at in setting)))])
        world.kernel.poll()


def _fact(world: World, setting: Setting, address: Address, hold: Callable[[int], None]) -> str:
    kernel, (holder, part), word = world.kernel, address, setting[address]
    if holder < 0:
        who, slot, fields = str(kernel.place_of_cell(part)), -1 - holder, world.outline.cells
        word = world.layout.slots[slot].code(word)
    else:
        hold(holder)
        kind = world.outline.owners[pose_kind(setting.get((holder, 0), 0)) or kernel.kind_of(holder)]
        who, slot, fields = str(number_of(world, holder)) if holder else WORLD, part - 1, kind.fields
        if part == 0:
            (x, y), heading = kernel.place_of_cell(word >> POSE_CELL), DIRECTIONS[word >> 1 & 7]
            pose = f"({kind.name} {x} {y} {heading}{'' if word & 1 else f' {REMOVED}'})" if word else NO_AGENT
            return f"{who} {POSE}={pose}"
    if slot not in (numbers := {slot: (name, type) for name, (slot, type) in named_slots(world, fields).items()}):
        return ""
    name, type = numbers[slot]
    hold(word if type.kind else 0)
    return f"{who} {name}={_decoded(world, [word], type)}"


def agent_lines(world: World, held: Iterable[int]) -> Iterator[str]:
    """The world's own fields, the living agents, and the removed ones that anything holds."""
    kernel, owners = world.kernel, world.outline.owners
    records = list(dict.fromkeys([0, *held, *(agent.record for agent in views.living(world))]))
    known = set(records)
    for record in records:
        for field in owners[kernel.kind_of(record)].fields.values():
            if kinds_in(field.type):
                records += (others := {*agents_in(stored_value(world, field, record), field.type)} - known)
                known |= others
    if world.outline.world.fields:
        yield " ".join([WORLD, *_fields(world, world.outline.world, 0)])
    for record in sorted(records[1:], key=lambda record: number_of(world, record)):
        kind, heading = owners[kernel.kind_of(record)], DIRECTIONS[kernel.heading_of(record)]
        words = [kind.name, str(number_of(world, record)), str(kernel.place_of(record)), heading]
        yield " ".join([*words, *_fields(world, kind, record), *([] if kernel.is_alive(record) else [REMOVED])])
        kernel.poll()


def _fields(world: World, kind: Kind, record: int) -> list[str]:
    return [
        f"{name}={_word(world, stored_value(world, each, record), each.type)}" for name, each in kind.fields.items()
    ]


def _marked(world: World, field: Field, word: int) -> Iterator[tuple[int, int, Any]]:
    box = views.bounding_box(world, with_agents=False)
    for patch in views.patches(world, field, box, word=word):
        rows, columns = patch.rows.view("uint64").tolist(), patch.columns.view("uint64").tolist()
        for row, column, value in zip(rows, columns, patch.values.tolist(), strict=True):
            yield box.left + column, box.top - row, value
        world.watchdog.poll()


def agents_in_cells(world: World) -> Iterator[int]:
    for field in world.outline.cells.values():
        types = [INT, *word_types(field.type) * world.room(field)] if field.is_list else word_types(field.type)
        for word in (at for at, type in enumerate(types) if type.kind):
            yield world.declared[field.key].default[word]
            yield from (record for _, _, record in _marked(world, field, word))


def cell_lines(world: World, field: Field) -> Iterator[str]:
    """Only the stretches where the field differs from its default."""
    planes: list[dict[Point, dict[int, Any]]] = [{} for _ in world.layout.slots_of(field)]
    left = views.bounding_box(world, with_agents=False).left
    for word, plane in enumerate(planes):
        for x, y, value in _marked(world, field, word):
            along = (x - left) % LINE_CELLS
            plane.setdefault((x - along, y), {})[along] = value
    defaults = [views.default_of(world, field, word).item() for word in range(len(planes))]
    starts = sorted({start for plane in planes for start in plane}, key=lambda start: (start[0], -start[1]))
    margin = max((len(str(start)) for start in starts), default=0)
    glyphs: dict[Any, str] = glyphs_of(field)
    for start in starts:
        rows = [plane.get(start, {}) for plane in planes]
        length = max(max(row, default=0) for row in rows) + 1
        words = [[row.get(at, default) for at in range(length)] for row, default in zip(rows, defaults, strict=True)]
        values: list[Any] = (
            [world.value_of(field.type, each) for each in zip(*words, strict=True)]
            if field.words > 1 or field.is_list
            else words[0]
        )
        if field.type == TEXT:
            values = [*map(world.texts.text, values)]
            glyphs = {text: text for text in values if len(text) == 1}
        drawn = "\n" if field.is_list else "".join([glyphs.get(value, "\n") for value in values])
        is_drawn = drawn.isprintable() and '"""' not in drawn
        written = f"|{drawn}|" if is_drawn else " ".join(_word(world, value, field.type) for value in values)
        yield f"{str(start).ljust(margin)} {written}"
        world.kernel.poll()


def _cell_words(world: World, cell: bytes) -> Iterator[str]:
    for name, field in world.outline.cells.items():
        slots = [world.layout.slots[at] for at in world.layout.slots_of(field)]
        stored = [struct.unpack_from(slot.format, cell, slot.byte)[0] for slot in slots]
        if any(stored):
            codes = [slot.code(each) for slot, each in zip(slots, stored, strict=True)]
            yield f"{name}={_decoded(world, codes, field.type)}"


def highway_lines(world: World, skip: Skip) -> Iterator[str]:
    for place, number in skip.rays.items():
        yield " ".join([str(place), *_cell_words(world, skip.palette[number])])


def tree_lines(world: World, tree: Tree) -> Iterator[str]:
    """Cells, leaves and the nodes of each height are numbered from 1 as they come, and 0 is blank."""
    numbers = {bytes(world.layout.size): 0}
    for leaf in tree.leaves[1:]:
        runs = []
        for cell, same in groupby(leaf.reshape(-1).view(f"V{world.layout.size}").tolist()):
            if cell not in numbers:
                numbers[cell] = len(numbers)
                yield " ".join(["cell", *_cell_words(world, cell)])
            runs.append(f"{len([*same])}*{numbers[cell]}")
        yield " ".join(["leaf", *runs])
        world.kernel.poll()
    for height, level in enumerate(tree.levels, 1):
        yield from (" ".join(map(str, [height, *quarters])) for quarters in level[1:].tolist())


def blank_chunks(world: World, skips: Skips) -> Iterator[str]:
    """A point in each. They must exist again, or a highway would show through where it has been wiped."""
    highways = [skip for skip in world.skips if isinstance(skip, Skip)]
    for chunk, (column, row) in sorted(enumerate(skips.chunk_places(), 1), key=lambda each: each[1]):
        size, (x, y) = CHUNK_CELLS * world.layout.size, (column * CHUNK_SIDE, row * CHUNK_SIDE)
        is_reached = any(skip.periods_in((x, y, x + CHUNK_SIDE, y + CHUNK_SIDE)) for skip in highways)
        if is_reached and not any(world.kernel.cells[chunk * size : (chunk + 1) * size]):
            yield str((x, y))
