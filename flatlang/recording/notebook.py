"""What an interpreter shows in a notebook besides its picture."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from os import PathLike
from pathlib import Path
from time import monotonic
from typing import Any

from flatlang.base.subset import LARGEST, Fault
from flatlang.formats.atomic import write_whole
from flatlang.formats.inputs import InputFiles
from flatlang.formats.saving import path_problem, writing
from flatlang.session.state import Session

QUIET_SECONDS, REFRESH_SECONDS = 1.0, 0.25
FRAME = '<iframe sandbox="allow-scripts" title="replay" style="width:100%;height:560px;border:0" srcdoc="{}"></iframe>'


class Replay:
    """A run as one web page. A notebook shows it."""

    def __init__(self, html: str, inputs: InputFiles) -> None:
        self.html, self._inputs = html, inputs

    def save(self, path: str | PathLike[str]) -> None:
        with writing(file := Path(path)):
            if problem := path_problem(file, [".html"], self._inputs):
                raise Fault("{}", problem)
            write_whole(file, self.html)

    def _repr_html_(self) -> str:
        return FRAME.format(escape(self.html))

    def __repr__(self) -> str:
        return f"<flatlang replay: a page of {len(self.html):,} characters>"


class _ProgressBar:
    def __init__(self, session: Session) -> None:
        self._world, self._due = session.world, monotonic() + QUIET_SECONDS
        self._length: int | None = None  # of this run
        self._handle: Any = None

    def look(self, remaining: int | None) -> int:
        self._length = (self._length or remaining) if remaining else None
        if remaining != 0 and monotonic() >= self._due:
            self._due, words = monotonic() + REFRESH_SECONDS, f"tick {self._world.tick:,}"
            share = f' value="{1 - remaining / self._length:.3f}"' if remaining and self._length else ""
            self._show({"text/html": f"<progress{share}></progress> {words}", "text/plain": words})
        return LARGEST

    def _show(self, forms: dict[str, str]) -> None:
        from IPython.display import display

        if self._handle:
            self._handle.update(forms, raw=True)
        else:
            self._handle = display(forms, raw=True, display_id=True)  # type: ignore[no-untyped-call]

    def close(self) -> None:
        if self._handle:
            self._show({"text/html": "", "text/plain": ""})


@contextmanager
def showing_progress(session: Session) -> Iterator[None]:
    """Outside a notebook it does nothing."""
    if not ("IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")):
        yield
        return
    session.runner.observers.append(bar := _ProgressBar(session))
    try:
        yield
    finally:
        session.runner.observers.remove(bar)
        bar.close()
