"""Takes cells or agents, runs the script's `on draw` for each, and leaves what it said of them."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, NamedTuple

from flatlang.base.colors import standard_scale
from flatlang.builtins.drawing import BRUSH_WORDS, KNOWN_COLORS
from flatlang.engine.world import World
from flatlang.kernel.shared import DEPTH, SKIPS, UPDATING

if TYPE_CHECKING:
    from flatlang.engine.views import Array

# For each buffer, its format and its items for one subject.
BUFFERS = {"subjects": ("q", 2), "coats": ("B", 4), "labels": ("I", 1), "shapes": ("B", 1)}


class Looks(NamedTuple):
    coats: Array  # red, green, blue, and how much of the default colour each hides
    labels: Array  # a character's code, or 0
    shapes: Array


def set_up(world: World) -> None:
    if "brush" in world.buffers.blocks:
        return
    for name, (format, _) in BUFFERS.items():
        world.buffers.define(name, format, 1)
    world.buffers.define("known_colors", "q", 2 * KNOWN_COLORS)
    scale = array("q", [int.from_bytes(color, "little") for color in standard_scale()])
    world.buffers.load("standard_scale", scale.tobytes(), {"standard_scale": "q"})
    world.buffers.define("brush", "d", BRUSH_WORDS)


def of_cells(world: World, xs: Array, ys: Array, are_samples: bool) -> Looks:
    """`views.samples` has seen to skipped highways, so their cells need not each ask the host about those."""
    skips = world.registers[SKIPS]
    world.registers[SKIPS] = 0 if are_samples else skips
    try:
        return _looks(world, _draw(world, "draw_cell", xs.data, ys.data))
    finally:
        world.registers[SKIPS] = skips


def of_agents(world: World, records: Array) -> Looks:
    return _looks(world, _draw(world, "draw_agent", records.data))


def labels_of_row(world: World, xs: range, y: int) -> list[int]:
    count = _draw(world, "draw_cell", memoryview(array("q", xs)), memoryview(array("q", [y]) * len(xs)))
    return world.kernel.labels[:count].tolist()


def glyphs_of_agents(world: World, records: list[int]) -> list[tuple[int, int]]:
    """The label and the shape of each."""
    count = _draw(world, "draw_agent", memoryview(array("q", records)))
    return [*zip(world.kernel.labels[:count], world.kernel.shapes[:count], strict=True)]


def _draw(world: World, hook: str, *columns: memoryview) -> int:
    set_up(world)
    count, kernel, registers = len(columns[0]), world.kernel, world.registers
    for name, (_, items) in BUFFERS.items():
        world.buffers.grow(name, count * items)
    for number, column in enumerate(columns if count else ()):
        kernel.subjects[number * count : (number + 1) * count] = column.cast("B").cast("q")
    # A `show` may stand in `on cell`, where reads are held to the neighbours.
    before, registers[UPDATING] = (registers[UPDATING], registers[DEPTH]), 0
    try:
        world.call(kernel.draw_subjects, count * (100 if hook in world.code.heavy else 2), count, hook == "draw_agent")
    finally:
        registers[UPDATING], registers[DEPTH] = before
    return count


def _looks(world: World, count: int) -> Looks:
    import numpy

    kernel = world.kernel
    coats = numpy.array(kernel.coats[: 4 * count]).reshape(count, 4)
    return Looks(coats, numpy.array(kernel.labels[:count]), numpy.array(kernel.shapes[:count]))


def character(label: int) -> str:
    return chr(label) if chr(label).isprintable() else "?"
