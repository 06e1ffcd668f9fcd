"""Takes a colour as a script writes it, and leaves its red, green and blue."""

import re
from functools import cache
from itertools import pairwise

from flatlang.base.diagnostics import did_you_mean
from flatlang.base.subset import Fault

Color = tuple[int, int, int]

# For amounts, from low to high. It grows lighter all the way.
RAMP = ("#2b2f6b", "#5a3591", "#963d94", "#cf4f7b", "#f2785c", "#fbaf4f", "#f8e27a", "#fdfbd4")
SHADES = 146  # from one of those to the next


def rgb(written: str) -> Color:
    """Of a CSS name, `#rrggbb` or `#rgb`."""
    if re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", written):
        digits = written[1:]
        red, green, blue = bytes.fromhex(digits if len(digits) == 6 else "".join(2 * digit for digit in digits))
        return red, green, blue
    from PIL import ImageColor

    if written.lower() not in ImageColor.colormap:
        hint = did_you_mean(written, ImageColor.colormap) or 'write a CSS name such as "teal", or such as "#2a9d8f"'
        raise Fault("{!r} is not a colour\n{}", written, hint)
    red, green, blue = ImageColor.getrgb(written)[:3]
    return red, green, blue


@cache
def standard_scale() -> list[Color]:
    shades = [
        [low + (high - low) * shade // SHADES for low, high in zip(*ends, strict=True)]
        for ends in pairwise(map(rgb, RAMP))
        for shade in range(SHADES)
    ]
    return [*((red, green, blue) for red, green, blue in shades), rgb(RAMP[-1])]
