"""Which image a cell of a label sheet names."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .find import IMAGE_SUFFIXES
from .paths import suffix_of
from .spelling import tidy


class Match(NamedTuple):
    """The files that fit a name best. More than one means that the name is ambiguous."""

    files: list[str]
    agrees: bool
    """False if the cell and the path name different folders."""
    exact: bool
    """False if the cell has another extension, or other leading zeros."""
    shared: int
    """The number of folders in common."""


def _parts(path: str) -> list[str]:
    return [part.strip() for part in re.split(r"[/\\]", path) if part.strip(". ")]


def _forms(name: str) -> tuple[str, ...]:
    """A file's name, ever less exact: as it is, in any case, without extension, and as Excel shows a number."""
    folded = name.casefold()
    stem = folded.rpartition(".")[0] if suffix_of(folded) in IMAGE_SUFFIXES else folded
    return name, folded, stem, (stem.lstrip("0") or "0") if stem.isdigit() else stem


class FileIndex:
    """Finds files by any ending of their paths."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files = tuple(files)
        self._depth: dict[str, int] = {}
        self._endings: dict[tuple[int, str, str], list[str]] = defaultdict(list)
        for file in self.files:
            *folders, name = _parts(tidy(file)) or [file]
            self._depth[file] = len(folders)
            forms = _forms(name)
            for start in range(len(folders) + 1):
                above = "/".join(folders[start:]).casefold()
                for level, form in enumerate(forms):
                    self._endings[level, above, form].append(file)

    def match(self, cell: str) -> Match | None:
        """The files that share the longest ending with the cell."""
        *folders, name = _parts(cell) or [""]
        forms = _forms(name)
        for start in range(len(folders) + 1):
            above, shared = "/".join(folders[start:]).casefold(), len(folders) - start
            for level, form in enumerate(forms):
                if files := self._endings.get((level, above, form)):
                    whole = [file for file in files[:50] if self._depth[file] == shared]
                    # A bare name could mean any file so called; with a folder, a path that it spells in full wins.
                    chosen = whole if whole and folders else files
                    exact = level < 2 or (level == 2 and form == forms[1])
                    return Match(chosen, start == 0 or bool(whole), exact, shared)
        return None
