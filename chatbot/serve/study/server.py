"""A study's web application. Nothing about the study opens without a link or the password."""

import logging
import socket
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from chatbot.database import UnavailableError
from chatbot.serve.study.addresses import root, without_final_slash
from chatbot.serve.study.owner import owner_routes
from chatbot.serve.study.raters import rater_routes
from chatbot.serve.study.views import render
from chatbot.study.desk import Desk, GoneError, OvertakenError
from knowledge import InputError

MAX_BODY_BYTES = 32 * 1024
_HEADERS = [
    # A link is a secret, so it must not travel as a referrer or rest in a shared cache.
    ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-store"),
    ("X-Content-Type-Options", "nosniff"),
    (
        "Content-Security-Policy",
        "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
]
_STATUSES: dict[type, int] = {
    OvertakenError: 409,
    GoneError: 410,
    RequestValidationError: 422,
    UnavailableError: 503,
}
_MESSAGES = {
    404: "这个链接无效。请完整地打开组织者发给你的专属链接。",
    413: "内容太长。",
    422: "请求的格式不对，请刷新页面。",
    503: "服务器暂时无法保存，请稍后再试。",
}


def create_app(desk: Desk, url: str | None = None) -> FastAPI:
    """`url` is the public address, if the owner gave one."""
    # Starlette's own redirect for a final slash would drop a proxy's prefix.
    app = FastAPI(openapi_url=None, max_body_size=MAX_BODY_BYTES, redirect_slashes=False)
    for kind in (InputError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    app.include_router(rater_routes(desk))
    app.include_router(owner_routes(desk.study, url))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return app


def create_server(desk: Desk, url: str | None = None) -> uvicorn.Server:
    # No access log, which would hold the links.
    config = uvicorn.Config(
        create_app(desk, url), log_level="warning", headers=_HEADERS, timeout_graceful_shutdown=3
    )
    return uvicorn.Server(config)


def run_server(desk: Desk, listener: socket.socket, url: str | None = None) -> None:
    create_server(desk, url).run([listener])


def claim_port(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise InputError(f"{error.strerror}: change --host or --port") from error
    # Otherwise a reply's body waits about 40 ms for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()
    return f"http://{socket.gethostname() if host == '0.0.0.0' else host}:{port}"


async def _refuse(request: Request, error: Exception) -> Response:
    """A page for a browser that navigates, and plain text for the page's script."""
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    else:
        status, message, headers = _STATUSES.get(type(error), 400), str(error), None
    if status == 404 and (meant := without_final_slash(request)):
        return RedirectResponse(meant)
    if isinstance(error, UnavailableError):
        logging.getLogger(__name__).error("%s", error)
    message = _MESSAGES.get(status, message)
    if "text/html" not in request.headers.get("accept", ""):
        return PlainTextResponse(message, status, headers)
    home = getattr(request.state, "home", None)
    page = render("notice", message=message, root=root(request), home=home)
    return HTMLResponse(page, status, headers)
