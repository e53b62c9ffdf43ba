"""How files become the pictures of one dataset."""

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt


class Recipe(BaseModel):
    """Margins to crop and the side of a tile, in pixels, and black and white for each depth above 8 bits."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    top: NonNegativeInt = 0
    bottom: NonNegativeInt = 0
    left: NonNegativeInt = 0
    right: NonNegativeInt = 0
    tile: PositiveInt | None = None
    scales: tuple[tuple[str, float, float], ...] = ()

    @property
    def crop(self) -> tuple[int, int, int, int]:
        """The top, bottom, left and right margins."""
        return self.top, self.bottom, self.left, self.right

    def knows(self, depth: str) -> bool:
        """Whether there is a scale for that depth."""
        return depth in self._scales()

    def scale(self, depth: str) -> tuple[float, float]:
        """The values that mean black and white at a depth that the recipe knows."""
        return self._scales()[depth]

    def with_scale(self, depth: str, scale: tuple[float, float]) -> "Recipe":
        """The recipe with that depth's scale added or replaced."""
        others = [entry for entry in self.scales if entry[0] != depth]
        return self.model_copy(update={"scales": tuple(sorted([*others, (depth, *scale)]))})

    def _scales(self) -> dict[str, tuple[float, float]]:
        return {"uint8": (0.0, 255.0)} | {depth: (black, white) for depth, black, white in self.scales}
