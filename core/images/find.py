"""The files in a folder, a ZIP or an upload. Sources are only read."""

import os
import re
import shutil
import stat
import zipfile
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import IO

from ...store.files import DATABASE_NAME
from ..errors import InputError
from ..limits import MAX_FILE_BYTES
from .decode import SIGNATURE_BYTES, check_signature, looks_like_image
from .paths import readable_name, relative_name, suffix_of
from .zips import ZIP_ERRORS, name_notes, open_zip, zipped_files

IMAGE_SUFFIXES = frozenset({
    "png", "apng", "jpg", "jpeg", "jpe", "jfif", "tif", "tiff", "btf", "bmp", "dib", "gif", "webp", "pnm", "pbm", "pgm",
    "ppm", "pfm",
})  # fmt: skip
_SHEET_SUFFIXES = frozenset({"csv", "tsv", "xlsx", "xlsm", "xls", "ods"})
# Camera raw files begin like TIFFs, and would be read as their previews.
_FOREIGN_SUFFIXES = frozenset({
    "arw", "avif", "cr2", "cr3", "czi", "dcm", "dm3", "dm4", "dng", "heic", "heif", "jp2", "jxl", "lif", "nd2", "nef",
    "orf", "psd",
})  # fmt: skip
_SYSTEM_NAMES = frozenset({"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "@eadir", "$recycle.bin"})


@dataclass(frozen=True)
class Skipped:
    """A file that gave no new image, and why."""

    file: str
    reason: str


@dataclass(frozen=True)
class FoundFile:
    """A file, known by its posix path below the folder or in the ZIP. Any thread may read it."""

    file: str
    size: int
    fetch: Callable[[int], bytes] = field(repr=False)
    """Gives that many bytes from the start."""

    def head(self, size: int) -> bytes:
        """The first `size` bytes. An InputError gives the reason, without the name."""
        try:
            return self.fetch(min(size, self.size + 1))
        except OSError as error:
            raise InputError(f"it cannot be read ({error.strerror or error})") from None
        except ZIP_ERRORS as error:
            raise InputError(f"it cannot be unpacked ({error})") from None

    def read(self) -> bytes:
        """The bytes of an image file. An InputError gives the reason, without the name."""
        if (suffix := suffix_of(self.file)) in _FOREIGN_SUFFIXES:
            raise InputError(f"{suffix.upper()} files cannot be read; export it as TIFF or PNG")
        if self.size > MAX_FILE_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_FILE_BYTES // 2**30} GiB for one file")
        if self.size > 2**24:
            check_signature(self.head(SIGNATURE_BYTES))
        return self.head(MAX_FILE_BYTES)


@dataclass(frozen=True)
class Found:
    """Every file, in order of name, in `images` or in `ignored`. `sheets` are ignored files that may hold labels."""

    images: list[FoundFile]
    ignored: list[Skipped]
    sheets: list[FoundFile]
    wrapper: str | None = None
    """A ZIP's own name, which a folder inside it often repeats."""
    notes: tuple[str, ...] = ()


@contextmanager
def find_files(path: str | Path) -> Iterator[Found]:
    """List a folder, a ZIP or one file; they can be read until the block ends. Workspaces inside are left out."""
    path = Path(path).expanduser()
    with ExitStack() as stack:
        try:
            if stat.S_ISDIR(path.stat().st_mode):
                found = _sorted_out(_walk(path))
            elif suffix_of(path.name) == "zip":
                archive = stack.enter_context(open_zip(path, path.name))
                found = replace(
                    _sorted_out(_members(archive)), wrapper=readable_name(path.stem), notes=name_notes(archive)
                )
            else:
                found = _sorted_out([_on_disk(readable_name(path.name), str(path))])
        except FileNotFoundError:
            raise InputError(f"There is no folder or file {path}.") from None
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        yield found


def _is_system(file: str) -> bool:
    return any(part.startswith((".", "~$")) or part.lower() in _SYSTEM_NAMES for part in file.split("/"))


def _sorted_out(entries: Iterable[FoundFile | Skipped]) -> Found:
    found, seen = Found([], [], []), Counter[str]()
    for entry in sorted(entries, key=lambda entry: entry.file):
        suffix = suffix_of(entry.file)
        seen[entry.file] += 1
        if seen[entry.file] > 1:
            entry = replace(entry, file=_numbered(entry.file, seen[entry.file]))
        if isinstance(entry, Skipped):
            found.ignored.append(entry)
        elif _is_system(entry.file):
            found.ignored.append(Skipped(entry.file, "a hidden or system file"))
        elif suffix in IMAGE_SUFFIXES or suffix in _FOREIGN_SUFFIXES or _starts_like_image(entry):
            found.images.append(entry)
        else:
            reason = "a ZIP file; import it by itself" if suffix == "zip" else "not an image"
            found.ignored.append(Skipped(entry.file, reason))
            if suffix in _SHEET_SUFFIXES:
                found.sheets.append(entry)
    return found


def _numbered(file: str, number: int) -> str:
    return re.sub(r"(\.[^./]*)?$", rf" ({number})\g<0>", file, count=1)


def _starts_like_image(entry: FoundFile) -> bool:
    try:
        return looks_like_image(entry.head(SIGNATURE_BYTES))
    except InputError:
        return False


def _walk(root: Path) -> Iterator[FoundFile | Skipped]:
    """Links wait until the real folders are done, so that a folder is known by its own name."""
    folders, above, visited = deque([("", root)]), set(root.resolve().parents), set[Path]()
    while folders:
        prefix, folder = folders.popleft()
        real = folder.resolve()
        if real in visited or real in above:
            yield Skipped(prefix, "a link to a folder that is already searched")
            continue
        visited.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            if not prefix:
                raise
            yield Skipped(prefix, f"a folder that cannot be read ({error.strerror})")
            continue
        if prefix and any(entry.name == DATABASE_NAME for entry in entries):
            yield Skipped(prefix, "a texsom workspace")
            continue
        for entry in entries:
            file = prefix + readable_name(entry.name)
            try:
                if not entry.is_dir():
                    yield _on_disk(file, entry.path)
                elif not entry.is_symlink():
                    folders.appendleft((f"{file}/", Path(entry.path)))
                elif _is_system(file):
                    yield Skipped(file, "a hidden link")
                else:
                    folders.append((f"{file}/", Path(entry.path)))
            except OSError as error:
                yield Skipped(file, f"a link or file that cannot be opened ({error.strerror})")


def _on_disk(file: str, path: str) -> FoundFile | Skipped:
    status = Path(path).stat()
    if not stat.S_ISREG(status.st_mode):
        return Skipped(file, "not an ordinary file")
    return FoundFile(file, status.st_size, partial(_fetch_file, path))


def _fetch_file(path: str, size: int) -> bytes:
    with Path(path).open("rb") as stream:
        return stream.read(size)


def _members(archive: zipfile.ZipFile) -> Iterator[FoundFile | Skipped]:
    lock = Lock()  # ZipFile counts its open members without one.

    def fetch(member: zipfile.ZipInfo, size: int) -> bytes:
        with lock, archive.open(member) as stream:
            return stream.read(size)

    for file, member in zipped_files(archive):
        if stat.S_ISLNK(member.external_attr >> 16):
            yield Skipped(file, "a link inside a ZIP file")
        else:
            yield FoundFile(file, member.file_size, partial(fetch, member))


def save_uploads(files: Iterable[tuple[str, bytes]], folder: Path) -> Path:
    """Write uploaded files below `folder`, whatever their names say, unpacking ZIPs. Returns the path to import."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files:
        file = relative_name(name)
        try:
            if suffix_of(file) != "zip" or "/" in file:
                _save(BytesIO(data), folder, file)
                continue
            with open_zip(BytesIO(data), file) as archive:
                stem, members = relative_name(file[: -len(".zip")]), list(zipped_files(archive))
                wrapped = all(inner.startswith(f"{stem}/") or _is_system(inner) for inner, _ in members)
                for inner, member in members:
                    with archive.open(member) as stream:
                        _save(stream, folder, inner if wrapped else f"{stem}/{inner}")
        except ZIP_ERRORS as error:
            raise InputError(f"{file} cannot be unpacked ({error}).") from None
        except OSError as error:
            raise InputError(f"{file} cannot be saved for the import: {error.strerror}.") from None
    # An uploaded folder then imports just as it does from its own path.
    top = [path for path in folder.iterdir() if not _is_system(path.name)]
    return top[0] if len(top) == 1 and top[0].is_dir() else folder


def _save(stream: IO[bytes], folder: Path, file: str) -> None:
    # Windows forbids these characters, and takes these names for devices.
    file = re.sub(r'[<>:"|?*\x00-\x1f]', "_", file)
    if os.name == "nt":
        file = re.sub(r"(?i)(^|/)(?=(con|prn|aux|nul|com\d|lpt\d)([./]|$))", r"\1_", file)
    target, number = folder / file, 1
    while target.exists():
        number += 1
        target = folder / _numbered(file, number)
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("xb") as saved:
        shutil.copyfileobj(stream, saved)
