"""Takes a world, or a scene of one, and leaves a Pillow image of bounded size."""

from __future__ import annotations

import io
import math
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy
from PIL import Image, ImageDraw, ImageFont

from flatlang.base import limits
from flatlang.base.colors import Color
from flatlang.base.subset import Fault
from flatlang.builtins.drawing import ARROW_SHAPE, DOT_SHAPE, NO_SHAPE, SQUARE_SHAPE
from flatlang.engine.views import Box
from flatlang.engine.world import World
from flatlang.pictures import easel, palette
from flatlang.pictures.scene import Scene, scene_of
from flatlang.pictures.sketch import whole_box

if TYPE_CHECKING:
    from flatlang.engine.views import Array

Centre = Callable[[int, int], tuple[float, float]]  # of a row and column, in pixels

# Sizes in pixels.
USUAL_SIDE = 960
LARGEST_CELL = 48
SMALLEST_HEXAGON = 4
SMALLEST_LINED_CELL = 8
SMALLEST_LETTERED_CELL = 14
SMALLEST_COUNTED_CELL = 18
SMALLEST_ARROW = 7
# On smaller cells, this many agents get an arrow that is larger than a cell. More are a dot each.
FEW_AGENTS, MARKER = 12, 15

HEX_PITCH = math.sqrt(3) / 2
HEX_DEGREES = (0, 30, 90, 150, 0, 210, 270, 330)
# Pointing up, in half cells from the centre.
ARROW = ((0, -0.8), (0.66, 0.68), (0, 0.32), (-0.66, 0.68))
OVERSAMPLING = 4
LINE_STRENGTH = 0.22


def image_of(world: World, side: int | None = None, scale: int | None = None) -> Image.Image:
    """No wider or taller than `side`, or with `scale` pixels to a cell.

    By default a cell keeps a pixel of its own for as long as the limit allows.
    """
    box = whole_box(world)
    if scale:
        check_scale(box, scale)
    side = side or min(max(USUAL_SIDE, box.width, box.height), limits.PICTURE_SIDE)
    return drawn(scene_of(world, box, 1 if scale else step_to_fit(box, side)), side, scale)


def png_bytes(world: World, side: int | None = None, scale: int | None = None) -> bytes:
    image_of(world, side, scale).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def check_scale(box: Box, scale: int, most: int = limits.SCALED_PIXELS) -> None:
    if box.width * box.height * scale * scale > most:
        title = "at a scale of {}, {:,} by {:,} cells are more than the limit of {:,} pixels"
        raise Fault(title + "\nchoose a smaller `--scale`, or leave it out", scale, box.width, box.height, most)


def step_to_fit(box: Box, side: int) -> int:
    return -(-max(box.width, box.height) // side)


def drawn(scene: Scene, side: int, scale: int | None = None) -> Image.Image:
    rows, columns, _ = scene.colors.shape
    size = min(side // max(rows, columns), LARGEST_CELL) or 1
    hexagon = min(int(side / max(columns + 0.5, (rows + 0.5) * HEX_PITCH + 0.5 * rows / size)), LARGEST_CELL) // 2 * 2
    if scale:
        size, hexagon, side = scale, scale + scale % 2, 0
    has_hexagons = scene.hex and scene.step == 1 and hexagon >= SMALLEST_HEXAGON
    size = hexagon if has_hexagons else size
    colors = scene.colors if size >= SMALLEST_ARROW else scene.colors_with_agents()
    if has_hexagons:
        image = _hexagons(colors, scene, size)
    else:
        image = _squares(colors, size, lined=scene.step == 1 and size >= SMALLEST_LINED_CELL)
        if scene.hex:
            image = image.resize((image.width, math.ceil(image.height * HEX_PITCH)), Image.Resampling.BOX)

    def centre(row: int, column: int) -> tuple[float, float]:
        if has_hexagons:
            return (column + 0.5 + (scene.box.top - row) % 2 / 2) * size, (row + 2 / 3) * _pitch(size)
        return (column + 0.5) * size, (row + 0.5) * image.height / rows

    if scene.labels is not None and size >= SMALLEST_LETTERED_CELL:
        _write_labels(image, scene, scene.labels, size, centre)
    _paste_agents(
        image, scene, size if len(scene.agents.xs) > FEW_AGENTS else max(size, min(MARKER, side // 16)), centre
    )
    return image


def _write_labels(image: Image.Image, scene: Scene, labels: Array, size: int, centre: Centre) -> None:
    labels = labels.copy()
    labels[scene.agent_blocks()] = 0
    for row, column in numpy.argwhere(labels).tolist():
        color = palette.foreground_on(scene.colors[row, column].tolist())
        _paste(image, _figure(size, color, NO_SHAPE, 0, int(labels[row, column]), 1), *centre(row, column))


def _paste_agents(image: Image.Image, scene: Scene, size: int, centre: Centre) -> None:
    if size < SMALLEST_ARROW:
        return
    agents, has_count = scene.agents, size >= SMALLEST_COUNTED_CELL
    columns = (*scene.agent_blocks(), agents.colors, agents.shapes, agents.headings, agents.labels, scene.crowds)
    for row, column, color, shape, heading, label, crowd in zip(*(each.tolist() for each in columns), strict=True):
        degrees = (HEX_DEGREES[heading] if scene.hex else 45 * heading) * (shape == ARROW_SHAPE)
        x, y = centre(row, column)
        if size < SMALLEST_LETTERED_CELL:
            shape, label = DOT_SHAPE if shape == NO_SHAPE else shape, 0
        figure = _figure(size, tuple(color), shape, degrees, label, min(crowd, 10) if has_count else 1)
        for shift in (size / 6, -size / 6) if crowd > 1 and not has_count else (0,):
            _paste(image, figure, x + shift, y - shift)


def _paste(image: Image.Image, figure: Image.Image, x: float, y: float) -> None:
    image.paste(figure, (round(x - figure.width / 2), round(y - figure.height / 2)), figure)


def _squares(colors: Array, size: int, lined: bool) -> Image.Image:
    pixels = colors.repeat(size, axis=1).repeat(size, axis=0)
    if lined:
        lines = _line_colors(colors)
        pixels[size - 1 :: size] = lines.repeat(size, axis=1)
        pixels[:, size - 1 :: size] = lines.repeat(size, axis=0)
    return Image.fromarray(pixels)


def _line_colors(colors: Array) -> Array:
    """Darker than the cell, unless that is too dark to show."""
    lines: Array = numpy.where(colors.max(axis=-1, keepdims=True) < 64, colors + 10, colors * (1 - LINE_STRENGTH))
    lines[(colors == palette.OFF_WORLD).all(axis=-1)] = palette.OFF_WORLD
    return lines.astype(numpy.uint8)


def _pitch(size: int) -> int:
    return round(size * HEX_PITCH)


def _hexagons(colors: Array, scene: Scene, size: int) -> Image.Image:
    """Each pixel takes the colour of the nearest centre. The pattern repeats every cell across and two rows down."""
    rows, columns, _ = colors.shape
    pitch = _pitch(size)
    near = numpy.array([(row, column) for row in range(-1, 3) for column in range(-1, 2)])
    centre_xs = (near[:, 1] + 0.5 + (scene.box.top % 2 + near[:, 0]) % 2 / 2) * size
    ys, xs = numpy.ogrid[: 2 * pitch, :size]
    distances = numpy.hypot(xs[..., None] + 0.5 - centre_xs, ys[..., None] + 0.5 - (near[:, 0] + 2 / 3) * pitch)
    nearest, ordered = near[distances.argmin(axis=-1)], numpy.sort(distances, axis=-1)
    on_line = numpy.clip(1.7 - (ordered[..., 1] - ordered[..., 0]), 0, 1) * (size >= SMALLEST_LINED_CELL)

    tiles_down, ys = numpy.divmod(numpy.arange(rows * pitch + pitch // 3)[:, None], 2 * pitch)
    tiles_across, xs = numpy.divmod(numpy.arange(columns * size + size // 2), size)
    framed = numpy.full((rows + 2, columns + 2, 3), scene.ground, numpy.uint8)
    framed[1:-1, 1:-1] = colors
    cells = (nearest @ (columns + 2, 1))[ys, xs] + (2 * tiles_down + 1) * (columns + 2) + tiles_across + 1
    faces, lines = (Image.fromarray(each.reshape(-1, 3).take(cells, axis=0)) for each in (framed, _line_colors(framed)))
    return Image.composite(lines, faces, Image.fromarray((on_line * 255).astype(numpy.uint8)[ys, xs]))


@lru_cache(maxsize=4096)
def _figure(size: int, color: Color, shape: int, degrees: int, label: int, crowd: int) -> Image.Image:
    """A shape with its label, and with a count if it stands for several agents."""
    half = size * OVERSAMPLING // 2
    figure, edge = Image.new("RGBA", (2 * half, 2 * half)), max(half // 10, OVERSAMPLING)
    pen = ImageDraw.Draw(figure)
    if shape == ARROW_SHAPE:
        corners = [(half * (1 + x), half * (1 + y)) for x, y in ARROW]
        pen.line([*corners, *corners[:2]], palette.DARK, width=max(half // 5, 2 * OVERSAMPLING), joint="curve")
        pen.polygon(corners, color)
        pen = ImageDraw.Draw(figure := figure.rotate(-degrees, Image.Resampling.BILINEAR))
    elif shape == DOT_SHAPE:
        pen.ellipse([half * 0.15] * 2 + [half * 1.85] * 2, color, palette.DARK, edge)
    elif shape == SQUARE_SHAPE:
        pen.rectangle([half * 0.15] * 2 + [half * 1.85] * 2, color, palette.DARK, edge)
    if label:
        # Pillow's own font has little but ASCII.
        letter = easel.character(label) if label < 128 else "\N{MIDDLE DOT}"
        ink = color if shape == NO_SHAPE else palette.foreground_on(color)
        font = ImageFont.load_default(half * (0.9 if shape == ARROW_SHAPE else 1.24))
        pen.text((half, half), letter, ink, font, "mm", stroke_width=edge * (shape == ARROW_SHAPE), stroke_fill=color)
    if crowd > 1:
        pen.ellipse([half * 0.95, 0, 2 * half - 1, half * 1.05], palette.LIGHT, palette.DARK, edge // 2)
        count = str(crowd) if crowd < 10 else "+"
        pen.text((half * 1.475, half * 0.525), count, palette.DARK, ImageFont.load_default(half * 0.95), "mm")
    return figure.reduce(OVERSAMPLING)
