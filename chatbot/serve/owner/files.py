"""The owner's files: adding, replacing and removing them, and how each is read."""

import hashlib
import secrets
import shutil
from functools import lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Form, Response, UploadFile

from chatbot.owner.setup import Setup
from chatbot.paths import write_whole
from chatbot.serve.chat import Chat
from chatbot.serve.owner.pages import Text, cause_of, done, page, saved
from knowledge import STARTER_GRAPH, Fact, InputError
from knowledge.fact import NOT_TRIPLES, Cell, Header
from knowledge.reading import SUFFIXES, read_file
from knowledge.reading.rows import Reading
from knowledge.reshaping import reshaped

_FACTS_SHOWN = 12

Labels = Annotated[list[str] | None, Form()]


class Part(NamedTuple):
    """One table or document of a file."""

    reading: Reading
    header: Header | None
    columns: list[str]
    naming: str
    sample: list[Fact]


def routes(chat: Chat) -> APIRouter:
    router, library, setup = APIRouter(), chat.library, chat.library.setup
    staging = setup.folder / "staged"
    shutil.rmtree(staging, ignore_errors=True)

    def owned() -> dict[str, Path]:
        files = (file for file in library.files() if file != setup.corrections_path)
        return {_id_of(file): file for file in files}

    def found(id: str) -> Path:
        if (file := owned().get(id)) is None:
            raise InputError("这个文件已经不在了，请回到“资料”看看。")
        return file

    def target_of(name: str, id: str) -> Path:
        """The file that an upload replaces: the one that was chosen, or the one of its name."""
        alike = [file for file in owned().values() if file.name == name and file != STARTER_GRAPH]
        target = found(id) if id else alike[0] if len(alike) == 1 else setup.added / name
        if target == STARTER_GRAPH or target.suffix.lower() != Path(name).suffix.lower():
            raise InputError(
                "替换用的文件要和原来的是同一种格式。格式不同时，请先添加，再移除旧的。"
            )
        return target

    def set_used(file: Path, used: bool) -> None:
        key = setup.key_of(file)
        unused = [own for own in setup.settings.unused if own != key]
        setup.change(unused=unused + [key] * (not used))

    def set_private(file: Path, shown: Labels, private: Labels) -> None:
        key, before = setup.key_of(file), setup.settings.private
        others = [own for own in before.get(key, ()) if own not in (shown or ())]
        setup.change(private=before | {key: [*others, *(private or ())]})

    @router.get("/files")
    def listing() -> Response:
        read = library.files()
        used, private = setup.in_use(read), setup.settings.private
        shown = [
            (id, file, len(read.get(file, ())), file in used, private.get(setup.key_of(file)))
            for id, file in owned().items()
            if file != STARTER_GRAPH or file in used
        ]
        return page("files", files=shown, starter=STARTER_GRAPH, suffixes=SUFFIXES)

    @router.get("/file")
    def one(id: str) -> Response:
        file = found(id)
        private = setup.settings.private.get(setup.key_of(file), [])
        own = {"id": id, "file": file, "private": private, "is_ours": file == STARTER_GRAPH}
        return page("file", parts=_parts(file, file, setup), **own)

    @router.post("/columns")
    def columns(
        id: Text,
        title: Text = "",
        naming: Text = "",
        shown: Labels = None,
        private: Labels = None,
    ) -> Response:
        key, settings = setup.key_of(file := found(id)), setup.settings
        if naming in (private or ()):
            raise InputError("用来称呼每一行的那一列不能保密。请先换一列作名称。")
        set_private(file, shown, private)
        named = settings.naming.get(key, {}) | ({title: naming} if naming else {})
        setup.change(naming=settings.naming | {key: named})
        library.changed()
        return done(f"file?id={id}", "learned")

    @router.post("/upload")
    def upload(file: UploadFile, id: Text = "") -> Response:
        folder = staging / secrets.token_hex(16)
        try:
            target = target_of((path := saved(file, folder)).name, id)
            parts = _parts(path, target, setup)
        except InputError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise InputError(f"资料没有变化。{cause_of(error, folder)}") from error
        labels = {label for part in parts for label in part.columns}
        private = setup.settings.private.get(setup.key_of(target), [])
        return page(
            "upload",
            parts=parts,
            name=path.name,
            target=target,
            id=id,
            staged=folder.name,
            private=private,
            lost=[label for label in private if label not in labels],
            ends_starter=setup.in_use(library.files()) == [STARTER_GRAPH],
        )

    @router.post("/confirm")
    def confirm(
        staged: Text, id: Text = "", keep: Text = "", shown: Labels = None, private: Labels = None
    ) -> Response:
        path = next((own for own in staging.glob("*/*") if own.parent.name == staged), None)
        if path is None:
            raise InputError("这次上传已经处理过或已过期，请重新上传。")
        if keep:
            if (target := target_of(path.name, id)).exists():
                setup.keep_a_copy(target)
            set_private(target, shown, private)  # before any visitor can be told the new file
            setup.added.mkdir(exist_ok=True)
            write_whole(target.resolve(), path.read_bytes())
            set_used(target, True)
            library.changed(target)
        shutil.rmtree(path.parent)
        return done("files", "learned" if keep else "cancelled")

    @router.get("/remove")
    def ask_to_remove(id: str) -> Response:
        file = found(id)
        return page("remove", id=id, file=file, is_added=file.parent == setup.added)

    @router.post("/remove")
    def remove(id: Text) -> Response:
        if (file := found(id)) == STARTER_GRAPH:
            raise InputError("内置的电影知识不用移除：添加自己的文件后，它就不再使用了。")
        if file.parent == setup.added:
            setup.keep_a_copy(file)
            file.unlink()
            library.changed(file)
        else:
            set_used(file, False)
            library.changed()
        return done("files", "learned")

    @router.post("/restore")
    def restore(id: Text) -> Response:
        set_used(found(id), True)
        library.changed()
        return done("files", "learned")

    return router


def _id_of(file: Path) -> str:
    return hashlib.sha256(ascii(file).encode()).hexdigest()[:16]


@lru_cache(4)
def _readings(path: Path, changed: int) -> list[Reading]:
    return read_file(path)


def _parts(path: Path, target: Path, setup: Setup) -> list[Part]:
    """As they would be read if the file stood at `target`."""
    key, parts = setup.key_of(target), []
    private, naming = setup.settings.private.get(key, ()), setup.settings.naming.get(key, {})
    for reading in _readings(path, path.stat().st_ctime_ns):
        header = next((fact.header for fact in reading.facts if isinstance(fact, Cell)), None)
        labels = (fact.predicate for fact in reading.facts if not isinstance(fact, NOT_TRIPLES))
        columns = list(header.labels if header else dict.fromkeys(labels))
        name = naming.get(header.title, header.naming[0]) if header else ""
        sample = reshaped(reading.facts[: 20 * _FACTS_SHOWN], private, naming)[:_FACTS_SHOWN]
        parts.append(Part(reading, header, columns, name, sample))
    return parts
