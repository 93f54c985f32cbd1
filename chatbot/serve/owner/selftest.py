"""The self-test, on a sheet that is uploaded or typed."""

import csv
import io
import tempfile
from pathlib import Path

from fastapi import APIRouter, Response, UploadFile

from chatbot.owner.selftest import COLUMNS, ask, read_cases
from chatbot.serve.chat import Chat
from chatbot.serve.owner.pages import Text, cause_of, page, saved
from knowledge import InputError
from knowledge.files import read_text


def routes(chat: Chat) -> APIRouter:
    router, setup = APIRouter(), chat.library.setup
    kept = setup.folder / "selftest.csv"

    @router.get("/selftest")
    def form() -> Response:
        text = read_text(kept) if kept.exists() else ",".join(COLUMNS) + "\n"
        return page("selftest", text=text, outcomes=[])

    @router.post("/selftest")
    def run(text: Text = "", file: UploadFile | None = None) -> Response:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "输入的表格.csv")
            path.write_text(text, encoding="utf-8", newline="")
            try:
                cases = read_cases(saved(file, path.parent) if file and file.filename else path)
            except InputError as error:
                return page("selftest", 400, cause_of(error, path.parent), text=text, outcomes=[])
        sheet = io.StringIO(newline="")
        csv.writer(sheet).writerows([COLUMNS, *(case[1:] for case in cases)])
        setup.write(kept, sheet.getvalue().encode())
        outcomes = ask(chat.library.edition().bot, cases)
        return page("selftest", text=sheet.getvalue(), outcomes=outcomes)

    return router
