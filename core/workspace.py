"""An open workspace and the person using it. Every use case takes one."""

import getpass
import os
from dataclasses import dataclass
from pathlib import Path
from unicodedata import category

from platformdirs import user_data_path

from ..store.database import Database
from ..store.files import Files
from .errors import ForbiddenError, InputError

MAX_NAME = 200


@dataclass(frozen=True)
class Session:
    db: Database
    who: str
    owner: bool = True
    """A reviewer, who is not the owner, may only browse and propose labels."""

    @property
    def files(self) -> Files:
        return self.db.files

    def require_owner(self) -> None:
        if not self.owner:
            raise ForbiddenError("Only the workspace's owner can do this. A reviewer can browse and propose labels.")


def workspace_path(path: str | Path | None = None) -> Path:
    """The given folder, else TEXSOM_WORKSPACE, else the platform's data folder."""
    return Path(path or os.environ.get("TEXSOM_WORKSPACE") or user_data_path("texsom")).expanduser().resolve()


def open_workspace(path: str | Path | None = None, *, who: str | None = None, owner: bool = True) -> Session:
    """Open a workspace, making it if it is new."""
    return Session(Database(workspace_path(path)), who or _login(), owner)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a user id that has no name.
        return "owner"


def checked_name(name: str, kind: str) -> str:
    """A dataset's, study's, model's or class's name without outer spaces. Names never become paths."""
    name = name.strip()
    if not name or len(name) > MAX_NAME or any(category(letter) in ("Cc", "Cs") for letter in name):
        raise InputError(f"A {kind} needs a name of 1 to {MAX_NAME} characters on one line.")
    return name
