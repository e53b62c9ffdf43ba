"""Names that differ only in case or spaces, and lists of names in messages."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

_INVISIBLE = dict.fromkeys([*range(9), *range(14, 28), 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF])


def tidy(text: str) -> str:
    """The text on one line, with single spaces and without invisible characters."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def spellings(names: Iterable[str], established: Iterable[str] = ()) -> dict[str, str]:
    """For each name, the spelling that stands for all its cases: the established one, else the commonest."""
    counts, kept = Counter(names), set(established)
    chosen = {name.casefold(): name for name in sorted(kept)}
    for name, _ in counts.most_common():
        chosen.setdefault(name.casefold(), name)
    return {name: name if name in kept else chosen[name.casefold()] for name in counts}


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many follow."""
    every = list(names)
    return ", ".join(every[:most]) + (f" and {len(every) - most} more" if len(every) > most else "")
