"""Who a request comes from, and which of Gradio's routes it may reach."""

import hashlib
import json
import re
import secrets
from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from knowledge import InputError

_COOKIE = "chatbot_visitor"
_COOKIE_SECONDS = 365 * 24 * 3600
# Gradio evaluates its templates, and so needs the two unsafe sources. Nothing comes from outside.
_CONTENT_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
_PAGE_FILES = re.compile(
    r"/(|config|theme\.css|favicon\.ico|manifest\.json)"
    r"|/gradio_api/(info|app_id)"
    r"|/(assets|static|svelte)/.+"
)
# Gradio writes the address that it believes it has. Behind a proxy only the browser knows it.
_ROOT = re.compile(rb'("root": ?|const root = )"http[^"]*"')
_OWN_ADDRESS = rb'\1new URL(".", location).href.slice(0, -1)'
_PAGE_EVENTS = "/gradio_api/run/predict"


class _TextEvent(BaseModel):
    """Has no session_hash, under which Gradio would keep all that a tab was last shown."""

    fn_index: int
    trigger_id: int | None = None
    event_data: Any = None
    # Gradio would fetch any input that has the shape of a file, even for a text box.
    data: list[str | None]


def visitor_of(cookies: Mapping[str, str]) -> str:
    """The visitor's id: a hash of the cookie, so that an exported log opens no conversation."""
    if not cookies.get(_COOKIE):
        raise InputError("请允许本页使用 Cookie，然后刷新页面：对话靠它来区分。")
    return hashlib.sha256(cookies[_COOKIE].encode()).hexdigest()[:32]


class GradioGate:
    """Admits only what the page needs. Gradio's file, proxy, upload and monitor routes are not."""

    def __init__(self, app: ASGIApp, public: bool) -> None:
        self._app, self._public = app, public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, path = Request(scope, receive), scope["path"]
        if request.method == "POST" and path == _PAGE_EVENTS:
            return await self._pass_event(request, send)
        if not (request.method in ("GET", "HEAD") and _PAGE_FILES.fullmatch(path)):
            return await PlainTextResponse("Not found.", 404)(scope, receive, send)
        send = _as_page(request, send, self._public) if path == "/" else send
        return await self._app(scope, receive, send)

    async def _pass_event(self, request: Request, send: Send) -> None:
        scope, receive = request.scope, request.receive
        # Gradio lets a page on another local port read the answer, and the cookie ignores ports.
        if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
            return await PlainTextResponse("Only this page may ask.", 403)(scope, receive, send)
        try:
            event = _TextEvent.model_validate(await request.json())
        except ValueError:
            refusal = PlainTextResponse("An event's inputs must be text.", 422)
            return await refusal(scope, receive, send)
        unread = [{"type": "http.request", "body": json.dumps(event.model_dump()).encode()}]

        async def receive_event() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_event, send)


def _as_page(request: Request, send: Send, public: bool) -> Send:
    """Adds the visitor's cookie, the page's policies and its address to the response."""
    added = Response()
    token = request.cookies.get(_COOKIE) or secrets.token_urlsafe(32)
    # In another site's frame, a browser keeps only a cookie that is for that site alone.
    framed = public and request.headers.get("sec-fetch-dest") == "iframe"
    added.set_cookie(
        _COOKIE,
        token,
        _COOKIE_SECONDS,
        httponly=True,
        samesite="none" if framed else "lax",
        secure=framed,
        partitioned=framed,
    )

    held: list[Message] = []

    async def send_page(message: Message) -> None:
        if message["type"] not in ("http.response.start", "http.response.body"):
            await send(message)
            return
        held.append(message)
        if message["type"] == "http.response.start" or message.get("more_body"):
            return
        start, *parts = held
        body = _ROOT.sub(_OWN_ADDRESS, b"".join(part.get("body", b"") for part in parts))
        headers = MutableHeaders(scope=start)
        headers.append("Set-Cookie", added.headers["set-cookie"])
        headers["Content-Security-Policy"] = _CONTENT_POLICY
        headers["Cache-Control"] = "no-store"
        headers["Content-Length"] = str(len(body))
        await send(start)
        await send({"type": "http.response.body", "body": body})

    del MutableHeaders(scope=request.scope)["accept-encoding"]  # so that the page can be changed
    return send_page
