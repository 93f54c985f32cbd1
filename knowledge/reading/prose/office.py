"""Opening a Word or PowerPoint file, and refusing one that cannot be read."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from knowledge import files
from knowledge.errors import InputError

type Element = Any
"""Of lxml, which has no type hints."""

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


@contextmanager
def office_archive(path: Path, program: str) -> Iterator[ZipFile]:
    data, suffix = files.read_bytes(path), path.suffix.lower()
    if data.startswith(_COMPOUND_FILE):
        raise InputError.at(
            path,
            f"it is encrypted with a password, or is an old {suffix[:-1]}; "
            f"save it again as plain {suffix}",
            f"文件有密码，或是旧的 {suffix[:-1]} 格式。请去掉密码，另存为 {suffix}。",
        )
    try:
        archive = ZipFile(io.BytesIO(data))
        files.check_unpacked_size(archive, str(path))
        yield archive
    except InputError:
        raise
    except Exception as error:  # a damaged part can fail in any way
        raise InputError.at(
            path,
            f"it is damaged, or is no {program} document ({error}); "
            f"open it in {program} and save it again",
            f"文件已损坏，或不是 {program} 文件。请用 {program} 或 WPS 打开，另存为 {suffix}。",
        ) from error
