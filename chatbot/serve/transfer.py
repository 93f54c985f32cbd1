"""A visitor's upload, ratings and download, each of which needs an answer of its own.

Gradio's file routes do not tell visitors apart, and it drops events while it is offline.
"""

import asyncio
import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from chatbot.chatlog import ExportFormat
from chatbot.serve.chat import Chat
from chatbot.serve.gate import visitor_of
from chatbot.serve.uploads import new_key
from knowledge import InputError

STALLED_SECONDS = 60
_MEDIA_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}


def transfer_routes(chat: Chat, public: bool) -> APIRouter:
    router = APIRouter()

    async def upload(
        name: str, request: Request, content_length: Annotated[int, Header()] = 0
    ) -> None:
        visitor, key = visitor_of(request.cookies), new_key(name)
        others = await run_in_threadpool(chat.log.uploads, visitor)

        def admit(size: int) -> int:
            return chat.uploads.admit(key, max(size, content_length), others)

        with chat.uploads.pending(key) as path:
            await _save_body(request, path, admit)
            await run_in_threadpool(chat.add, visitor, key)

    if not public:
        router.put("/knowledge", status_code=204)(upload)

    @router.put("/rating", status_code=204)
    def rate(
        turn: Annotated[int, Query(ge=0, lt=2**63)], criterion: str, score: int, request: Request
    ) -> None:
        chat.rate(visitor_of(request.cookies), turn, criterion, score)

    @router.get("/conversation.{format}")
    def download(format: ExportFormat, request: Request, id: int | None = None) -> Response:
        file, visitor = io.StringIO(newline=""), visitor_of(request.cookies)
        thread = chat.log.current(visitor) if id is None else chat.thread(visitor, id)
        chat.log.export(file, format, thread, whole=not public)
        headers = {"Content-Disposition": "attachment", "Cache-Control": "no-store"}
        return Response(file.getvalue(), media_type=_MEDIA_TYPES[format], headers=headers)

    return router


async def _save_body(request: Request, path: Path, admit: Callable[[int], int]) -> None:
    """`admit` refuses a size that is past the quota, or gives the largest that is not."""
    room, chunks = await run_in_threadpool(admit, 0), request.stream()
    with path.open("wb") as file:
        try:
            while chunk := await asyncio.wait_for(anext(chunks), STALLED_SECONDS):
                if (size := file.tell() + len(chunk)) > room:
                    room = await run_in_threadpool(admit, size)
                file.write(chunk)
        except (ClientDisconnect, TimeoutError) as error:
            raise InputError("上传没有完成，请再试一次。") from error
        file.flush()
        await run_in_threadpool(os.fsync, file.fileno())
