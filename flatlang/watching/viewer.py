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
        self.has_quit = self.is_paused = False
        self.message = ""  # stands in the status line, in place of the last line printed
        self._own_keys, self._hints, self._held = dict(keys or {}), hints, _HeldOutput()
        self._screen = Screen(set(QUIT_KEYS) - set(self._own_keys), self._quit)
        self._speed = 0
        self._allowed = 0.0  # the moment that the script may go on to
        self._allowed_at = self._next_frame = 0.0
        self._state = ""  # while it waits for the user to quit
        self._drawn = (0, self._screen.size)
        self._actions: dict[str, Callable[[], None]] = {
            " ": self._toggle_pause,
            ".": self._step,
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
        self._speed = min(max(round((fps or 1 / FRAME_SECONDS) * (every or 1)), SLOWEST), FASTEST)
        self._allowed_at = monotonic()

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
        if not self._speed:
            wanted = min(max(remaining / USUAL_SECONDS if remaining else 0, SLOWEST_START), FASTEST_START)
            self._speed, self._allowed_at = 2 ** round(math.log2(wanted)), monotonic()
        if monotonic() >= self._next_frame:
            self._read_keys(0, {})
            self._draw()
        while self._allowance() < 1 and not self.has_quit:
            wait = RESIZE_SECONDS if self.is_paused else max(self._next_frame - monotonic(), FRAME_SECONDS / 5)
            self._draw_if_changed(self._read_keys(wait, {}))
        if self.has_quit:
            self.world.watchdog.stop()
        return max(int(self._allowed - self.moments), 1)

    def _allowance(self) -> float:
        """The moments that may pass now. Time that a slow script could not use is not saved up."""
        now = monotonic()
        if not self.is_paused:
            most = self.moments + max(self._speed * 2 * FRAME_SECONDS, 1)
            self._allowed = min(max(self._allowed, self.moments) + self._speed * (now - self._allowed_at), most)
        self._allowed_at = now
        return self._allowed - self.moments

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

    def _toggle_pause(self) -> None:
        self.is_paused, self._allowed = not self.is_paused, self.moments

    def _step(self) -> None:
        self._allowed = (max(self._allowed, self.moments) if self.is_paused else self.moments) + 1
        self.is_paused = True

    def _change_speed(self, factor: float) -> None:
        self._speed = min(max(int(self._speed * factor), SLOWEST), FASTEST)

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
            self._state or ("paused" if self.is_paused else f"speed {self._speed:,}/s"),
            "" if camera.zoom == CLOSE_UP else f"zoom 1:{camera.zoom:,}",
            printable((self.message or self._held.last_line)[: screen.size.columns]),
        ]
        screen.show(lines_of(world, camera, screen.is_colored), " | ".join(filter(None, status)), self._hints)
        # A world that is slow to draw still gets most of the time for running.
        self._next_frame = monotonic() + max(FRAME_SECONDS, 2 * (monotonic() - started))
