"""Takes a live script and leaves a checkpoint, from which it can be put back as it was.

Buffers are kept as pages, and a page that has not changed is shared with the checkpoint before.
"""

from __future__ import annotations

import pickle
import re
from dataclasses import dataclass
from typing import Any

from flatlang.builtins.input import Input
from flatlang.compile.compiler import Script
from flatlang.engine.buffers import ITEM_SIZES
from flatlang.engine.migration import migrate
from flatlang.engine.snapshots import Snapshot, restore, snapshot
from flatlang.kernel.shared import RANDOM
from flatlang.runtime.console import Report
from flatlang.session.state import Session

PAGE = 1 << 18
BLANK_PAGE = bytes(PAGE)

# A script's variables, the ends of their ranges, and the constants of the files that it uses.
VARIABLE = re.compile(r"[ab]?v+_|u[0-9]")


@dataclass
class Checkpoint:
    script: Script
    world: Snapshot | None  # left out if the entry that follows cannot change the world
    random: int
    values: dict[str, Any]
    containers: bytes  # pickled together, so that two variables that hold one list still do
    input: Input
    position: tuple[int, int, bool]
    reports: dict[str, Report]
    size: int  # the bytes that it does not share with the one before


class Checkpoints:
    def __init__(self, session: Session) -> None:
        self._session, self._world, self._names = session, session.world, session.world.names
        self._pages: dict[str, list[bytes]] = {}
        self._pickled: tuple[dict[str, Any], bytes] | None = None
        self._size = 0

    def lists_changed(self) -> None:
        self._pickled = None

    def take(self, with_world: bool) -> Checkpoint:
        session, self._size = self._session, 0
        values = {name: self._names[name] for name in filter(VARIABLE.match, self._names)}
        containers = {name: values.pop(name) for name in list(values) if _is_shared(values[name])}
        return Checkpoint(
            session.script,
            snapshot(self._world, self._copy) if with_world else None,
            self._world.registers[RANDOM],
            values,
            self._pickle(containers),
            session.input,
            session.input.position,
            dict(session.console.reports),
            self._size,
        )

    def put_back(self, checkpoint: Checkpoint) -> None:
        if checkpoint.world:
            self._world.load(checkpoint.script.code)
            restore(self._world, checkpoint.world, self._load)
            self._world.clear_tick_flags()
        else:
            migrate(self._world, checkpoint.script.code)
        self._world.registers[RANDOM] = checkpoint.random
        self.put_back_script(checkpoint)

    def put_back_script(self, checkpoint: Checkpoint) -> None:
        """All but the world and the random stream."""
        for name in list(filter(VARIABLE.match, self._names)):
            del self._names[name]
        containers = pickle.loads(checkpoint.containers)
        self._names.update(checkpoint.values, **containers)
        self._pickled = containers, checkpoint.containers
        self._session.adopt(checkpoint.script)
        self._session.read_from(checkpoint.input)
        checkpoint.input.position = checkpoint.position
        self._session.console.reports = dict(checkpoint.reports)

    def _pickle(self, containers: dict[str, Any]) -> bytes:
        known = self._pickled[0] if self._pickled else {}
        is_known = known.keys() == containers.keys() and all(known[name] is containers[name] for name in known)
        if self._pickled is None or not is_known:
            self._pickled = containers, pickle.dumps(containers)
            self._size += len(self._pickled[1])
        return self._pickled[1]

    def _copy(self, name: str, size: int | None) -> list[bytes]:
        used, earlier, pages = memoryview(self._world.buffers.blocks[name])[:size], self._pages.get(name, []), []
        for number, start in enumerate(range(0, len(used), PAGE)):
            view = used[start : start + PAGE]
            page = next((each for each in (*earlier[number : number + 1], BLANK_PAGE) if _is_same(each, view)), None)
            if page is None:
                page, self._size = bytes(view), self._size + len(view)
                if number % 64 == 63:
                    self._world.budget.check()
            pages.append(page)
        self._pages[name] = pages
        return pages

    def _load(self, name: str, pages: list[bytes], views: dict[str, str]) -> None:
        """Only pages that differ are written, so the blank parts of a large world still take no memory."""
        buffers, size = self._world.buffers, sum(map(len, pages))
        if buffers.views.get(name) != views or len(buffers.blocks[name]) != size:
            format = views[name]
            others = {view: each for view, each in views.items() if view != name}
            buffers.define(name, format, size // ITEM_SIZES[format], **others)
        block = memoryview(buffers.blocks[name])
        for number, page in enumerate(pages):
            view = block[number * PAGE : number * PAGE + len(page)]
            if not _is_same(page, view):
                view[:] = page


def _is_same(page: bytes, view: memoryview) -> bool:
    # `==` would compare a memoryview item by item.
    return len(page) == len(view) and page.startswith(view)


def _is_shared(value: object) -> bool:
    return isinstance(value, list | dict) or (isinstance(value, tuple) and any(map(_is_shared, value)))
