"""Takes a cell field or an agent kind and leaves its colours."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy

from flatlang.base.colors import Color, rgb, standard_scale
from flatlang.engine import views
from flatlang.engine.world import World
from flatlang.language.outline import Field

if TYPE_CHECKING:
    from flatlang.engine.views import Array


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
SCALE = numpy.array(standard_scale(), numpy.uint8)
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
# Where there is no room for a shape, this is mixed into the colour of agents that share a cell.
CROWD = rgb("#b026ff")
# A range of more values than this is coloured by those that it holds, as a real is.
WIDEST_FIXED_RANGE = 256
# Two colours whose channels differ by less than this in all are hard to tell apart.
ALIKE = 60


def kind_colors(numbers: Array) -> Array:
    colors: Array = KINDS[(numbers - 1) % len(KINDS)]
    return colors


def foreground_on(color: Color) -> Color:
    return DARK if 3 * color[0] + 6 * color[1] + color[2] > 1400 else LIGHT


def blended(under: Array, over: Array, shares: Array) -> Array:
    below = under.astype(numpy.float32)
    colors: Array = (below + (over - below) * shares[:, None] + 0.5).astype(numpy.uint8)
    return colors


def crowded(colors: Array, crowds: Array) -> Array:
    return blended(colors, numpy.array(CROWD), (crowds > 1) * 0.4)


class Coloring(NamedTuple):
    """Gives the colours for a field's values, as `views.window` has them."""

    key: str
    default: float
    paint: Callable[[Array], Array] | None  # None if the scale goes by the amounts that are seen

    def colors(self, values: Array, scales: Mapping[str, tuple[float, float]]) -> Array:
        if self.paint:
            return self.paint(values)
        return _on_scale(*scales.get(self.key, (self.default, self.default)), self.default, values)


def colorings(world: World) -> dict[Field, Coloring]:
    """A later field keeps clear of the colours of those before it."""
    taken: list[Color] = []
    defaults = {field: is_simple(field) and views.default_of(world, field) for field in world.outline.cells.values()}
    return {field: Coloring(field.key, each, _painter(world, field, each, taken)) for field, each in defaults.items()}


def is_simple(field: Field) -> bool:
    """Any other, such as a point, is coloured as a bool that says whether it differs from its default."""
    return field.type.name in ("bool", "enum", "direction", "text", "int", "real")


def _painter(world: World, field: Field, default: int, taken: list[Color]) -> Callable[[Array], Array] | None:
    declared, name = world.declared[field.key], field.type.name if is_simple(field) else "bool"
    count = declared.high - declared.low + 1
    if name in ("bool", "enum", "direction"):
        names = field.type.values or ("",) * (2 if name == "bool" else 8)
        return partial(_from_table, _listed(names, field.colors, int(default), taken), 0)
    if name == "int" and field.ranged and count <= len(DISTINCT) + 1:
        return partial(_from_table, _listed(("",) * count, (), default - declared.low, taken), declared.low)
    taken += [GROUND, WALL]
    if name == "text":
        return partial(_text_colors, default)
    if name == "int" and field.ranged and count <= WIDEST_FIXED_RANGE:
        return partial(_on_scale, declared.low, declared.high, default)
    return None


def _from_table(table: Array, low: int, values: Array) -> Array:
    colors: Array = table.take(values.astype(numpy.int64) - low, axis=0)
    return colors


def _listed(names: tuple[str, ...], given: tuple[str, ...], default: int, taken: list[Color]) -> Array:
    """Its colours are added to those `taken`, which start with that of a blank cell."""
    chosen = {code: NAMED[name] for code, name in enumerate(names) if name in NAMED and _is_new(NAMED[name], taken[:1])}
    chosen |= {code: rgb(written) for code, written in enumerate(given) if written}
    if taken or _is_new(GROUND, chosen.values()):
        chosen.setdefault(default, GROUND)
    unchosen = [code for code in range(len(names)) if code not in chosen]
    candidates = [MARK] * (len(names) == 2) + DISTINCT.tolist()
    spare = [color for color in candidates if _is_new(color, [*chosen.values(), *taken])]
    if len(spare) < len(unchosen):
        spare = SCALE[numpy.linspace(0, len(SCALE) - 1, len(unchosen)).astype(int)].tolist()
    chosen |= dict(zip(unchosen, spare, strict=False))
    taken += [chosen[default], *(color for code, color in chosen.items() if code != default)]
    return numpy.array([chosen[code] for code in range(len(names))], numpy.uint8)


def _is_new(color: Color, taken: Iterable[Color]) -> bool:
    return all(sum(abs(a - b) for a, b in zip(color, other, strict=True)) >= ALIKE for other in taken)


def _text_colors(default: int, codes: Array) -> Array:
    """By the character, so that it keeps its colour from one picture to the next."""
    # Characters that come round to the same colour get it in another shade.
    rounds, places = numpy.divmod(codes, len(DISTINCT))
    colors: Array = (DISTINCT[places] * (1 - (rounds + 2) % 6 * 0.08)[..., None]).astype(numpy.uint8)
    colors[codes == ord("#")] = WALL
    colors[codes == ord(".")] = numpy.add(GROUND, 12)
    colors[codes == default] = GROUND
    return colors


def _on_scale(low: float, high: float, default: float, values: Array) -> Array:
    # Halved, because the distance between two reals may be more than a real holds.
    shares = (values / 2 - low / 2) / (high / 2 - low / 2 or 1)
    colors: Array = SCALE.take((shares * (len(SCALE) - 1)).astype(numpy.int64), axis=0, mode="clip")
    if default == low:
        colors[values == default] = GROUND
    return colors
