"""Serves the page, its editor's questions and its files, and passes messages between it and the world's process."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from flatlang.base import limits
from flatlang.base.diagnostics import Diagnostic, FlatError, RunError, own_fault
from flatlang.studio import gallery, services
from flatlang.studio.documents import ChangedElsewhere, OpenScript
from flatlang.studio.guard import Guard
from flatlang.studio.link import WorldLink
from flatlang.studio.messages import Setup, packed
from flatlang.syntax.sources import source_of

# The socket of a page is closed with this when another page takes its place.
REPLACED = 4000
SETTING_UP = ("apply", "reset", "param", "seed", "input")
FOLDERS = {
    "viewer": "flatlang.viewer",
    "thumbnails": "flatlang.studio.thumbnails",
    "studio/page": "flatlang.studio.page",
}

Questions = dict[str, Callable[..., object]]


class Studio:
    """One script is open, in one page: the latest to connect."""

    def __init__(self, document: OpenScript | None, rules: Path | None) -> None:
        self._document, self._rules = document, rules
        self._folder = document.folder if document else Path()
        self._link = WorldLink(self._pass_on, self._keep, partial(self._pass_on, packed({"kind": "ended"})))
        self._outbox: asyncio.Queue[bytes | None] | None = None
        # The checker is for one thread at a time.
        self._checker = ThreadPoolExecutor(1)
        self._setup = _first_setup(document) if document else None  # the latest, for when the world's process ends

    def app(self, token: str) -> Starlette:
        routes = [
            Route("/", self._index),
            Route("/ask/{question}", self._answer, methods=["POST"]),
            WebSocketRoute("/world", self._converse),
            *(Mount(f"/{path}", StaticFiles(packages=[(package, ".")])) for path, package in FOLDERS.items()),
        ]
        return Starlette(routes=[Mount(f"/{token}", routes=routes)], lifespan=self._lifespan)

    async def _index(self, request: Request) -> Response:
        return await StaticFiles(packages=[("flatlang.studio.page", ".")]).get_response("index.html", request.scope)

    # ---- The world

    @asynccontextmanager
    async def _lifespan(self, app: Starlette) -> AsyncIterator[None]:
        self._open_world()
        yield
        self._link.end()

    def _open_world(self, change: dict[str, Any] | None = None) -> None:
        if not self._link.is_alive:
            self._link.start()
        if self._setup:
            self._link.ask(do="open", setup=self._setup, change=change)

    def _keep(self, setup: Setup) -> None:
        """One for a script that has since been closed may still have been on its way."""
        if self._setup and setup.source.name == self._setup.source.name:
            self._setup = setup

    def _pass_on(self, message: bytes) -> None:
        if self._outbox:
            self._outbox.put_nowait(message)

    async def _converse(self, page: WebSocket) -> None:
        await page.accept()
        if self._outbox:
            self._outbox.put_nowait(None)
        self._outbox = outbox = asyncio.Queue[bytes | None]()
        sending = asyncio.create_task(_send_all(outbox, page))
        self._ask_world({"do": "greet"})
        async for request in page.iter_json():
            if self._outbox is outbox:
                self._ask_world(request)
        sending.cancel()
        if self._outbox is outbox:
            self._outbox = None

    def _ask_world(self, request: dict[str, Any]) -> None:
        if self._link.is_alive:
            self._link.ask(**request)
        elif request["do"] in SETTING_UP:
            self._open_world(request)
        elif request["do"] != "shown":
            self._open_world()
            self._link.ask(**request)

    # ---- Questions

    async def _answer(self, request: Request) -> Response:
        editing: Questions = {"check": self._check, "complete": self._complete, "highlight": services.tokens}
        filing: Questions = {
            "gallery": self._gallery,
            "open": self._open,
            "document": self._described,
            "save": self._save,
        }
        questions = editing | filing
        if (question := request.path_params["question"]) not in questions:
            return Response(status_code=404)
        answer = partial(questions[question], **await request.json())
        try:
            if question in filing:
                return JSONResponse(answer())
            return JSONResponse(await asyncio.get_running_loop().run_in_executor(self._checker, answer))
        except ChangedElsewhere:
            return JSONResponse({"title": "the file has been changed elsewhere"}, 409)
        except Exception as error:
            diagnostic = (error if isinstance(error, FlatError) else own_fault(error, "script")).diagnostic
            return JSONResponse({"title": diagnostic.title, "help": diagnostic.help}, 422)

    def _current(self, key: str) -> OpenScript:
        if not self._document or self._document.key != key:
            raise RunError(Diagnostic("another page has opened another script", help="reload this one"))
        return self._document

    def _check(self, key: str, text: str) -> object:
        return services.mistakes(text, self._current(key).path)

    def _complete(self, key: str, text: str, offset: int) -> object:
        return services.completions(text, offset, self._current(key).path)

    def _gallery(self) -> object:
        return gallery.listing(self._folder)

    def _open(self, kind: str, name: str) -> object:
        self._document = gallery.chosen(kind, name, self._folder, self._rules)
        self._setup = _first_setup(self._document)
        self._open_world()
        return self._described()

    def _described(self, version: str = "") -> dict[str, object]:
        """The text is left out if the page has that version."""
        if not (document := self._document):
            return {}
        described = {"key": document.key, "name": document.name, "hasFile": document.has_file}
        return {**described, **document.stored(version), "folder": str(document.folder.absolute())}

    def _save(self, key: str, text: str, version: str, name: str = "") -> object:
        document = self._current(key)
        if document.has_file:
            version = document.save(text, version)
        else:
            self._document, version = document.saved_as(name, text)
        return self._described(version) | {"text": text, "version": version}


def _first_setup(document: OpenScript) -> Setup:
    source = source_of(document.text, str(document.path))
    return Setup(source, document.folder, document.params, document.seed, document.input)


async def _send_all(outbox: asyncio.Queue[bytes | None], page: WebSocket) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # it has closed
        while message := await outbox.get():
            await page.send_bytes(message)
        await page.close(REPLACED)


def serve(studio: Studio, listener: socket.socket, token: str) -> None:
    config = uvicorn.Config(
        Guard(studio.app(token), token, listener.getsockname()[1]),
        log_level="warning",
        ws="websockets-sansio",
        ws_per_message_deflate=False,
        ws_max_size=8 * limits.SOURCE_CHARACTERS,
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    uvicorn.Server(config).run([listener])
