"""The server's end of the line to the world's process. That process is ended if it hangs."""

from __future__ import annotations

import asyncio
import multiprocessing
import pickle
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from threading import Thread
from typing import Any

from flatlang.studio.messages import Setup

# A script that has not obeyed Stop by then never will.
STOP_SECONDS = 5.0
CALM = b'{"kind":"busy","isBusy":false}'


def _serve(connection: Connection) -> None:
    from flatlang.studio.player import serve

    serve(connection)


class WorldLink:
    """In the event loop, `hear` gets each message for the page, `keep` each new set-up, and `mourn` its end."""

    def __init__(self, hear: Callable[[bytes], None], keep: Callable[[Setup], None], mourn: Callable[[], None]) -> None:
        self._hear, self._keep, self._mourn = hear, keep, mourn
        self._process: BaseProcess | None = None
        self._requests: SimpleQueue[dict[str, Any] | None] = SimpleQueue()
        self._deadline: asyncio.TimerHandle | None = None
        self._is_busy = False

    @property
    def is_alive(self) -> bool:
        return self._process is not None

    def start(self) -> None:
        context, self._requests = multiprocessing.get_context("spawn"), SimpleQueue()
        ours, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=[theirs], daemon=True)
        self._process.start()
        theirs.close()
        Thread(target=self._read, args=[self._process, ours, asyncio.get_running_loop()], daemon=True).start()
        Thread(target=_write, args=[ours, self._requests], daemon=True).start()

    def ask(self, **request: Any) -> None:
        self._requests.put(request)
        if request["do"] == "stop" and self._is_busy and not self._deadline:
            self._deadline = asyncio.get_running_loop().call_later(STOP_SECONDS, self.end)

    def end(self) -> None:
        if self._process:
            self._process.kill()

    def _read(self, process: BaseProcess, connection: Connection, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(EOFError, OSError):
                while True:
                    loop.call_soon_threadsafe(self._receive, connection.recv_bytes())
            process.join()
            loop.call_soon_threadsafe(self._bury)

    def _receive(self, message: bytes) -> None:
        if message.startswith(pickle.PROTO):
            return self._keep(pickle.loads(message))
        if message.startswith(b'{"kind":"busy"'):
            self._set_busy(not message.startswith(CALM))
        self._hear(message)

    def _set_busy(self, is_busy: bool) -> None:
        self._is_busy = is_busy
        if self._deadline and not is_busy:
            self._deadline.cancel()
            self._deadline = None

    def _bury(self) -> None:
        self._process = None
        self._requests.put(None)
        self._set_busy(False)
        self._mourn()


def _write(connection: Connection, requests: SimpleQueue[dict[str, Any] | None]) -> None:
    with suppress(OSError):
        while request := requests.get():
            connection.send(request)
