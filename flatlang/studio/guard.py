"""Lets through only what comes from the studio's own page: by its token, its Host and its Origin."""

from hmac import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
REFUSAL = "Open the whole address that `flatlang studio` printed."


class Guard:
    """The token is the first part of every path. A cookie would go to every other port of the machine too."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = [f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]

    def _allows(self, scope: Scope) -> bool:
        headers, token = Headers(scope=scope), scope["path"].removeprefix("/").partition("/")[0]
        own = f"http://{headers.get('host')}"
        is_own = headers.get("host") in self._hosts and headers.get("origin", own) == own
        return compare_digest(token.encode(errors="replace"), self._token) and is_own

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or self._allows(scope):
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(REFUSAL, 403)(scope, receive, send)
