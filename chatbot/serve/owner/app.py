"""The owner's application: the check of the link on every route, and the pages' frame."""

import secrets
from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from chatbot.serve.chat import Chat
from chatbot.serve.owner import corrections, figures, files, selftest, settings
from chatbot.serve.owner.pages import page
from knowledge import InputError
from knowledge.files import MAX_BYTES

_HEADERS = {
    "Cache-Control": "no-store",
    # The address is the secret.
    "Referrer-Policy": "no-referrer",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; "
    "form-action 'self'; frame-ancestors 'none'",
}


def owners_app(chat: Chat) -> FastAPI:
    """To be mounted at /owner. Every page stands directly under /owner/KEY/."""
    key = chat.library.setup.key()
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        exception_handlers=dict.fromkeys((InputError, OSError, RequestValidationError), _refuse),
    )
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BYTES + 2**20)

    # Before any route, so that a stranger's upload is never read.
    @app.middleware("http")
    async def admit(request: Request, onward: Callable[[Request], Awaitable[Response]]) -> Response:
        offered, slash, _ = request.scope["path"].removeprefix("/owner/").partition("/")
        if not secrets.compare_digest(offered.encode(), key.encode()):
            return HTMLResponse("Not found.", 404)
        response = await onward(request) if slash else RedirectResponse(f"{key}/", 303)
        response.headers.update(_HEADERS)
        return response

    for part in (corrections, files, selftest, figures, settings):
        app.include_router(part.routes(chat), prefix=f"/{key}")
    return app


async def _refuse(request: Request, error: Exception) -> HTMLResponse:
    cause = "提交的内容不完整，请返回重填。"
    if isinstance(error, InputError):
        cause = error.chinese
    elif isinstance(error, OSError):
        cause = f"无法保存：{error.strerror}"
    return page("refusal", 400, cause)
