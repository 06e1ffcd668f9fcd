"""Remakes the pictures of the studio's gallery: `python docs/pictures/thumbnails.py [EXAMPLE...]`."""

import io
import sys
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageOps

from flatlang.api import Interpreter
from flatlang.base.diagnostics import RunError
from flatlang.base.examples import shipped, summaries
from flatlang.pictures.image import image_of
from flatlang.recording.recorder import Recorder
from flatlang.session.preparing import prepare_file

FOLDER = Path(__file__).parents[2] / "flatlang" / "studio" / "thumbnails"
SIZE, COLORS = (352, 220), 24
PARAMS = {"turmite": {"table": "LRRRRRLLR", "steps": 70000}, "hex_ant": {"steps": 8000}}


class Shot:
    nbytes = 0

    def __init__(self, world) -> None:
        self.image, self.has_agents = image_of(world, 2 * SIZE[0]), world.population > 0


def picture(name: str) -> Image.Image:
    """The end of the run, or the last of a few frames that has an agent."""
    input = shipped().get(f"{name}.in")
    live = Interpreter(input=input.read_bytes() if input else b"", output=io.StringIO(), params=PARAMS.get(name))
    recorder = Recorder(live, lambda: Shot(live.world), 6, None)
    with recorder.following(), suppress(RunError):
        live.run(prepare_file(Path(str(shipped()[f"{name}.flat"]))))
    shots = recorder.frames()
    image = next((shot for shot in reversed(shots) if shot.has_agents), shots[-1]).image.convert("RGB")
    if not live.world.outline.bounded:
        return ImageOps.pad(image, SIZE, Image.Resampling.BOX, image.getpixel((0, 0)))
    is_field = live.world.shape.width > 30
    return (ImageOps.fit if is_field else ImageOps.pad)(image.convert("RGBA"), SIZE, Image.Resampling.BOX)


for name in sys.argv[1:] or summaries():
    picture(name).quantize(COLORS, Image.Quantize.FASTOCTREE).save(FOLDER / f"{name}.png", optimize=True)
