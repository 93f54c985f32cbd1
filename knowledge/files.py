"""Opening a user's file, within the size limit and whatever its encoding."""

from os import PathLike
from pathlib import Path
from zipfile import ZipFile

lazy from charset_normalizer import from_bytes

from knowledge.errors import InputError

MAX_BYTES = 200 * 1024 * 1024

_ENCODINGS = ["utf_8", "gb18030", "utf_16", "cp1252"]

AnyPath = str | PathLike[str]


def read_bytes(path: AnyPath) -> bytes:
    """The file's content, or an `InputError` that says why it cannot be had."""
    path = Path(path)
    try:
        if not path.exists():
            raise InputError.at(path, "no such file", "找不到这个文件，请检查路径。")
        if not path.is_file():
            raise InputError.at(path, "not a file", "这不是文件，请检查路径。")
        if path.stat().st_size > MAX_BYTES:
            raise InputError.at(
                path,
                f"larger than the limit of {MAX_BYTES >> 20} MB; split it",
                f"超过 {MAX_BYTES >> 20} MB 的上限，请拆成几个文件。",
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError.at(
            path,
            f"cannot be read: {error.strerror}",
            f"无法打开（{error.strerror}），请检查权限，并关闭正在使用它的程序。",
        ) from error


def check_unpacked_size(archive: ZipFile, name: str) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise InputError.at(
            name,
            f"unpacks to more than the limit of {MAX_BYTES >> 20} MB; split it",
            f"解压后超过 {MAX_BYTES >> 20} MB 的上限，请拆成几个文件。",
        )


def read_text(path: AnyPath) -> str:
    """The text of a file saved as UTF-8, GBK, UTF-16 or Windows-1252."""
    # A table of codes and short cells looks too messy for the default threshold. And if the
    # language counted, English labels would make a table's few Chinese cells Windows-1252.
    match = from_bytes(
        read_bytes(path), cp_isolation=_ENCODINGS, threshold=0.5, language_threshold=1
    ).best()
    if match is None:
        raise InputError.at(
            path,
            "not text in UTF-8, GBK, UTF-16 or Windows-1252; save it as UTF-8",
            "不是 UTF-8、GBK、UTF-16 或 Windows-1252 编码的文本，请另存为 UTF-8。",
        )
    return str(match).removeprefix("\ufeff")
