"""Which of the images that were found an import takes."""

from dataclasses import replace
from fnmatch import fnmatchcase

from ..errors import InputError
from .decode import FORMATS
from .find import Found, FoundFile, Skipped
from .masks import find_masks
from .options import ImportOptions
from .spelling import some, tidy


def select_files(found: Found, options: ImportOptions, *, quick: bool) -> tuple[Found, list[FoundFile], list[str]]:
    """What was found with masks and excluded files ignored, the files to import, and notes.

    Files that `--include` leaves out stay among `images` as well, since they still show the layout and have rows.
    """
    if not found.images:
        others = f" There are only {some(entry.file for entry in found.ignored)}." if found.ignored else ""
        raise InputError(f"No {FORMATS} images were found.{others}")
    included = _included(found.images, options.include)
    masks = {} if options.keep_masks else find_masks(included, quick=quick)
    names = {image.file for image in included}
    ignored = [
        *found.ignored,
        *(Skipped(mask, f"a mask of {image}") for mask, image in masks.items()),
        *(Skipped(image.file, "not matched by --include") for image in found.images if image.file not in names),
    ]
    notes = [f"Masks are left out ({len(masks)}): {some(masks)}. --keep-masks imports them."] if masks else []
    images = [image for image in found.images if image.file not in masks]
    found = replace(found, images=images, ignored=sorted(ignored, key=lambda entry: entry.file))
    return found, [image for image in included if image.file not in masks], notes


def _included(images: list[FoundFile], include: str | None) -> list[FoundFile]:
    if not include:
        return images
    glob = tidy(include).replace("\\", "/").removeprefix("./").casefold()
    globs = {glob, glob.replace("**/", "")}
    if included := [image for image in images if any(fnmatchcase(image.file.casefold(), form) for form in globs)]:
        return included
    raise InputError(f"--include {include} matches none of the paths, such as {some((i.file for i in images), 3)}.")
