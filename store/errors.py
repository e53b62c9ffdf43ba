"""Errors whose message is written for the user."""


class TexsomError(Exception):
    """Something that the user can put right. Interfaces show the message, never a traceback."""


class WorkspaceError(TexsomError):
    """The workspace cannot be read or written."""


class WorkspaceBusyError(WorkspaceError):
    """Another program holds the database. Trying again later may work."""


class HeldHereError(WorkspaceBusyError):
    """The database is held by a connection in this very process, so waiting for it would never end."""


class NotFoundError(TexsomError):
    """No dataset, study or model has that name."""
