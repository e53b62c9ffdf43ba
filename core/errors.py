"""Errors of the use cases. Their messages name the cause and what to do."""

from ..store.errors import NotFoundError, TexsomError, WorkspaceError

__all__ = ["ForbiddenError", "InputError", "NotFoundError", "TexsomError", "WorkspaceError"]


class InputError(TexsomError, ValueError):
    """A file, name or value that cannot be used."""


class ForbiddenError(TexsomError):
    """A reviewer asked for something that only the owner may do."""
