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
