"""Takes an item of a table, or a pixel, and leaves the code that a cell field holds for it."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from flatlang.base.diagnostics import listing
from flatlang.base.subset import Fault, bits_of_real
from flatlang.engine.world import World
from flatlang.language.outline import Field, MapItem, MapRow, code_range, item_text
from flatlang.language.types import DIRECTIONS

# Patterns are left for `re` to compile when a table comes.
PIXEL = r"#[0-9a-fA-F]{6}"
WHOLE = r"([+-]?[0-9]{1,19})(\.00?)?"  # three zeros after a dot may be thousands
REAL = r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?"
SEPARATED = r"[+-]?[0-9]+([,. '][0-9]{3})+|[+-]?[0-9.]+,[0-9]+"
BRIGHTEST, DARK_BELOW = 255, 128
# Pillow's mode `L`, in 65,536ths of red, green and blue.
LUMA_WEIGHTS = (19595, 38470, 7471)
TITLE = "if that row is a title or a header, delete it, or skip it with `read_line()` first"


def check_table(rows: Sequence[MapRow]) -> None:
    """Of one that comes straight from the input, where a row may be no row of cells."""
    for number, row in enumerate(rows, 1):
        if not any(row):
            hint = "delete it, with any title above it, or fill in one of its items"
            raise Fault("row {} of the table is empty\n" + hint, number)
    first, *others = rows
    is_alone = len(str(first[0])) > 1 and not any(first[1:]) and all(row[-1] for row in others)
    if len(others) > 1 and all((1 if is_alone else len(first)) < len(row) == len(others[0]) for row in others):
        raise Fault("the table's first row, which starts {!r}, is shorter than all the others\n" + TITLE, first[0])


class ItemReader:
    def __init__(self, world: World, field: Field, glyphs: dict[str, int]) -> None:
        self._field, self._texts, declared = field, world.texts, world.declared[field.key]
        self._low, self._high = code_range(field, (declared.low, declared.high))
        self._glyphs, self._colors = glyphs, list[tuple[int, tuple[int, ...]]]()
        self._names = {name: code for code, name in enumerate(field.type.values)}
        if field.type.name == "bool":
            self._names = {"false": 0, "true": 1}
        if field.type.name == "direction":
            self._names = {DIRECTIONS[way]: way for way in world.kernel.AROUND}

    def code(self, item: MapItem) -> int | None:
        field, type, text = self._field, self._field.type.name, item_text(item)
        if type == "text":
            return self._texts.code(text)
        if text[0] == "#" and re.fullmatch(PIXEL, text):
            return self._of_pixel(bytes.fromhex(text[1:]))
        if type == "real":
            is_number = not isinstance(item, str) or (re.fullmatch(REAL, text) and math.isfinite(float(text)))
            return bits_of_real(float(item) + 0.0) if is_number else None
        if isinstance(item, str) and len(text) == 1 and text in "".join(field.glyphs):
            return self._glyphs[text]
        if (named := self._names.get(text.lower() if type == "bool" else text)) is not None:
            return named
        whole = re.fullmatch(WHOLE, str(int(item)) if isinstance(item, bool) else text)
        if whole and type in ("int", "bool", "enum"):
            return int(whole[1]) if self._low <= int(whole[1]) <= self._high else None
        return self._glyphs.get(text)

    def _of_pixel(self, color: bytes) -> int | None:
        brightness = (sum(weight * part for weight, part in zip(LUMA_WEIGHTS, color, strict=True)) + 2**15) >> 16
        match self._field.type.name:
            case "bool":
                return int(brightness < DARK_BELOW)
            case "real":
                return bits_of_real(brightness / BRIGHTEST)
            case "int" if self._field.ranged:
                return self._low + (brightness * (self._high - self._low) + BRIGHTEST // 2) // BRIGHTEST
            case "int":
                return brightness
        self._colors = self._colors or _value_colors(self._field)
        return min(self._colors, key=lambda each: _squared_gap(each[1], color))[0] if self._colors else None

    def refusal(self, item: MapItem, place: str, first_row: MapRow) -> Fault:
        """`first_row` is empty unless the item stands in it."""
        field, text = self._field, item_text(item)
        if re.fullmatch(PIXEL, text):
            hint = 'make it a bool, a number, or an enum with colours: `wall "#808080" | floor "#ffffff"`'
            return Fault("`{}`, the first cell field, cannot be read from an image\n" + hint, field.name)
        hint = "mend the item, or declare first the cell field that the map is for"
        if re.fullmatch(SEPARATED, text):
            hint = "write numbers with a dot before a fraction, and nothing between thousands"
        elif first_row and sum(each != "" and self.code(each) is not None for each in first_row) * 2 < len(first_row):
            hint = TITLE
        whole = f"a whole number in {self._low}..{self._high}" if field.ranged else "a whole number"
        wanted = {"int": whole, "real": "a number"}.get(field.type.name, "nothing from a map")
        wanted = f"one of {listing([*self._glyphs, *self._names])}" if self._names else wanted
        return Fault("the map has {!r} {}, but `{}` takes {}\n" + hint, text, place, field.name, wanted)


def _squared_gap(color: Sequence[int], other: Sequence[int]) -> int:
    return sum((a - b) ** 2 for a, b in zip(color, other, strict=True))


def _value_colors(field: Field) -> list[tuple[int, tuple[int, ...]]]:
    """A value that is named for a colour has it."""
    from PIL import ImageColor

    given = zip(field.colors or ("",) * len(field.type.values), field.type.values, strict=True)
    colors = [color or name * (name in ImageColor.colormap) for color, name in given]
    return [(code, ImageColor.getrgb(color)) for code, color in enumerate(colors) if color]
