"""The report's images, as large as the room for them allows."""

import base64
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from joblib import Parallel, cpu_count, delayed
from PIL import Image

from ...core.datasets import read_thumbnail
from ...core.errors import TexsomError
from ...core.images.cutting import stored_pictures
from ...core.images.recipe import Recipe
from ...core.images.thumbnails import screen_image
from ...core.workspace import Session
from ...store.records import ImageRecord

SIDES = (1024, 800, 640, 512, 400, 320, 256, 200, 160, 128, 96)
QUALITIES = (90, 82, 74, 66, 58, 50, 42)
"""Of JPEG. A side is chosen to fit at the last but one, which leaves a step in case the sample misled."""
STORED_SIDE = 160
SAMPLE = 24
FEATURED_WEIGHT = 4
_THREADS = 4


@dataclass(frozen=True)
class Thumbnails:
    encoded: list[str]
    """For each image, a JPEG in base64; empty where it was left out."""
    side: int
    """No image was shrunk below this many pixels on its longer side. 0 if none was shrunk."""

    @property
    def missing(self) -> int:
        return self.encoded.count("")


def fit_thumbnails(
    ws: Session,
    images: Sequence[ImageRecord],
    recipe: Recipe,
    featured: Sequence[int],
    others: Sequence[int],
    room: int,
) -> Thumbnails:
    """At most `room` characters in all. Where the smallest size is too large, each list loses its last images."""
    weight = FEATURED_WEIGHT * len(featured)
    share = max(0.25, weight / (weight + len(others)))
    encoded: dict[ImageRecord, str] = {}
    shrunk = []
    for places, part in ((featured, share), (others, 1)):
        group = [images[place] for place in places]
        fitted, side = _fit(ws, group, recipe, part * (room - sum(map(len, encoded.values()))))
        encoded |= fitted
        shrunk += [side for image in fitted if max(image.rows, image.columns) > side]
    return Thumbnails([encoded.get(image, "") for image in images], min(shrunk, default=0))


def _fit(ws: Session, images: Sequence[ImageRecord], recipe: Recipe, room: float) -> tuple[dict[ImageRecord, str], int]:
    sample = _read(ws, images[:: max(1, len(images) // SAMPLE)], recipe, SIDES[0]).values()
    if not sample:
        return {}, 0

    def mean_size(side: int, quality: int) -> float:
        return sum(len(_encode(_shrunk(picture, side), quality)) for picture in sample) / len(sample)

    each = room / len(images)
    side = next((side for side in SIDES if mean_size(side, QUALITIES[-2]) <= each), SIDES[-1])
    qualities = [quality for quality in QUALITIES[:-1] if mean_size(side, quality) <= each] + [QUALITIES[-1]]
    # Images that cannot fit are not read at all; the fifth more allows for the sample's error.
    pictures = _read(ws, images[: int(1.2 * room / mean_size(side, QUALITIES[-1]))], recipe, side)
    for quality in qualities:
        encoded = {image: _encode(pictures[image], quality) for image in images if image in pictures}
        if (excess := sum(map(len, encoded.values())) - room) <= 0:
            break
    while excess > 0:
        excess -= len(encoded.popitem()[1])
    return encoded, side


def _read(ws: Session, images: Sequence[ImageRecord], recipe: Recipe, side: int) -> Mapping[ImageRecord, Image.Image]:
    """Each original is decoded once, however many tiles it gave. Small sizes come from the stored thumbnails."""

    def stored(some: Sequence[ImageRecord]) -> dict[ImageRecord, Image.Image]:
        found = ((image, read_thumbnail(ws, image)) for image in some)
        return {image: _shrunk(Image.open(io.BytesIO(jpeg)), side) for image, jpeg in found if jpeg}

    def original(some: Sequence[ImageRecord]) -> dict[ImageRecord, Image.Image]:
        try:
            pictures = stored_pictures(ws.files.read_original(some[0].original, some[0].file), some, recipe)
            return {image: screen_image(picture, side) for image, picture in zip(some, pictures, strict=True)}
        except TexsomError:
            return stored(some)

    if side <= STORED_SIDE:
        return stored(images)
    by_original = defaultdict(list)
    for image in sorted(images, key=lambda image: image.page):
        by_original[image.original].append(image)
    groups = list(by_original.values())
    threads = min(_THREADS, cpu_count())

    def share(start: int) -> dict[ImageRecord, Image.Image]:
        return {image: picture for some in groups[start::threads] for image, picture in original(some).items()}

    parts = Parallel(threads, backend="threading")(map(delayed(share), range(threads)))
    return {image: picture for part in parts for image, picture in part.items()}


def _shrunk(picture: Image.Image, side: int) -> Image.Image:
    small = picture.copy()
    small.thumbnail((side, side), Image.Resampling.HAMMING)
    return small


def _encode(picture: Image.Image, quality: int) -> str:
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=quality, optimize=True)
    return base64.b64encode(jpeg.getvalue()).decode()
