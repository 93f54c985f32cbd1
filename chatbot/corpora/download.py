"""Finding a corpus: in CHATBOT_DATA, or else in its official archive."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from chatbot.paths import home
from knowledge import InputError


@dataclass(frozen=True)
class Archive:
    url: str
    md5: str
    folder: str
    """The folder inside the archive that holds the files."""


def corpus_folder(name: str, archive: Archive | None = None) -> Path:
    """The folder that holds a corpus's files, downloaded if need be."""
    if root := os.environ.get("CHATBOT_DATA"):
        folder = Path(root).expanduser() / name
        if not folder.is_dir():
            raise InputError(f"CHATBOT_DATA is {root}, which has no folder named {name}")
        return folder
    advice = f"set CHATBOT_DATA to a folder that holds {name}/"
    if archive is None:
        raise InputError(f"{name} has no automatic download: {advice}")
    folder = home() / "corpora" / name
    try:
        if not folder.is_dir():
            _download(archive, folder)
    except (OSError, ValueError) as error:
        raise InputError(
            f"could not download {archive.url} ({error}); retry, or {advice}"
        ) from error
    return folder


def desk_cases() -> list[Path]:
    """CrossWOZ's and RiSAWOZ's cases to train on, where CHATBOT_DATA holds them."""
    root = os.environ.get("CHATBOT_DATA")
    names = ("crosswoz-train", "risawoz-*") if root else ()
    return [own for name in names for own in sorted(Path(root or "").expanduser().glob(name))]


def is_at_hand(name: str) -> bool:
    """Whether CHATBOT_DATA holds a corpus that training can do without. If not, say so."""
    root = os.environ.get("CHATBOT_DATA")
    found = bool(root) and (Path(root or "").expanduser() / name).is_dir()
    if not found:
        print(f"CHATBOT_DATA holds no {name}/: training without it", flush=True)
    return found


def _download(archive: Archive, folder: Path) -> None:
    """The folder appears in one step, so that an interruption cannot leave a file cut short."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    folder.parent.mkdir(parents=True, exist_ok=True)
    unpack = pooch.Unzip if archive.url.endswith(".zip") else pooch.Untar
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        pooch.retrieve(
            archive.url,
            known_hash=f"md5:{archive.md5}",
            path=scratch,
            processor=unpack(extract_dir="files"),
            progressbar=True,
        )
        # Under `accelerate launch`, another process may have finished first.
        if not folder.is_dir():
            Path(scratch, "files", archive.folder).rename(folder)
