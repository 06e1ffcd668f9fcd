"""Takes a running script and leaves one web page that replays it, with the viewer and the frames inside."""

from __future__ import annotations

import json
import re
import zlib
from base64 import b64encode
from functools import reduce
from html import escape
from importlib import resources
from string import Template
from typing import Any

from pygments import highlight
from pygments.formatters import HtmlFormatter

from flatlang.base import limits
from flatlang.engine.views import Box
from flatlang.pictures.scene import scales_of
from flatlang.plots.curves import lines_among, outlined, panels
from flatlang.recording.encoding import FrameEncoder
from flatlang.recording.recorder import Recorder
from flatlang.recording.stills import LONGEST_VALUE, StillFrame, still_of
from flatlang.runtime.console import Console
from flatlang.session.state import Session
from flatlang.syntax.highlighting import FlatLexer

VIEWER = resources.files("flatlang.viewer")
# To reach a frame, the viewer goes through those before it in its reel. These bound that work.
REEL_FRAMES, REEL_CELLS = 100, 8_000_000
# A page has `limits.REPLAY_BYTES` for this many cells, and more in proportion.
USUAL_CELLS = 100 * 100
# Of all the curves together.
POINTS = 16_000
LONGEST_SCRIPT = 30_000
USUAL_SECONDS, SLOWEST, FASTEST = 20, 4, 30


class Page:
    def __init__(
        self, session: Session, title: str, script: str, every: int | None = None, fps: float | None = None
    ) -> None:
        self._session, self._title, self._script, self._fps = session, title, script, fps
        self.recorder = Recorder(session, lambda: still_of(session), limits.REPLAY_FRAMES, every)

    def contents(self) -> bytes:
        """Unless the user has said how often, it drops frames until it keeps to its size."""
        recorder, stills = self.recorder, self.recorder.frames()
        cells = max(rows * columns for rows, columns in (each.sketch.box.blocks(each.sketch.step) for each in stills))
        most = min(limits.REPLAY_BYTES * max(cells, USUAL_CELLS) // USUAL_CELLS, limits.LARGEST_REPLAY_BYTES)
        room = most - len(self._html(stills, [])) - 1000
        while True:
            reels, count = self._reels(stills, cells, None if recorder.every or len(stills) <= 3 else room)
            if count == len(stills):
                return self._html(stills, reels)
            recorder.thin(max(count * 9 // 10, 1), recorder.moments)
            stills = recorder.frames()

    def _reels(self, stills: list[StillFrame], cells: int, room: int | None) -> tuple[list[tuple[int, str]], int]:
        """Each with its count of frames. If they pass the room, it stops and gives about how many frames would fit."""
        scales, length = scales_of(still.sketch for still in stills), min(REEL_CELLS // cells, REEL_FRAMES)
        reels, size = [], 0
        for start in range(0, len(stills), length):
            encoder, packer, packed = FrameEncoder(), zlib.compressobj(), bytearray()
            for count, still in enumerate(part := stills[start : start + length], start):
                self._session.world.watchdog.poll()
                packed += packer.compress(encoder.encode(still, scales))
                if room is not None and size + len(packed) * 4 // 3 > room:
                    return [], count
            reels.append((len(part), b64encode(packed + packer.flush()).decode()))
            size += len(reels[-1][1]) + 10
        return reels, len(stills) - (room is not None and size > room)

    def _html(self, stills: list[StillFrame], reels: list[tuple[int, str]]) -> bytes:
        box = reduce(Box.joined, (still.extent for still in stills))
        interval = self.recorder.interval
        data = {
            "bounds": bounds_of(box),
            "fps": self._fps or min(max(len(stills) // USUAL_SECONDS, SLOWEST), FASTEST),
            "ticks": [still.tick for still in stills],
            "reels": reels,
            **reports_of(self._session.console, POINTS),
        }
        script = self._script[:LONGEST_SCRIPT] + "\n# ..." * (len(self._script) > LONGEST_SCRIPT)
        page = Template(_read("page.html")).substitute(
            title=escape(self._title),
            pace=f"A frame for every {interval:,} ticks or commands" if interval > 1 else "",
            style="".join(map(_read, ["vendor/libraries.css", "viewer.css", "replay.css"])),
            script=highlight(script, FlatLexer(), HtmlFormatter(nowrap=True)),
            data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
            modules=json.dumps({"imports": _modules("replay.js")}),
            licences=_read("vendor/LICENSES.txt"),
        )
        return page.encode(errors="replace")


def bounds_of(box: Box) -> dict[str, object]:
    return {"left": str(box.left), "top": str(box.top), "width": box.width, "height": box.height}


def reports_of(console: Console, points: int) -> dict[str, Any]:
    """The curves of each plot, with about so many points in all, and the last value of any other report."""
    curves = lines_among(console.curves())
    plots = [
        [vars(outlined(curves[name], max(points // len(curves), 100))) | {"name": name} for name in panel]
        for panel in panels(curves)
    ]
    results = [(name, report.text[:LONGEST_VALUE]) for name, report in console.reports.items() if name not in curves]
    return {"plots": plots, "results": results}


def _read(name: str) -> str:
    return VIEWER.joinpath(name).read_text(encoding="utf-8")


def _modules(name: str) -> dict[str, str]:
    """An import map's entries for a module and all that it imports. From a data URL, no path can be relative."""
    source, imports = _read(name), re.compile(r'from "\./([^"]+)"')
    linked = imports.sub(r'from "viewer/\1"', source)
    found = {f"viewer/{name}": f"data:text/javascript;base64,{b64encode(linked.encode()).decode()}"}
    return found | {key: url for imported in imports.findall(source) for key, url in _modules(imported).items()}
