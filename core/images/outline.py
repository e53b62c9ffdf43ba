"""A picture of what a crop and tiles would take from a file."""

from PIL import ImageDraw

from .cutting import cropped, cuts
from .decode import decode
from .grey import own_scale
from .picture import Picture
from .recipe import Recipe
from .thumbnails import as_jpeg, screen_image

_LINE, _VEIL = (240, 228, 66, 255), (213, 94, 0, 130)


def outline(data: bytes, recipe: Recipe, side: int) -> bytes:
    """A JPEG of the file's first page, with each image framed and all that is dropped tinted."""
    page = next(decode(data))
    pixels = cropped(page, recipe)
    places = cuts("", page, pixels, recipe.tile)
    image = screen_image(Picture(page.pixels, *own_scale(pixels, page.depth)), side).convert("RGB")
    zoom = image.width / page.pixels.shape[1]
    boxes = [
        (round(x * zoom), round(y * zoom), round((x + cut.columns) * zoom), round((y + cut.rows) * zoom))
        for cut in places
        for x, y in [(recipe.left + cut.left, recipe.top + cut.top)]
    ]
    used = (*boxes[0][:2], *boxes[-1][2:])
    clear, pen = image.crop(used), ImageDraw.Draw(image, "RGBA")
    pen.rectangle((0, 0, *image.size), fill=_VEIL)
    image.paste(clear, used)
    for box in boxes if recipe.tile or any(recipe.crop) else ():
        pen.rectangle(box, outline=_LINE)
    return as_jpeg(image)
