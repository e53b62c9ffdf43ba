"""Opening ZIP files and listing what they hold."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..limits import MAX_ZIP_BYTES
from .paths import relative_name

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1


def open_zip(source: Path | IO[bytes], name: str) -> zipfile.ZipFile:
    """Refused if it is damaged, needs a password or unpacks past the limit."""
    try:
        archive = zipfile.ZipFile(source)
    except ZIP_ERRORS as error:
        raise InputError(f"{name} is damaged or not a ZIP file ({error}).") from None
    if (size := sum(member.file_size for member in archive.infolist())) > MAX_ZIP_BYTES:
        archive.close()
        raise InputError(
            f"{name} unpacks to {size / 2**30:.0f} GiB, more than the limit of {MAX_ZIP_BYTES // 2**30} GiB. "
            "Unpack it yourself and import the folder."
        )
    if any(member.flag_bits & _ENCRYPTED_FLAG for member in archive.infolist()):
        archive.close()
        raise InputError(f"{name} needs a password. Unpack it yourself and import the folder.")
    return archive


def zipped_files(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """Each file in the archive, with its path."""
    for member in archive.infolist():
        name = _unicode_name(member) or member.filename
        if not name.endswith(("/", "\\")):
            yield relative_name(name), member


def name_notes(archive: zipfile.ZipFile) -> tuple[str, ...]:
    """Windows writes names in its country's code page, and the archive does not say which."""
    doubtful = next((member.filename for member in archive.infolist() if _unicode_name(member) is None), None)
    advice = "unpack the ZIP file on the computer that made it and import the folder"
    return (f"The ZIP file's names are not Unicode. If '{doubtful}' is misspelt, {advice}.",) if doubtful else ()


def _unicode_name(member: zipfile.ZipInfo) -> str | None:
    if member.flag_bits & _UTF8_FLAG:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()  # macOS writes UTF-8 without saying so.
    except UnicodeError:
        return None
