"""What the owner's pages share. Every address is relative, so a proxy's prefix changes nothing."""

import shutil
from pathlib import Path
from typing import Annotated, Any

from fastapi import Form, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse

from chatbot.serve.panels import render
from chatbot.serve.uploads import safe_name
from knowledge import InputError

Text = Annotated[str, Form()]


def page(name: str, status: int = 200, notice: str = "", /, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(f"owner-{name}", notice=notice, **values), status)


def done(address: str, what: str = "saved") -> RedirectResponse:
    """The frame has a message for each `what`, and shows the one that the address names."""
    return RedirectResponse(f"{address}#{what}", 303)


def saved(upload: UploadFile, folder: Path) -> Path:
    if not upload.filename:
        raise InputError("请先选择一个文件。")
    folder.mkdir(parents=True, exist_ok=True)
    with (path := folder / safe_name(upload.filename)).open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return path


def cause_of(error: InputError, folder: Path) -> str:
    return error.chinese.replace(str(folder / "_")[:-1], "")
