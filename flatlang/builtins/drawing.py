"""`on draw`. What it paints is a coat that lies over the default look, so it never needs to know that look."""

from __future__ import annotations

from flatlang.base.colors import rgb
from flatlang.base.subset import Fault
from flatlang.kernel.polling import poll
from flatlang.kernel.shared import *
from flatlang.language.primitives import FALLIBLE, Changes, Facts, Places, hosted, primitive

SHAPES = ("arrow", "dot", "square", "none")
ARROW_SHAPE, DOT_SHAPE, SQUARE_SHAPE, NO_SHAPE = 0, 1, 2, 3
NOT_A_SHAPE = '{!r} is not a shape\nthe shapes are "arrow", "dot", "square" and "none"'
NOT_A_LABEL = "a label is one character, not {!r}\ntake the first, as in `name[0]`"
# Places in `brush`, after red, green and blue, which are multiplied by the cover.
BRUSH_COVER, BRUSH_LABEL, BRUSH_SHAPE, BRUSH_WORDS = 3, 4, 5, 6
KNOWN_COLORS = 4096

PAINTING = Facts(reads=(), changes=[Changes.LOOK], fails=True, places=Places.SEES)


@hosted(FALLIBLE)
def packed_color(written: str) -> int:
    return int.from_bytes(rgb(written), "little")


def color_named(written: str) -> int:
    code = text_code(written)
    at = 2 * (code & (KNOWN_COLORS - 1))
    if known_colors[at] != code + 1:
        color = packed_color(written)
        known_colors[at], known_colors[at + 1] = code + 1, color
    return known_colors[at + 1]


def brush_over(color: int, share: float) -> None:
    for channel in range(3):
        brush[channel] += (float((color >> 8 * channel) & 255) - brush[channel]) * share
    brush[BRUSH_COVER] += (1.0 - brush[BRUSH_COVER]) * share


@primitive(PAINTING, "paint({colour: text})")
def paint_color(written: str) -> None:
    """In `on draw`: paint(colour) takes a CSS name or "#rrggbb"."""
    brush_over(color_named(written), 1.0)


@primitive(PAINTING, "paint({colour: text}, {share: real})")
def paint_share(written: str, share: float) -> None:
    """paint(colour, share) mixes it into the colour so far."""
    brush_over(color_named(written), min(max(share, 0.0), 1.0))


@primitive(PAINTING, "paint({value: real}, {low: real}, {high: real})")
def paint_amount(value: float, low: float, high: float) -> None:
    """paint(value, low, high) shows a number on the standard scale."""
    # Halved, because the distance between two reals may be more than a real holds.
    span = high / 2.0 - low / 2.0
    share = (value / 2.0 - low / 2.0) / span if span != 0.0 else float(int(value > low))
    brush_over(standard_scale[int(min(max(share, 0.0), 1.0) * float(len(standard_scale) - 1))], 1.0)


@primitive(PAINTING, "label({character: text})")
def set_label(character: str) -> None:
    """In `on draw`: the glyph in a terminal and in a piped `show`, and on the cell where there is room."""
    if len(character) != 1:
        raise Fault(NOT_A_LABEL, character)
    brush[BRUSH_LABEL] = float(max(ord(character), 1))


@primitive(Facts(reads=(), changes=[Changes.OUTLINE], fails=True, places=Places.SEES), "shape({name: text})")
def set_shape(name: str) -> None:
    """In an agent's `on draw`: "arrow", "dot", "square" or "none"."""
    if name == "arrow":
        brush[BRUSH_SHAPE] = float(ARROW_SHAPE)
    elif name == "dot":
        brush[BRUSH_SHAPE] = float(DOT_SHAPE)
    elif name == "square":
        brush[BRUSH_SHAPE] = float(SQUARE_SHAPE)
    elif name == "none":
        brush[BRUSH_SHAPE] = float(NO_SHAPE)
    else:
        raise Fault(NOT_A_SHAPE, name)


def draw_subjects(count: int, are_agents: bool) -> None:
    for at in range(count):
        for word in range(BRUSH_WORDS):
            brush[word] = 0.0
        if are_agents:
            draw_agent(subjects[at])
        else:
            draw_cell((subjects[at], subjects[count + at]))
        cover = brush[BRUSH_COVER]
        gain = 1.0 / cover if cover > 0.001 else 0.0
        for channel in range(3):
            coats[4 * at + channel] = int(brush[channel] * gain + 0.5)
        coats[4 * at + 3] = int(cover * 255.0 + 0.5)
        labels[at], shapes[at] = int(brush[BRUSH_LABEL]), int(brush[BRUSH_SHAPE])
        poll()
