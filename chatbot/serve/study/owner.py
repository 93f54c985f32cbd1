"""The owner's pages: progress, the report and the exports, behind the study's password."""

import secrets
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPBasic, HTTPBasicCredentials

from chatbot.serve.study.addresses import root
from chatbot.serve.study.views import render
from chatbot.study.exporting import Suffix, export_study
from chatbot.study.status import status_table
from chatbot.study.store import OWNER, Study

_EXPORTS: dict[str, Suffix] = {
    "Report": "html",
    "Ratings (CSV)": "csv",
    "Dialogues (JSON Lines)": "jsonl",
    "Markdown": "md",
    "LaTeX": "tex",
    "JSON": "json",
}
_MEDIA_TYPES = {"csv": "text/csv", "html": "text/html", "json": "application/json"}
_basic = HTTPBasic(realm="study")


def owner_routes(study: Study, url: str | None = None) -> APIRouter:
    def check(given: Annotated[HTTPBasicCredentials, Depends(_basic)]) -> None:
        login = f"{given.username}:{given.password}".encode()
        if not secrets.compare_digest(login, f"{OWNER}:{study.password}".encode()):
            challenge = {"WWW-Authenticate": 'Basic realm="study"'}
            raise HTTPException(401, "Wrong user or password: `status` prints them.", challenge)

    router = APIRouter(prefix="/owner", dependencies=[Depends(check)])

    @router.get("")
    def progress(request: Request) -> Response:
        address = url or study.address or str(request.base_url).rstrip("/")
        page = render(
            "owner",
            name=study.plan.name,
            table=status_table(study, address),
            exports=_EXPORTS,
            root=root(request),
            address=address,
            is_public=bool(url),
        )
        return HTMLResponse(page)

    @router.get("/study.{suffix}")
    def export(suffix: Suffix) -> Response:
        disposition = "inline" if suffix == "html" else "attachment"
        name = f"{study.plan.name}.{suffix}"
        # The plain `filename` is for clients that do not read the other, and must be ASCII.
        names = f"filename=\"{quote(name, safe=' ')}\"; filename*=UTF-8''{quote(name, safe='')}"
        return Response(
            export_study(study, suffix),
            headers={"Content-Disposition": f"{disposition}; {names}"},
            media_type=_MEDIA_TYPES.get(suffix, "text/plain"),
        )

    return router
