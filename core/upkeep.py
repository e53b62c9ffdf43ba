"""Looking after a workspace."""

from pathlib import Path

from ..store import upkeep
from .workspace import Session


def space_used(ws: Session) -> dict[str, int]:
    """Bytes, by part."""
    ws.require_owner()
    return upkeep.sizes(ws.db)


def reclaim_space(ws: Session) -> int:
    """Remove cached features and whatever deleted things left behind. Returns the bytes freed."""
    before = sum(space_used(ws).values())
    upkeep.reclaim(ws.db)
    return max(0, before - sum(space_used(ws).values()))


def back_up(ws: Session, target: Path) -> None:
    ws.require_owner()
    upkeep.back_up(ws.db, target)
