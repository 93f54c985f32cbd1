"""Where things are kept."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent
SHIPPED_MODELS = PACKAGE / "weights"
# A wheel carries the configs inside the package; a checkout keeps them beside it.
CONFIGS = PACKAGE / "configs" if (PACKAGE / "configs").is_dir() else PACKAGE.parent / "configs"


def home() -> Path:
    """The folder for everything that we write."""
    return Path(
        os.environ.get("CHATBOT_HOME") or platformdirs.user_data_dir("chatbot")
    ).expanduser()


def in_home(path: str) -> Path:
    """A path from a config: as it stands if it exists, and otherwise within the home folder."""
    given = Path(path).expanduser()
    return given if given.exists() else home() / given


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that a crash leaves either the old one or the new."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
