"""Takes a take and leaves a file for the browser to save. A recording plays it again, as far as it has come."""

from __future__ import annotations

import io
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from flatlang.base.diagnostics import Diagnostic, Interrupted, RunError
from flatlang.base.subset import LARGEST
from flatlang.formats.saving import check_made
from flatlang.pictures.image import png_bytes
from flatlang.recording.animation import Animation
from flatlang.recording.page import Page
from flatlang.recording.rows import gather_rows
from flatlang.studio.takes import Position, Take


class Recorded(Exception):
    pass


class Onlooker:
    """Directs a take that only plays: up to its goal, or with none to the end of the script."""

    def __init__(self, ending: Callable[[], None], has_goal: bool) -> None:
        self._ending, self._has_goal = ending, has_goal

    def attend(self, take: Take) -> int:
        if not (self._has_goal or take.is_after_script):
            return LARGEST
        self._ending()
        raise Recorded

    def glance(self, take: Take) -> bool:
        return False


def replica(take: Take) -> Take:
    """Before the first step, it goes to the end of the script."""
    is_begun = take.moments or take.changes
    goal = Position(take.moments) if isinstance(take.failure, Interrupted) else take.position
    return Take(take.setup, take.script, map(replace, take.changes), goal if is_begun else None)


def picture_of(take: Take) -> bytes:
    with take.session.explaining():
        check_made(take.world)
        return png_bytes(take.world)


def recording_of(take: Take, format: str, shown: Take) -> bytes:
    """`take` is a replica of the one that is `shown`."""
    session, file = take.session, io.BytesIO()
    recording: Animation | Page | None = None
    if format == "csv":
        if not (reports := [*dict.fromkeys([*take.script.program.reports, *shown.session.console.reports])]):
            raise RunError(Diagnostic("a CSV file has a row for each `report`, and the script has none"))
        gather_rows(file, session, reports)
    else:
        source = shown.edited.source
        recording = Animation(session) if format == "gif" else Page(session, Path(source.name).name, source.text)

    def finish() -> None:
        if isinstance(take.failure, Interrupted):
            raise take.failure
        if recording:
            with session.explaining():
                check_made(take.world)
                file.write(recording.contents())

    with recording.recorder.following() if recording else nullcontext(), suppress(Recorded):
        take.play(Onlooker(finish, take.goal is not None))
    return file.getvalue()
