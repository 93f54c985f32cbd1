"""Opening a user's file, within the size limit and whatever its encoding."""

from os import PathLike
from pathlib import Path
from zipfile import ZipFile

from knowledge.errors import InputError

MAX_BYTES = 200 * 1024 * 1024

AnyPath = str | PathLike[str]


def read_bytes(path: AnyPath) -> bytes:
    """The file's content, or an `InputError` that says why it cannot be had."""
    path = Path(path)
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MB; split it")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error


def check_unpacked_size(archive: ZipFile, name: str) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise InputError(
            f"{name}: unpacks to more than the limit of {MAX_BYTES >> 20} MB; split it"
        )


def read_text(path: AnyPath) -> str:
    """The text of a file saved as UTF-8, GBK or UTF-16."""
    from charset_normalizer import from_bytes

    # A table of codes and short cells looks too messy for the default threshold.
    encodings = ["utf_8", "gb18030", "utf_16"]
    match = from_bytes(read_bytes(path), cp_isolation=encodings, threshold=1).best()
    if match is None:
        raise InputError(f"{path}: not text in UTF-8, GBK or UTF-16; save it as UTF-8")
    return str(match).removeprefix("\ufeff")
