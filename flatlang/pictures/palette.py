"""Takes a cell field or an agent kind and leaves its colours."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy

from flatlang.engine import views
from flatlang.engine.world import World
from flatlang.language.outline import Field

if TYPE_CHECKING:
    from flatlang.engine.views import Array

Color = tuple[int, int, int]


def rgb(written: str) -> Color:
    digits = written.lstrip("#")
    red, green, blue = bytes.fromhex(digits if len(digits) == 6 else "".join(2 * digit for digit in digits))
    return red, green, blue


def _table(written: str) -> Array:
    return numpy.array([*map(rgb, written.split())], numpy.uint8)


# The dark ones are grey enough to stay apart on a terminal of 256 colours.
GROUND, OFF_WORLD, DARK, LIGHT = map(rgb, ["#1d1f26", "#0e0f12", "#0e0f12", "#f4f1e8"])
# The other value, where there are two.
MARK = rgb("#8fd3e8")
# For a few values. Neighbours differ in lightness as well as in hue, and the first ones differ most.
DISTINCT = _table(
    "#3d7fc4 #f2c14e #3fb8a0 #f4ecd8 #8462c9 #e8864a #9ad7f0 #2b6a62 #e79ac4 #a6d160 #34458f #a04a5e "
    "#9099ab #96703c #c3b2f2 #4f9440"
)
# For amounts, from low to high. It grows lighter all the way.
RAMP = _table("#2b2f6b #5a3591 #963d94 #cf4f7b #f2785c #fbaf4f #f8e27a #fdfbd4")
KINDS = _table("#ff5a5f #ffffff #ffd23f #5cf29a #d68cff #ff9f45 #4de1ff #ff9ecb")
# An enum value that is named for a colour has it.
NAMED = {"white": LIGHT, "black": GROUND, "grey": rgb("#9099ab"), "gray": rgb("#9099ab")} | {
    name: rgb(written)
    for name, written in {
        "red": "#d1453b",
        "orange": "#e8864a",
        "yellow": "#f2c14e",
        "green": "#4f9f50",
        "cyan": "#56c8d8",
        "blue": "#3d7fc4",
        "purple": "#8462c9",
        "pink": "#e79ac4",
        "brown": "#8a6238",
    }.items()
}
WALL = rgb("#6b7590")
# A range of more values than this is coloured by those that it holds, as a real is.
WIDEST_FIXED_RANGE = 256
# Two colours whose channels differ by less than this in all are hard to tell apart.
ALIKE = 60


def kind_colors(numbers: Array) -> Array:
    colors: Array = KINDS[(numbers - 1) % len(KINDS)]
    return colors


def foreground_on(color: Color) -> Color:
    return DARK if 3 * color[0] + 6 * color[1] + color[2] > 1400 else LIGHT


def painter(world: World, field: Field, seen: Iterable[Array]) -> Callable[[Array], Array]:
    """Gives the colours for values of `views.window`. Amounts are scaled to the values `seen`."""
    default, declared = views.default_of(world, field), world.declared[field.key]
    if field.type.name == "text":
        return lambda codes: _text_colors(codes, default)
    if field.type.name in ("bool", "enum", "direction"):
        names = field.type.values or ("",) * (2 if field.type.name == "bool" else 8)
        table = _listed(names, field.colors, int(default))
        return lambda codes: table.take(codes.astype(numpy.int64), axis=0)
    count = declared.high - declared.low + 1
    if field.ranged and count <= len(DISTINCT) + 1:
        table = _listed(("",) * count, (), default - declared.low)
        return lambda values: table.take(values - declared.low, axis=0)
    if field.ranged and count <= WIDEST_FIXED_RANGE:
        return _ramp(declared.low, declared.high, default)
    ends = [end for values in seen if len(values) for end in (values.min(), values.max())]
    return _ramp(float(min([default, *ends])), float(max([default, *ends])), default)


def _listed(names: tuple[str, ...], given: tuple[str, ...], default: int) -> Array:
    chosen = {code: NAMED[name] for code, name in enumerate(names) if name in NAMED}
    chosen |= {code: rgb(written) for code, written in enumerate(given) if written}
    if _is_new(GROUND, chosen.values()):
        chosen.setdefault(default, GROUND)
    unchosen = [code for code in range(len(names)) if code not in chosen]
    spare = [color for color in [MARK] * (len(names) == 2) + DISTINCT.tolist() if _is_new(color, chosen.values())]
    if len(spare) < len(unchosen):
        spare = _along_ramp(numpy.linspace(0, 1, len(unchosen))).tolist()
    chosen |= dict(zip(unchosen, spare, strict=False))
    return numpy.array([chosen[code] for code in range(len(names))], numpy.uint8)


def _is_new(color: Color, taken: Iterable[Color]) -> bool:
    return all(sum(abs(a - b) for a, b in zip(color, other, strict=True)) >= ALIKE for other in taken)


def _text_colors(codes: Array, default: int) -> Array:
    """By the character, so that it keeps its colour from one picture to the next."""
    # Characters that come round to the same colour get it in another shade.
    rounds, places = numpy.divmod(codes, len(DISTINCT))
    colors: Array = (DISTINCT[places] * (1 - (rounds + 2) % 6 * 0.08)[..., None]).astype(numpy.uint8)
    colors[codes == ord("#")] = WALL
    colors[codes == ord(".")] = numpy.add(GROUND, 12)
    colors[codes == default] = GROUND
    return colors


def _ramp(low: float, high: float, default: float) -> Callable[[Array], Array]:
    table = _along_ramp(numpy.linspace(0, 1, 1024))

    def paint(values: Array) -> Array:
        # Halved, because the distance between two reals may be more than a real holds.
        shares = (values / 2 - low / 2) / (high / 2 - low / 2 or 1)
        colors: Array = table.take((shares * (len(table) - 1)).astype(numpy.int64), axis=0, mode="clip")
        if default == low:
            colors[values == default] = GROUND
        return colors

    return paint


def _along_ramp(shares: Array) -> Array:
    stops = numpy.linspace(0, 1, len(RAMP))
    return numpy.stack([numpy.interp(shares, stops, channel) for channel in RAMP.T], axis=-1).astype(numpy.uint8)
