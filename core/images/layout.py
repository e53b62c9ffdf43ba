"""Labels that the paths of the files give: by class folder, by file name or by a pattern."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ..errors import InputError
from .paths import stem_of
from .spelling import some, tidy

_Tree = dict[str, "_Tree"]
_Parts = tuple[str, ...]
_SPLIT = re.compile(
    r"(?:(?P<prefix>.*)[_\- ])?(?P<part>train|test|val|eval|dev)(ing|id|idation)?([_\- ]?(set|data|images?|imgs|\d))?",
    re.IGNORECASE,
)
_CONTAINER = re.compile(r"(jpeg)?images?|imgs?|bilder|im[aá]genes|data|dataset", re.IGNORECASE)
_CONTAINER_OR_CLASS = re.compile(r"pictures|photos|micrographs", re.IGNORECASE)
_NO_CLASS = re.compile(r"unlabell?ed|unsorted", re.IGNORECASE)
_SPECIMEN = re.compile(
    r"(sample|specimen|probe|échantillon|muestra|batch|day|run|set|session|slide)([_\- ]?\d+|[_\- ]\w)", re.IGNORECASE
)
_NUMBERED = re.compile(r"(.*?[^\W\d_].*?)[\s_.\-]*\(?\d+\)?")
_LETTER = re.compile(r"[_\-][a-z]")
_COUNTED = re.compile(r"(.+?)((?:[_\-][a-z]\d+)+)")
_CAMERA = re.compile(
    r"_?(img|image|dsc[nf]?|pxl|p|pic|photo|foto|bild|scan|frame|tile|micrograph|sample)([\W\d_]*)", re.IGNORECASE
)


def pattern_values(files: Sequence[str], pattern: str, option: str) -> dict[str, str]:
    """The pattern's first group for each path in which it is found."""
    search = re.compile(pattern).search
    values = {file: value for file in files if (match := search(file)) and (value := tidy(match[1] or ""))}
    if files and not values:
        raise InputError(f"{option} {pattern} is found in none of the paths, such as {some(files, 3)}.")
    return values


def class_folders(files: Sequence[str], wrapper: str | None = None) -> dict[str, tuple[str, ...]]:
    """For each file that has any, the folders left without wrappers, `train`, `test` and `images`."""
    paths = {folder: tuple(map(tidy, folder.split("/"))) for folder in {file.rpartition("/")[0] for file in files}}
    wrapped = {parts[0] for parts in paths.values()} <= {wrapper, ""}
    tree: _Tree = {}
    for folder, parts in paths.items():
        paths[folder] = tuple(part for part in parts[wrapped:] if part and not _CONTAINER.fullmatch(part))
        branch = tree
        for part in paths[folder]:
            branch = branch.setdefault(part, {})
    kept = dict(_class_parts(tree))
    paths = {folder: kept.get(parts, ()) for folder, parts in paths.items()}
    while len({parts[0] for parts in paths.values() if parts}) == 1 and any(parts[1:] for parts in paths.values()):
        paths = {folder: parts[1:] for folder, parts in paths.items()}
    return {file: parts for file in files if (parts := paths[file.rpartition("/")[0]])}


def _class_parts(tree: _Tree, above: str = "") -> Iterator[tuple[_Parts, _Parts]]:
    """Each path in the tree, and what is left of it. A name is judged with its neighbours: `train` may be a class."""
    renamed = {} if _SPLIT.fullmatch(above) else _split_folders(tree)
    leaves = sum(not branch for branch in tree.values())
    for name, branch in tree.items():
        class_beside = not branch and leaves > 1
        if (_CONTAINER_OR_CLASS.fullmatch(name) and not class_beside) or (len(tree) == 1 and _repeats(name, above)):
            renamed[name] = ()
        own = renamed.get(name, (name,))
        yield (name,), own
        for path, left in _class_parts(branch, "" if own else name):
            yield (name, *path), (*own, *left)


def _split_folders(tree: _Tree) -> dict[str, _Parts]:
    """Of folders that lie side by side, those that are parts of a split, with any class that their names hold."""
    splits = {name: match for name in tree if (match := _SPLIT.fullmatch(name))}
    training = [name for name, match in splits.items() if match["part"].lower() == "train"]
    others = [name for name in tree if name not in splits and not _NO_CLASS.fullmatch(name)]
    prefixes = [(match["prefix"] or "").casefold() for match in splits.values()]
    if not training:
        return {}
    if not others and all(prefixes) and 1 < len(set(prefixes)) < len(prefixes):  # good_train, good_test, bad_train
        return {name: (match["prefix"],) for name, match in splits.items()}
    if any(not _SPECIMEN.fullmatch(inner) for name in training for inner in tree[name]):
        is_split = len(splits) > 1 or not any(tree[name] for name in others)
    else:
        is_split = not others and len(set(prefixes)) == 1
    return dict.fromkeys(splits, ()) if is_split else {}


def _repeats(name: str, above: str) -> bool:
    """Whether a folder only says its split again: `test/test_images`."""
    inner, outer = _SPLIT.fullmatch(name.lower()), _SPLIT.fullmatch(above.lower())
    return bool(inner and outer and inner["part"] == outer["part"] and inner["prefix"] in (None, outer["prefix"]))


def folder_labels(folders: dict[str, tuple[str, ...]]) -> dict[str, str]:
    """The class folder of each file. Of two levels it is the outer, unless that names batches or is in doubt."""
    parents = defaultdict(set)
    for parts in folders.values():
        if parts[1:]:
            parents[parts[1]].add(parts[0])
    outer, level = sorted({parts[0] for parts in folders.values()}), 0
    shared = sorted(name for name, above in parents.items() if len(above) > 1 and not _SPECIMEN.fullmatch(name))
    if shared and all(map(_SPECIMEN.fullmatch, outer)):
        level = 1
    elif shared:
        raise InputError(
            f"The classes could be the folders {some(outer)} or those inside them, {some(shared)}. Choose with "
            "--label-pattern '([^/]+)/[^/]+/[^/]+$' for the outer or '([^/]+)/[^/]+$' for the inner."
        )
    return {
        file: parts[level] for file, parts in folders.items() if parts[level:] and not _NO_CLASS.fullmatch(parts[level])
    }


def name_labels(files: Sequence[str]) -> dict[str, str]:
    """`pitted_surface` for `pitted_surface_12.jpg`. A camera's `IMG_0012.jpg` gives nothing."""
    stems = {file: tidy(stem_of(file)) for file in files}
    labels = {
        file: match[1]
        for file, stem in stems.items()
        if (match := _NUMBERED.fullmatch(stem)) and not _CAMERA.fullmatch(match[1])
    }
    # In `canvas1-a-p001-r030`, letters that stand before the numbers of every name belong to those numbers.
    counted = [_COUNTED.fullmatch(stems[file]) for file in labels]
    if len({re.sub(r"\d", "", match[2]) if match else None for match in counted}) == 1 and all(counted):
        return {file: match[1] for file, match in zip(labels, counted, strict=True) if match}
    return labels


def lettered_classes(classes: Iterable[str]) -> list[str]:
    """The classes, if they are several names that each end in a letter of their own: `wool-a`, `wool-b`, `cork-a`."""
    names = list(classes)
    lettered = all(_LETTER.fullmatch(name[-2:]) for name in names)
    return names if lettered and 1 < len({name[:-2] for name in names}) < len(names) else []


def look_like_classes(labels: dict[str, str], files: int) -> bool:
    """Whether labels guessed from names cover most files, with at least two classes of two images on average."""
    classes = len({label.casefold() for label in labels.values()})
    return 2 <= classes <= len(labels) / 2 and len(labels) >= 0.75 * files
