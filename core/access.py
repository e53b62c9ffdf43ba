"""The secret tokens of a workspace's two links."""

import json
import secrets
from dataclasses import asdict, dataclass
from typing import Literal

from ..store.files import Files, write_whole
from .workspace import Session

Role = Literal["owner", "reviewer"]


@dataclass(frozen=True)
class Tokens:
    owner: str
    reviewer: str


def tokens(ws: Session, *, replace: bool = False) -> Tokens:
    """Made on first use and kept. Replacing them ends every link and cookie given out before."""
    ws.require_owner()
    with ws.files.lock("tokens"):
        if replace or not (found := _read(ws.files)):
            found = Tokens(secrets.token_urlsafe(24), secrets.token_urlsafe(24))
            write_whole(ws.files.tokens, json.dumps(asdict(found)).encode(), durable=True, private=True)
    return found


def role_of(files: Files, token: str | None) -> Role | None:
    """The file is read each time, so that replaced tokens stop working at once."""
    if token and (known := _read(files)):
        if secrets.compare_digest(token.encode(), known.owner.encode()):
            return "owner"
        if secrets.compare_digest(token.encode(), known.reviewer.encode()):
            return "reviewer"
    return None


def _read(files: Files) -> Tokens | None:
    try:
        return Tokens(**json.loads(files.tokens.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
