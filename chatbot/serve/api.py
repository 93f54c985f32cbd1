"""OpenAI's chat completions. Nothing is stored: each request carries its whole conversation."""

import json
import secrets
import time
from collections.abc import Iterator, Mapping
from typing import Any, Literal

import anyio
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, Response, StreamingResponse
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException

from chatbot.config import explain
from chatbot.schema import Reply
from chatbot.serve.library import Library
from chatbot.text import clauses
from knowledge import InputError

MODEL = "chatbot"
MOST_MESSAGES = 1000
MAX_REQUEST_BYTES = 4 * 2**20
"""For all but an upload, which has its own limit."""


class _Text(BaseModel):
    type: Literal["text"]
    text: str


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[_Text]

    def text(self) -> str:
        content = self.content
        return content if isinstance(content, str) else "\n".join(part.text for part in content)


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class _Completion(BaseModel):
    """Other fields, such as temperature, are accepted and have no effect."""

    model: str
    messages: list[_Message] = Field(min_length=1, max_length=MOST_MESSAGES)
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    n: Literal[1] | None = None
    goal: str | None = None


def create_api(library: Library) -> FastAPI:
    """To be mounted at /v1."""
    api = FastAPI(openapi_url=None)
    for kind in (InputError, HTTPException, Exception):
        api.add_exception_handler(kind, _refuse)
    # One reply at a time has both cores, and so each is finished sooner.
    worker = anyio.CapacityLimiter(1)
    card = {"id": MODEL, "object": "model", "created": int(time.time()), "owned_by": MODEL}

    @api.get("/models")
    async def models() -> dict[str, Any]:
        return {"object": "list", "data": [card]}

    @api.get("/models/{name}")
    async def model(name: str) -> dict[str, Any]:
        _check_model(name)
        return card

    @api.post("/chat/completions")
    async def complete(request: Request) -> Response:
        try:
            asked = _Completion.model_validate_json(await _body(request))
        except ValidationError as error:
            raise InputError(explain(error)) from error
        _check_model(asked.model)
        reply = await anyio.to_thread.run_sync(_reply, library, asked, limiter=worker)
        if asked.stream:
            return StreamingResponse(_events(asked, reply), media_type="text/event-stream")
        message = {"role": "assistant", "content": reply.text}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        whole = {"choices": choices, "usage": _usage(asked, reply), **reply.grounds()}
        return JSONResponse(_envelope("chat.completion") | whole)

    return api


async def _body(request: Request) -> bytearray:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise HTTPException(413, f"the body is over {MAX_REQUEST_BYTES >> 20} MB")
    return body


def _check_model(name: str) -> None:
    if name != MODEL:
        raise HTTPException(404, f"there is no model {name[:100]!r}; use {MODEL!r}")


def _reply(library: Library, asked: _Completion) -> Reply:
    history = [
        {"role": message.role, "content": message.text()}
        for message in asked.messages
        if message.role in ("user", "assistant")
    ]
    last = history.pop()["content"] if history and history[-1]["role"] == "user" else None
    talk = library.edition().bot.conversation(goal=asked.goal, history=history)
    return talk.open() if last is None else talk.send(last)


def _events(asked: _Completion, reply: Reply) -> Iterator[str]:
    """A reply is verified whole before any of it is sent, so the chunks follow at once."""
    envelope = _envelope("chat.completion.chunk")

    def chunk(delta: dict[str, str], finish_reason: str | None = None) -> dict[str, Any]:
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    chunks = [
        chunk({"role": "assistant", "content": ""}),
        *(chunk({"content": piece}) for piece in _pieces(reply.text)),
        chunk({}, "stop") | reply.grounds(),
    ]
    if asked.stream_options and asked.stream_options.include_usage:
        chunks.append({"choices": [], "usage": _usage(asked, reply)})
    yield from (f"data: {json.dumps(envelope | each)}\n\n" for each in chunks)
    yield "data: [DONE]\n\n"


def _pieces(text: str) -> list[str]:
    pieces = clauses(text)
    return [text.removesuffix("".join(pieces[1:])), *pieces[1:]]


def _envelope(kind: str) -> dict[str, Any]:
    identifier = f"chatcmpl-{secrets.token_hex(12)}"
    return {"id": identifier, "object": kind, "created": int(time.time()), "model": MODEL}


def _usage(asked: _Completion, reply: Reply) -> dict[str, int]:
    """In characters, which are the generator's tokens."""
    read, written = sum(len(message.text()) for message in asked.messages), len(reply.text)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    # After an unexpected error the server closes the connection, so the client must not reuse it.
    headers: Mapping[str, str] | None = {"Connection": "close"}
    status, message = 500, "the reply failed"
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, InputError):
        status, message, headers = 400, str(error), None
    return refusal(status, message, headers)


def refusal(status: int, message: str, headers: Mapping[str, str] | None) -> JSONResponse:
    """In OpenAI's shape."""
    kind = {429: "rate_limit_error", 500: "server_error"}.get(status, "invalid_request_error")
    body = {"error": {"message": message, "type": kind, "param": None, "code": None}}
    return JSONResponse(body, status, headers)
