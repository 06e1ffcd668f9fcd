"""Takes a take as it goes, and leaves messages for the page: frames, plots and what has been printed.

A frame is made only when the page has room for one, so a slow or hidden page costs the world nothing.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable
from threading import RLock
from time import monotonic

from flatlang.base.diagnostics import FlatError
from flatlang.engine.views import Box
from flatlang.pictures.scene import Scales, scales_of
from flatlang.recording.encoding import FrameEncoder
from flatlang.recording.page import bounds_of, reports_of
from flatlang.recording.stills import still_of
from flatlang.studio.messages import Setup, packed
from flatlang.studio.takes import Take

FRAME_SECONDS, PLOT_SECONDS = 1 / 50, 0.1
# The values of fields are half the cost of a frame. Unless it is quick, a moving world has them only this often.
QUICK_SECONDS, FIELD_SECONDS = 0.008, 0.3
FRAMES_ON_THE_WAY = 3
POINTS = 2400
SENT_CHARACTERS = 200_000


class Monitor:
    take: Take

    def __init__(self, send_bytes: Callable[[bytes], None]) -> None:
        self._send_bytes, self._lock = send_bytes, RLock()
        self._scales: Scales = {}
        self._bounds: Box | None = None
        self._undrawable: Take | None = None
        self.start_afresh()

    def send(self, kind: str, payload: bytes = b"", /, **fields: object) -> None:
        with self._lock:
            self._send_bytes(packed({"kind": kind, **fields}, payload))

    def entrust(self, setup: Setup) -> None:
        """To the server, which starts another process from it if this one ends."""
        with self._lock:
            self._send_bytes(pickle.dumps(setup))

    def start_afresh(self) -> None:
        """For a page that has seen nothing yet."""
        self._encoder, self._told = FrameEncoder(), dict[str, object]()
        self._sent = self.shown = 0  # frames
        self.setup: Setup | None = None
        self._printed: tuple[object, int] = (None, 0)
        self._sketched: object = None
        self._drawn: object = None  # with its fields
        self._plotted: object = None
        self.frame_due = self.controls_due = self._plots_due = self._fields_due = 0.0
        self.send("afresh")

    def forget_world(self) -> None:
        self._scales, self._bounds = {}, None

    def forget_script(self) -> None:
        """The next may be long in coming to its first moment."""
        self.send("no world")
        self.tell("params", params=[])
        self.tell("reports", plots=[], results=[])

    def tell(self, kind: str, **fields: object) -> None:
        """Only if it is news."""
        if self._told.get(kind) != fields:
            self._told[kind] = fields
            self.send(kind, **fields)

    def show(self, is_still: bool) -> None:
        """A world that is moving gets some of the time, however slow it is to draw."""
        take = self.take
        state, started = (take, take.position, len(take.changes), take.printed.edition), monotonic()
        has_room = self._sent - self.shown < FRAMES_ON_THE_WAY
        if has_room and (state != self._drawn if is_still else state != self._sketched and started >= self.frame_due):
            with_fields = is_still or started >= self._fields_due
            self._sketched, self._drawn = state, state if with_fields else None
            self._draw(take, with_fields)
            seconds = monotonic() - started
            self.frame_due = started + max(FRAME_SECONDS, 1.25 * seconds)
            if with_fields and seconds > QUICK_SECONDS:
                self._fields_due = started + FIELD_SECONDS
        started = monotonic()
        if is_still or (started >= self._plots_due and has_room):
            self.print()
            if state != self._plotted:
                self._plotted = state
                self.tell("reports", **reports_of(take.session.console, POINTS))
            self._plots_due = started + max(PLOT_SECONDS, 10 * (monotonic() - started))

    def _draw(self, take: Take, with_fields: bool) -> None:
        if take is self._undrawable:
            return
        if take.world.shape is None:
            self.send("no world")
            return
        try:
            with take.session.explaining():
                still = still_of(take.session, with_fields)
        except FlatError as error:  # of `on draw`
            self._undrawable = take
            if not take.is_after_script or take.is_in_run:
                raise
            take.fail(error)
            return
        self._scales = scales_of([still.sketch], self._scales)
        self._bounds = still.extent if take.world.outline.bounded else _following(self._bounds, still.extent)
        self._sent += 1
        details = {"bounds": bounds_of(self._bounds), "hasFields": with_fields, "commands": take.commands}
        self.send("frame", self._encoder.encode(still, self._scales), **details)

    def print(self) -> None:
        """Another thread may call it while the script runs."""
        with self._lock:
            printed = self.take.printed
            (edition, told), pieces = self._printed, printed.pieces.copy()
            fresh, size = [], 0
            first = told if edition is printed.edition else 0
            while pieces and pieces[-1].number > first and size < SENT_CHARACTERS:
                fresh.append(pieces.pop())
                size += len(fresh[-1].text)
            is_whole = edition is not printed.edition or bool(fresh and fresh[-1].number > first + 1)
            self._printed = printed.edition, fresh[0].number if fresh else first
            if fresh or is_whole:
                self.send("printed", pieces=[piece[1:] for piece in reversed(fresh)], isWhole=is_whole)


def _following(bounds: Box | None, extent: Box) -> Box:
    """An unbounded world is shown with room to grow, so that the view seldom moves."""
    side = max(extent.width, extent.height)
    if bounds and bounds.joined(extent) == bounds and max(bounds.width, bounds.height) <= 6 * side + 40:
        return bounds
    margin = side // 5 + 4
    return Box(extent.left - margin, extent.bottom - margin, extent.width + 2 * margin, extent.height + 2 * margin)
