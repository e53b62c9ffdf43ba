"""Sets of numbered things that are joined pair by pair. SciPy's take a tenth of a second to import."""


class Links:
    def __init__(self, count: int) -> None:
        self._parent = list(range(count))

    def join(self, one: int, other: int) -> None:
        low, high = sorted((self._root(one), self._root(other)))
        self._parent[high] = low

    def lowest(self) -> list[int]:
        """For each thing, the lowest in its set."""
        return [self._root(thing) for thing in range(len(self._parent))]

    def _root(self, thing: int) -> int:
        parent = self._parent
        while parent[thing] != thing:
            parent[thing] = parent[parent[thing]]
            thing = parent[thing]
        return thing
