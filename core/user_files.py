"""Reading and writing single files that the user names, outside the workspace."""

from pathlib import Path

from ..store.files import write_whole
from .errors import InputError
from .limits import MAX_FILE_BYTES


def read_input(path: str | Path) -> bytes:
    path = Path(path).expanduser()
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than {MAX_FILE_BYTES / 2**30:g} GB, the limit for one file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def write_output(path: str | Path, content: bytes) -> None:
    """Write the file whole, or leave what was there."""
    path = Path(path).expanduser()
    try:
        # The new file takes the old one's place, which must never happen to a folder, a pipe or a device.
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Name a file to write.")
        write_whole(path.resolve(), content, durable=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
