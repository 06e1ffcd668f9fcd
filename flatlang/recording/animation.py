"""Takes a running script and leaves a GIF, under one camera and one colour scale."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import reduce

from PIL import Image

from flatlang.base import limits
from flatlang.engine.views import Box
from flatlang.pictures.image import check_scale, drawn, step_to_fit
from flatlang.pictures.scene import colored, scales_of
from flatlang.pictures.sketch import Sketch, sketch_of, whole_box
from flatlang.recording.recorder import Recorder
from flatlang.session.state import Session

# In milliseconds. An animation of few frames shows each for longer.
USUAL_LENGTH, SHORTEST_FRAME, LONGEST_FRAME, LAST_FRAME = 5000, 60, 400, 1500


class Animation:
    def __init__(
        self, session: Session, every: int | None = None, fps: float | None = None, scale: int | None = None
    ) -> None:
        self._world, self._fps, self._scale = session.world, fps, scale
        self.recorder = Recorder(session, self._sketch, limits.ANIMATION_FRAMES, every)

    def _step(self, box: Box) -> int:
        if self._scale:
            check_scale(box, self._scale, limits.SCALED_FRAME_PIXELS)
        return 1 if self._scale else step_to_fit(box, limits.ANIMATION_SIDE)

    def _sketch(self) -> Sketch:
        box = whole_box(self._world)
        return sketch_of(self._world, box, self._step(box))

    def contents(self) -> bytes:
        sketches = self.recorder.frames()
        frames, durations = self._images(sketches), self._durations(len(sketches))
        next(frames).save(file := io.BytesIO(), "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
        return file.getvalue()

    def _durations(self, count: int) -> list[int]:
        if self._fps:
            # A GIF counts in hundredths of a second, so rounding each frame alike would change the pace.
            ends = [10 * round(100 * number / self._fps) for number in range(count + 1)]
            return [end - start for start, end in zip(ends, ends[1:], strict=False)]
        return [min(max(USUAL_LENGTH // count, SHORTEST_FRAME), LONGEST_FRAME)] * (count - 1) + [LAST_FRAME]

    def _images(self, sketches: list[Sketch]) -> Iterator[Image.Image]:
        box, scales = reduce(Box.joined, (sketch.box for sketch in sketches)), scales_of(sketches)
        for sketch in sketches:
            self._world.watchdog.poll()
            image = drawn(colored(sketch, scales).reframed(box, self._step(box)), limits.ANIMATION_SIDE, self._scale)
            yield _indexed(image)


def _indexed(image: Image.Image) -> Image.Image:
    """The exact method is slow for an image of many colours, which it cannot keep anyway."""
    method = Image.Quantize.MEDIANCUT if image.getcolors(1 << 12) else Image.Quantize.FASTOCTREE
    return image.quantize(method=method, dither=Image.Dither.NONE)
