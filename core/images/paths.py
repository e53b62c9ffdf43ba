"""File names from any system, as safe posix paths."""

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
