"""Refuses every request that does not come from the workbench's own page."""

from collections.abc import Awaitable, Callable
from secrets import compare_digest, token_urlsafe

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = "127.0.0.1"
_REFUSAL = "Open the address that `rulegen edit` printed.\n"
_HEADERS = {
    # Vue compiles its templates in the page, which takes inline scripts and `eval`.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """Serves an app under a random key, to this machine's own host names and origins.

    The key is the first part of each path. A cookie would not do, since a browser sends it to
    every other port of the same host.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._port = app, port
        self._key = token_urlsafe(24)
        self._ticket: str | None = None

    @property
    def address(self) -> str:
        return self._address_with(self._key)

    def one_time_address(self) -> str:
        """Give an address that works once, for a command line, which other users can read."""
        self._ticket = token_urlsafe(24)
        return self._address_with(self._ticket)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        _, first, *rest = f"{scope['path']}/".split("/", 2)
        answer: Callable[[Scope, Receive, Send], Awaitable[None]] = (
            PlainTextResponse(_REFUSAL, 403) if scope["type"] == "http" else WebSocketClose()
        )
        if self._is_local(Headers(scope=scope)):
            if _matches(first, self._key) and any(rest):
                scope, answer = {**scope, "root_path": f"/{self._key}"}, self._app
            elif scope["type"] == "http" and (_matches(first, self._key) or self._redeems(first)):
                answer = RedirectResponse(f"/{self._key}/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await answer(scope, receive, send_with_headers)

    def _is_local(self, headers: Headers) -> bool:
        """Tell whether a request names this server, and no other site's page has sent it."""
        host, port = headers.get("host", ""), f":{self._port}" * (self._port != 80)
        return (
            host in (LOOPBACK + port, "localhost" + port)
            and headers.get("origin", f"http://{host}") == f"http://{host}"
        )

    def _redeems(self, ticket: str) -> bool:
        if is_valid := self._ticket is not None and _matches(ticket, self._ticket):
            self._ticket = None
        return is_valid

    def _address_with(self, key: str) -> str:
        return f"http://{LOOPBACK}:{self._port}/{key}/"


def _matches(given: str, secret: str) -> bool:
    return compare_digest(given.encode(errors="replace"), secret.encode())
