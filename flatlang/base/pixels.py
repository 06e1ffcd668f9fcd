"""Takes the bytes of an image file and leaves its rows of colours, each written `#rrggbb`."""

import io
import struct
import warnings
from collections.abc import Callable
from functools import cache

from PIL import Image, ImageOps, UnidentifiedImageError

from flatlang.base.subset import Fault

# Pillow hands some other formats to outside programs.
FORMATS = ("PNG", "GIF", "BMP", "JPEG", "TIFF", "WEBP", "PPM")
# A pixel's place in the rows and in the map, and Pillow's copies of it.
BYTES_PER_PIXEL = 32


def colors_of_image(data: bytes, reserve: Callable[[int], None], poll: Callable[[], None]) -> list[list[str]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            with Image.open(io.BytesIO(data), formats=FORMATS) as file:
                reserve(file.width * file.height * BYTES_PER_PIXEL)
                image = _as_seen(file)
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise Fault("the image has more than the limit of {:,} pixels\nscale it down", Image.MAX_IMAGE_PIXELS) from None
    except UnidentifiedImageError:
        raise Fault("the input is not an image\ngive `--input` one of {}", ", ".join(FORMATS)) from None
    except (OSError, SyntaxError, ValueError, EOFError, struct.error) as error:
        raise Fault("the image is damaged: {}\nsave it again, as a PNG", str(error)) from None
    spell = cache(lambda pixel: f"#{pixel[0] >> 8:06x}")
    pixels, pitch, rows = image.tobytes(), 4 * image.width, []
    for start in range(0, len(pixels), pitch):
        rows.append([*map(spell, struct.iter_unpack(">I", pixels[start : start + pitch]))])
        poll()
    return rows


def _as_seen(image: Image.Image) -> Image.Image:
    """Upright, on white, with a byte for each channel. Pillow's own conversion would clip greys of 16 bits."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda grey: grey / 256)
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
