"""Takes a world and the size of a window, and leaves lines of coloured characters.

Close up, a cell is two characters wide. Further out, a character is two blocks of cells, one above the other.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy
from rich.color import Color as RichColor
from rich.console import COLOR_SYSTEMS, Console

from flatlang.base.colors import Color
from flatlang.builtins.drawing import DOT_SHAPE, SQUARE_SHAPE
from flatlang.engine import views
from flatlang.engine.maps import first_field
from flatlang.engine.views import Box
from flatlang.engine.world import World
from flatlang.pictures import easel, palette
from flatlang.pictures.plain import BLANK, agent_glyph, speller
from flatlang.pictures.scene import Scene, scene_of
from flatlang.pictures.sketch import PLAIN_GLYPHS, whole_box

CLOSE_UP = 0
POINTERS = "▲↗▶↘▼↙◀↖"
HEXAGON, DOT = "⬢", "·"
SHAPES = {DOT_SHAPE: "●", SQUARE_SHAPE: "■"}
# Without colour, this stands for a cell that has a colour of its own and no glyph.
SHADE = "▒"
HALVES = " ▄▀█"
# Zoomed out, this many agents show their headings. More are a dot each.
FEW_AGENTS = 40


class Segment(NamedTuple):
    text: str
    fg: Color | None = None
    bg: Color | None = None


class Camera(NamedTuple):
    """`zoom` is CLOSE_UP, or the cells along the side of a block. On hex the box is staggered."""

    box: Box
    zoom: int


def cells_in_view(zoom: int, columns: int, rows: int, hexagonal: bool) -> tuple[int, int]:
    if zoom == CLOSE_UP:
        return max((columns - hexagonal) // 2, 1), max(rows, 1)
    return max(columns, 1) * zoom, max(rows, 1) * 2 * zoom


def zoom_to_fit(box: Box, columns: int, rows: int, hexagonal: bool) -> int:
    width, height = cells_in_view(CLOSE_UP, columns, rows, hexagonal)
    if box.width <= width and box.height <= height:
        return CLOSE_UP
    width, height = cells_in_view(1, columns, rows, hexagonal)
    return max(-(-box.width // width), -(-box.height // height))


def color_system() -> str:
    """Rich's name for the colours that the terminal has, or "" for none, as under NO_COLOR."""
    console = Console(force_terminal=True)
    return "" if console.no_color else console.color_system or ""


def terminal_text(world: World, columns: int, rows: int) -> str:
    """The whole world in a window of this size, with the escape codes for its colours."""
    box, system = whole_box(world), COLOR_SYSTEMS.get(color_system())

    @cache
    def codes(color: Color | None, is_foreground: bool) -> tuple[str, ...]:
        return RichColor.from_rgb(*color).downgrade(system).get_ansi_codes(is_foreground) if color and system else ()

    def styled(segment: Segment) -> str:
        style = ";".join(codes(segment.fg, True) + codes(segment.bg, False))
        return f"\x1b[{style}m{segment.text}\x1b[0m" if style else segment.text

    camera = Camera(box, zoom_to_fit(box, columns, rows, world.outline.hex))
    return "".join("".join(map(styled, line)) + "\n" for line in lines_of(world, camera, colored=bool(system)))


def lines_of(world: World, camera: Camera, colored: bool) -> Iterator[list[Segment]]:
    scene = scene_of(world, camera.box, max(camera.zoom, 1))
    if world.outline.world.is_drawn and not colored:
        # `on draw` may have painted every cell, and then the commonest colour is the background.
        shown = scene.colors.reshape(-1, 3) if scene.inside is None else scene.colors[scene.inside]
        scene.blank = max(counts := Counter(map(tuple, shown.tolist())), key=counts.__getitem__, default=scene.blank)
    for line in (_close_up if camera.zoom == CLOSE_UP else _far_out)(world, scene, colored):
        alike = groupby(line, lambda segment: segment[1:] if colored else (None, None))
        yield [Segment("".join(segment.text for segment in segments), *colors) for colors, segments in alike]


def _agents(world: World, scene: Scene, colored: bool) -> Iterator[tuple[int, int, str, Color, int]]:
    """The row, column, glyph and colour of each, and how many are on its cell."""
    kinds, agents = world.outline.owners, scene.agents
    looks = (agents.kinds, agents.headings, agents.colors, agents.labels, agents.shapes)
    columns = (each.tolist() for each in (*scene.agent_blocks(), *looks, scene.crowds))
    for row, column, kind, heading, color, label, shape, crowd in zip(*columns, strict=True):
        glyph = agent_glyph(kinds[kind], heading, scene.hex)
        if colored and (not kinds[kind].glyphs or glyph in "^>v<"):
            glyph = POINTERS[heading]
        yield row, column, easel.character(label) if label else SHAPES.get(shape, glyph), tuple(color), crowd


def _close_up(world: World, scene: Scene, colored: bool) -> Iterator[list[Segment]]:
    @cache
    def cell(glyph: str, color: Color) -> Segment:
        if scene.hex and colored:
            shown = palette.WALL if color == palette.GROUND and glyph.strip() else color
            return Segment(_two_wide(glyph.strip() or HEXAGON), _lightened(shown), palette.OFF_WORLD)
        if colored and glyph == " " and color == palette.GROUND:
            return Segment(_two_wide(DOT), _lightened(color), color)
        return Segment(_two_wide(glyph), palette.foreground_on(color), color)

    lines = [
        [cell(glyph, tuple(color)) for glyph, color in zip(glyphs, colors, strict=True)]
        for glyphs, colors in zip(_glyphs(world, scene, colored), scene.colors.tolist(), strict=True)
    ]
    gap = Segment(" ", None, palette.OFF_WORLD)
    for row, column in () if scene.inside is None else numpy.argwhere(~scene.inside).tolist():
        lines[row][column] = gap._replace(text="  ")
    for row, column, glyph, color, crowd in _agents(world, scene, colored):
        text = _two_wide(glyph) if crowd == 1 else _narrow(glyph) + _count(crowd)
        lines[row][column] = _agent_segment(text, color, lines[row][column].bg)
    for row, line in enumerate(lines):
        yield ([gap, *line] if (scene.box.top - row) % 2 else [*line, gap]) if scene.hex else line


def _lightened(color: Color) -> Color:
    """A dark colour made light enough to be seen as text."""
    return (color[0] + 26, color[1] + 26, color[2] + 28) if max(color) < 64 else color


def _agent_segment(text: str, color: Color, bg: Color | None) -> Segment:
    """Where both are light or both are dark, the agent's colour goes behind its glyph."""
    is_lost = bg and (max(bg) > 128) == (max(color) > 128)
    return Segment(text, palette.foreground_on(color), color) if is_lost else Segment(text, color, bg)


def _narrow(glyph: str) -> str:
    return glyph if len(_two_wide(glyph)) == 2 else "@"


def _count(crowd: int) -> str:
    return str(crowd) if crowd < 10 else "+"


def _two_wide(glyph: str) -> str:
    return glyph if unicodedata.east_asian_width(glyph) in "WF" else glyph + " "


def _glyphs(world: World, scene: Scene, colored: bool) -> list[list[str]]:
    glyphs = _field_glyphs(world, scene, colored)
    if not colored:
        field = first_field(world.outline)
        is_shaded = (scene.colors != scene.blank).any(axis=-1)
        if field:
            values = views.window(world, field, scene.box, staggered=scene.hex).reshape(*is_shaded.shape, -1)
            is_shaded &= values[..., 0] == views.default_of(world, field)
        for row, column in numpy.argwhere(is_shaded).tolist():
            glyphs[row][column] = SHADE
    if scene.labels is not None:
        for row, column in numpy.argwhere(scene.labels).tolist():
            glyphs[row][column] = easel.character(scene.labels[row, column])
    return glyphs


def _field_glyphs(world: World, scene: Scene, colored: bool) -> list[list[str]]:
    """In colour, only those that the script chose, and that tell more than the colour does."""
    field, (rows, columns) = first_field(world.outline), scene.box.blocks(1)
    if field is None or (colored and field.type.name not in ("text", "direction") and not any(field.glyphs)):
        return [[" " if colored else BLANK] * columns for _ in range(rows)]
    spell, values = speller(world, field), views.window(world, field, scene.box, staggered=scene.hex)
    glyphs = [[*map(spell, row)] for row in values.reshape(rows, columns, -1)[..., 0].tolist()]
    hidden = {*PLAIN_GLYPHS, *(spell(code) for code, given in enumerate(field.glyphs) if not given)} if colored else ()
    return [[" " if glyph in hidden else glyph for glyph in row] for row in glyphs]


def _far_out(world: World, scene: Scene, colored: bool) -> list[list[Segment]]:
    colors = [[*map(tuple, row)] for row in scene.colors_with_agents().tolist()]
    colors += [[scene.ground] * len(colors[0])] * (len(colors) % 2)
    blank = (scene.ground, scene.blank)

    def halves(upper: Color, lower: Color) -> Segment:
        if not colored:
            return Segment(HALVES[2 * (upper not in blank) + (lower not in blank)])
        return Segment(" " if upper == lower else "▀", upper, lower)

    lines = [[*map(halves, upper, lower)] for upper, lower in zip(colors[::2], colors[1::2], strict=True)]
    if len(scene.agents.xs) <= FEW_AGENTS:
        for row, column, glyph, color, crowd in _agents(world, scene, colored):
            narrow = _narrow(glyph) if crowd == 1 else _count(crowd)
            lines[row // 2][column] = _agent_segment(narrow, color, tuple(scene.colors[row, column].tolist()))
    return lines
