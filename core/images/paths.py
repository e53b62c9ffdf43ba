"""File names from any system, as safe posix paths, and their parts."""

import os
import re
import unicodedata


def readable_name(name: str) -> str:
    """The same text on every system: macOS splits accents from their letters, and Linux allows any bytes."""
    return name if name.isascii() else unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def relative_name(name: str) -> str:
    """A posix path with no drive, root or step upwards."""
    parts = re.split(r"[/\\]", re.sub(r"^[A-Za-z]:", "", readable_name(name)))
    return "/".join(part for part in parts if part.strip(". ")) or "unnamed"


def stem_of(file: str) -> str:
    """The file's name without folder and extension."""
    name = file.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def suffix_of(file: str) -> str:
    """The extension in lower case, without its dot."""
    _, dot, suffix = file.rpartition("/")[2].rpartition(".")
    return suffix.lower() if dot else ""
