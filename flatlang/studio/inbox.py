"""The world's end of the line from the page. Its thread stops a script that is too busy to hear a request."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable
from multiprocessing.connection import Connection
from threading import Event, Thread
from time import monotonic

from flatlang.studio.messages import Request
from flatlang.studio.monitor import Monitor
from flatlang.studio.takes import Take

LOOK_SECONDS, BUSY_SECONDS = 0.05, 0.5
# For each request that ends what is running: how long it waits for the script to be heard from, and then stops it.
PATIENCE = {"stop": 0.7, "reset": 0.1, "open": 0.1, "seed": 0.1, "input": 0.1, "apply": 2.0, "param": 2.0}


class Inbox:
    def __init__(self, connection: Connection, monitor: Monitor, running: Callable[[], Take | None]) -> None:
        self._connection, self._monitor, self._running = connection, monitor, running
        self.requests: deque[Request] = deque()
        self.has_news = Event()
        self.attended = self.glanced = self._asked = monotonic()
        Thread(target=self._listen, daemon=True).start()

    @property
    def is_urgent(self) -> bool:
        return any(request["do"] in (*PATIENCE, "pause") for request in self.requests.copy())

    def next_request(self) -> Request:
        """Of the values that a slider has passed through, only the last counts."""
        request, waiting = self.requests.popleft(), self.requests
        while waiting and request["do"] == waiting[0]["do"] == "param" and request["name"] == waiting[0]["name"]:
            request = waiting.popleft()
        return request

    def _listen(self) -> None:
        try:
            while True:
                if self._connection.poll(LOOK_SECONDS):
                    self._receive(self._connection.recv())
                if take := self._running():
                    self._watch(take)
        except (EOFError, OSError):
            os._exit(0)

    def _receive(self, request: Request) -> None:
        if request["do"] == "shown":
            self._monitor.shown = request["count"]
        else:
            self._asked = monotonic() if request["do"] == "stop" and not self.is_urgent else self._asked
            self.requests.append(request)
        self.has_news.set()

    def _watch(self, take: Take) -> None:
        now, waiting = monotonic(), self.requests.copy()
        if now - self.attended > BUSY_SECONDS:
            self._monitor.tell("busy", isBusy=True)
            self._monitor.print()
        silence = now - max(self.attended, self._asked, 0 if take.goal else self.glanced)
        if any(silence > PATIENCE.get(request["do"], silence) for request in waiting):
            take.world.watchdog.stop("stopped")
