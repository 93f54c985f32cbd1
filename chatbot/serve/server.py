"""The web application: our own routes, with the Gradio page mounted behind them."""

import sqlite3
from collections.abc import Sequence
from typing import cast

import gradio as gr
from fastapi import FastAPI, Request
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import PlainTextResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.routing import Mount

from chatbot.serve.admission import Admission
from chatbot.serve.api import MAX_REQUEST_BYTES, create_api
from chatbot.serve.chat import Chat
from chatbot.serve.gate import GradioGate
from chatbot.serve.owner.app import owners_app
from chatbot.serve.page import Page, theme
from chatbot.serve.panels import ASSETS
from chatbot.serve.transfer import transfer_routes
from knowledge import InputError


def create_app(
    chat: Chat, key: str | None = None, public: bool = False, hosts: Sequence[str] = ()
) -> FastAPI:
    """Unlike launch(), mounting opens no share link and makes no request that a proxy breaks."""
    app = FastAPI(
        openapi_url=None, exception_handlers={InputError: _refuse, OSError: _cannot_store}
    )
    app.add_middleware(Admission, key=key, guarded="/v1" * public)
    if not (key or public):
        # A site that points its own name at 127.0.0.1 would otherwise read the page as its own.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost", *hosts])
    app.include_router(transfer_routes(chat, public))
    app.get("/health")(_health)
    if key or not public:
        app.mount("/v1", create_api(chat.library))
    app.mount("/owner", owners_app(chat))
    gr.mount_gradio_app(
        app,
        Page(chat, public).blocks,
        "/",
        theme=theme(),
        css_paths=ASSETS / "page.css",
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        mcp_server=False,
        ssr_mode=False,
        show_error=False,
    )
    gradio_app = cast(FastAPI, cast(Mount, app.routes[-1]).app)
    gradio_app.add_middleware(GradioGate, public=public)
    gradio_app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_REQUEST_BYTES)
    return app


async def _health() -> dict[str, str]:
    return {"status": "ok"}


async def _cannot_store(request: Request, error: Exception) -> PlainTextResponse:
    return PlainTextResponse(f"无法保存：{getattr(error, 'strerror', error)}", 507)


async def _refuse(request: Request, error: Exception) -> PlainTextResponse:
    # A rating that met a locked or full database is worth sending again.
    passing = isinstance(error.__cause__, sqlite3.OperationalError)
    return PlainTextResponse(str(error), 503 if passing else 400)
