"""What a request must pass before any route sees it: the key, and a bound on those under way."""

import base64
import secrets
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from chatbot.serve.api import refusal

MOST_WAITING = 64


class Admission:
    """With a `key`, only /health is served without it of the paths that begin as `guarded`."""

    def __init__(self, app: ASGIApp, key: str | None, guarded: str = "") -> None:
        self._app, self._key, self._guarded = app, key, guarded
        self._under_way = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == "/health":
            return await self._app(scope, receive, send)
        key = self._key if scope["path"].startswith(self._guarded) else None
        if key and not secrets.compare_digest(_offered(scope), key.encode()):
            challenge = {"WWW-Authenticate": 'Basic realm="chatbot", charset="UTF-8"'}
            return await refusal(401, "the key is missing or wrong", challenge)(
                scope, receive, send
            )
        # Only a POST or a PUT makes the bot work.
        works = scope.get("method") in ("POST", "PUT")
        if works and self._under_way > MOST_WAITING:
            busy = refusal(429, "too many requests are waiting", {"Retry-After": "1"})
            return await busy(scope, receive, send)
        self._under_way += works
        try:
            return await self._app(scope, receive, send)
        finally:
            self._under_way -= works


def _offered(scope: Scope) -> bytes:
    """A program's bearer token, or the password that a browser asked its visitor for."""
    scheme, _, credentials = Headers(scope=scope).get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).partition(b":")[2]
    return credentials.encode("latin-1") if scheme.lower() == "bearer" else b""
