"""Shows whatever an interpreter runs as it runs, at a pace and from a place that the user chooses."""

from __future__ import annotations

import math
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty
from time import monotonic

from flatlang.api import Interpreter
from flatlang.base.diagnostics import Interrupted, printable
from flatlang.pictures.terminal import CLOSE_UP, lines_of
from flatlang.recording.following import Follower
from flatlang.recording.pace import Pace
from flatlang.watching.screen import Screen
from flatlang.watching.steering import Steering

FRAME_SECONDS = 1 / 20
RESIZE_SECONDS = 0.25
# Speeds, in moments a second. A run starts at about the one that would end it in USUAL_SECONDS.
SLOWEST, SLOWEST_START, FASTEST_START, FASTEST = 1, 8, 4096, 2**40
USUAL_SECONDS = 15
QUIT_KEYS = ("q", "escape", "c-c", "c-d")
HINTS = "space pause  . step  + - speed  arrows pan  i o zoom  f fit  a agent  q quit"


class _HeldOutput:
    """What a script prints while the viewer has the screen."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="")  # noqa: SIM115
        self.last_line = ""

    def write(self, text: str) -> None:
        self.file.write(text)
        if "\x1b" not in text:
            self.last_line = text.rstrip("\n").rpartition("\n")[2]

    def flush(self) -> None:
        pass


class Viewer(Follower):
    """Run a script inside `with viewer.opened():`. Quitting stops it as Ctrl-C does, and ends the block quietly.

    `keys` are the caller's own, by prompt_toolkit's names, and come before the viewer's. `wait_for_quit` calls them.
    """

    def __init__(
        self, interpreter: Interpreter, keys: Mapping[str, Callable[[], object]] | None = None, hints: str = HINTS
    ) -> None:
        super().__init__(interpreter)
        self.steering = steering = Steering(self.world)
        self.has_quit = False
        self.message = ""  # stands in the status line, in place of the last line printed
        self._own_keys, self._hints, self._held = dict(keys or {}), hints, _HeldOutput()
        self._screen = Screen(set(QUIT_KEYS) - set(self._own_keys), self._quit)
        self._pace = Pace()
        self._next_frame = 0.0
        self._state = ""  # while it waits for the user to quit
        self._drawn = (0, self._screen.size)
        self._actions: dict[str, Callable[[], None]] = {
            " ": lambda: self._pace.set_paused(not self._pace.is_paused, self.moments),
            ".": lambda: self._pace.step(self.moments),
            "+": partial(self._change_speed, 2),
            "=": partial(self._change_speed, 2),
            "-": partial(self._change_speed, 0.5),
            "up": partial(steering.pan, 0, 1),
            "down": partial(steering.pan, 0, -1),
            "left": partial(steering.pan, -1, 0),
            "right": partial(steering.pan, 1, 0),
            "i": partial(steering.zoom, True),
            "o": partial(steering.zoom, False),
            "f": steering.fit,
            "a": steering.track,
        }

    @contextmanager
    def opened(self) -> Iterator[None]:
        """What the script prints comes out once the screen is given back."""
        console = self.session.console
        output, console.output = console.output, self._held
        try:
            with self.following(), self._screen.opened():
                self._screen.show([], "starting", self._hints)
                yield
        except Interrupted:
            if not self.has_quit:
                raise
        finally:
            console.output = output
            with self._held.file as file:
                file.seek(0)
                shutil.copyfileobj(file, output)
            output.flush()

    def set_pace(self, fps: float | None, every: int | None) -> None:
        """In place of the speed that would suit the run's length."""
        self._pace.speed = min(max(round((fps or 1 / FRAME_SECONDS) * (every or 1)), SLOWEST), FASTEST)

    def wait_for_quit(self, state: str = "finished") -> None:
        """Shows the world as it stands, and obeys keys, until the user quits."""
        self._state = state
        while not self.has_quit:
            with self.session.explaining():
                self._draw()
            size = self._screen.size
            while size == self._screen.size and not (self._read_keys(RESIZE_SECONDS, self._own_keys) or self.has_quit):
                pass

    def observe(self, remaining: int | None) -> int:
        if self._state:
            return FASTEST
        if not self._pace.speed:
            wanted = min(max(remaining / USUAL_SECONDS if remaining else 0, SLOWEST_START), FASTEST_START)
            self._pace.speed = 2 ** round(math.log2(wanted))
        if monotonic() >= self._next_frame:
            self._read_keys(0, {})
            self._draw()
        while (allowed := self._pace.allowance(self.moments)) < 1 and not self.has_quit:
            wait = RESIZE_SECONDS if self._pace.is_paused else max(self._next_frame - monotonic(), FRAME_SECONDS / 5)
            self._draw_if_changed(self._read_keys(wait, {}))
        if self.has_quit:
            self.world.watchdog.stop()
        return max(int(allowed), 1)

    def _read_keys(self, wait: float, own_keys: Mapping[str, Callable[[], object]]) -> bool:
        """Whether a key came."""
        was_pressed = False
        with suppress(Empty):
            while True:
                key, was_pressed = self._screen.keys.get(not was_pressed, wait), True
                if action := own_keys.get(key) or (self._actions.get(key) if self.world.shape else None):
                    action()
        return was_pressed

    def _quit(self) -> None:
        self.has_quit = True
        self.world.watchdog.stop()

    def _change_speed(self, factor: float) -> None:
        self._pace.speed = min(max(int(self._pace.speed * factor), SLOWEST), FASTEST)

    def _draw_if_changed(self, was_pressed: bool) -> None:
        if was_pressed or self._drawn != (self.moments, self._screen.size):
            self._draw()

    def _draw(self) -> None:
        started, world, screen = monotonic(), self.world, self._screen
        self._drawn = (self.moments, screen.size)
        if world.shape is None:
            screen.show([], "there is no world", self._hints)
            return
        camera = self.steering.camera(*screen.size)
        status = [
            f"tick {world.tick:,}",
            f"{world.population:,} agent{'s' * (world.population != 1)}",
            self._state or ("paused" if self._pace.is_paused else f"speed {self._pace.speed:,.0f}/s"),
            "" if camera.zoom == CLOSE_UP else f"zoom 1:{camera.zoom:,}",
            printable((self.message or self._held.last_line)[: screen.size.columns]),
        ]
        screen.show(lines_of(world, camera, screen.is_colored), " | ".join(filter(None, status)), self._hints)
        # A world that is slow to draw still gets most of the time for running.
        self._next_frame = monotonic() + max(FRAME_SECONDS, 2 * (monotonic() - started))
