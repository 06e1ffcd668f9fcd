"""Takes a running script and leaves a GIF: a bounded number of frames, evenly spread, under one camera."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import reduce

from PIL import Image

from flatlang.api import Interpreter
from flatlang.base import limits
from flatlang.engine.views import Box
from flatlang.pictures.image import drawn, step_to_fit
from flatlang.pictures.scene import Scene, scene_of
from flatlang.pictures.sketch import whole_box
from flatlang.watching.following import Follower

# In milliseconds. An animation of few frames shows each for longer.
USUAL_LENGTH, SHORTEST_FRAME, LONGEST_FRAME, LAST_FRAME = 5000, 60, 400, 1500


class Recorder(Follower):
    """Keeps a scene every so many moments. When it has too many, it drops every other and doubles the interval."""

    def __init__(self, interpreter: Interpreter) -> None:
        super().__init__(interpreter)
        self._interval = 1
        self._scenes: dict[int, Scene] = {}  # by the number of their interval

    def observe(self, remaining: int | None) -> int:
        # Knowing the end saves taking scenes that would be dropped.
        ahead = 0 if self.interpreter.runner.may_end_early else remaining or 0
        while (self.moments + ahead) // self._interval >= limits.ANIMATION_FRAMES - 1:
            self._interval *= 2
            self._scenes = {number // 2: scene for number, scene in sorted(self._scenes.items(), reverse=True)}
        if (number := self.moments // self._interval) not in self._scenes:
            self._scenes[number] = self._scene()
        return self._interval - self.moments % self._interval

    def _scene(self) -> Scene:
        box = whole_box(self.world)
        return scene_of(self.world, box, step_to_fit(box, limits.ANIMATION_SIDE))

    def gif_bytes(self) -> bytes:
        """It ends on the world as it is now."""
        scenes = [*(self._scenes[number] for number in sorted(self._scenes)), self._scene()]
        each = min(max(USUAL_LENGTH // len(scenes), SHORTEST_FRAME), LONGEST_FRAME)
        frames = _frames(scenes)
        durations = [each] * (len(scenes) - 1) + [LAST_FRAME]
        next(frames).save(file := io.BytesIO(), "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
        return file.getvalue()


def _frames(scenes: list[Scene]) -> Iterator[Image.Image]:
    box = reduce(Box.joined, (scene.box for scene in scenes))
    step = step_to_fit(box, limits.ANIMATION_SIDE)
    for scene in scenes:
        image = drawn(scene.reframed(box, step), limits.ANIMATION_SIDE)
        yield image.quantize(dither=Image.Dither.NONE)
