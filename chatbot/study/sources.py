"""The files that a study was made from, so that it is not served as if it followed their edits."""

from collections.abc import Iterable
from hashlib import file_digest
from pathlib import Path

from chatbot.study.plan import Plan


def source_paths(plan: Plan) -> list[Path]:
    items = plan.items
    paths = [items.file, items.duconv_file, *items.knowledge]
    paths += [system.replies or system.checkpoint for system in plan.systems]
    return [path for path in paths if path]


def digests(paths: Iterable[Path]) -> dict[str, str]:
    """Of each file that is there, and of those directly in a folder."""
    found = {}
    for path in paths:
        for each in path.glob("[!.]*") if path.is_dir() else [path]:
            if each.is_file():
                with each.open("rb") as file:
                    found[str(each)] = file_digest(file, "sha256").hexdigest()
    return found
