"""The terminal's side of a viewer: a full screen that shows the lines it is given and queues the keys pressed.

It has a thread of its own, so that it answers while a script is busy. It never touches a world.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from queue import SimpleQueue

from prompt_toolkit.application import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import HSplit, Layout, UIContent, UIControl, Window
from prompt_toolkit.output import ColorDepth, create_output

from flatlang.base.colors import Color
from flatlang.pictures.terminal import Segment, color_system

STATUS_ROWS = 2
# How long Escape waits to see whether it starts an arrow key.
ESCAPE_SECONDS = 0.05


class _Lines(UIControl):
    def __init__(self) -> None:
        self.lines: list[StyleAndTextTuples] = []

    def create_content(self, width: int, height: int) -> UIContent:
        lines = self.lines
        return UIContent(lines.__getitem__, len(lines), show_cursor=False)


@lru_cache(maxsize=4096)
def _style(fg: Color | None, bg: Color | None) -> str:
    return " ".join(f"{part}:#{bytes(color).hex()}" for part, color in (("fg", fg), ("bg", bg)) if color)


class Screen:
    """`on_quit` is called from the screen's thread at one of the `quit_keys`."""

    def __init__(self, quit_keys: Iterable[str], on_quit: Callable[[], None]) -> None:
        self.keys: SimpleQueue[str] = SimpleQueue()
        self._picture, self._status = _Lines(), _Lines()
        self._quit_keys, self._on_quit = set(quit_keys), on_quit
        bindings = KeyBindings()
        bindings.add(Keys.Any, eager=True)(self._pressed)
        windows = [Window(self._picture), Window(self._status, height=STATUS_ROWS)]
        system = color_system()
        self.is_colored = bool(system)
        self._application: Application[None] = Application(
            Layout(HSplit(windows)),
            key_bindings=bindings,
            full_screen=True,
            color_depth={"truecolor": ColorDepth.DEPTH_24_BIT, "": ColorDepth.DEPTH_1_BIT}.get(system),
            input=create_input(always_prefer_tty=True),
            output=create_output(always_prefer_tty=True),
        )
        self._application.ttimeoutlen = ESCAPE_SECONDS

    def _pressed(self, event: KeyPressEvent) -> None:
        key = event.key_sequence[0].key
        if (name := key.value if isinstance(key, Keys) else key) in self._quit_keys:
            self._on_quit()
        self.keys.put(name)

    @property
    def size(self) -> os.terminal_size:
        """Of the picture."""
        rows, columns = self._application.output.get_size()
        return os.terminal_size((columns, rows - STATUS_ROWS))

    def show(self, picture: Iterable[list[Segment]], status: str, hints: str) -> None:
        self._picture.lines = [[(_style(fg, bg), text) for text, fg, bg in line] for line in picture]
        self._status.lines = [[("reverse", f" {status}".ljust(self.size.columns))], [("", f" {hints}")]]
        self._application.invalidate()

    @contextmanager
    def opened(self) -> Iterator[None]:
        application, started = self._application, threading.Event()

        def serve() -> None:
            try:
                application.run(pre_run=started.set, handle_sigint=False)
            except EOFError:
                self._on_quit()
            finally:
                started.set()

        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        started.wait()
        try:
            yield
        finally:
            if application.loop:
                application.loop.call_soon_threadsafe(application.exit)
            thread.join()
