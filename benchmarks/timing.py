"""Timing texsom beside a peer, and printing the ratio beside its target."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter


@dataclass(frozen=True)
class Row:
    work: str
    against: str
    ours: float
    theirs: float
    target: float | None = None
    """The least wanted ratio of their time to ours."""

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        goal = "" if self.target is None else f"{self.target:g}x, {'met' if ratio >= self.target else 'MISSED'}"
        return f"| {self.work} | {self.against} | {_span(self.ours)} | {_span(self.theirs)} | {ratio:.2f}x | {goal} |"


HEADER = "| Work | Against | texsom | Peer | Ratio | Target |\n|---|---|---|---|---|---|"


def _span(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def best_time(work: Callable[[], object], budget: float = 1.0) -> float:
    """The shortest time of at least two calls, repeated until `budget` seconds have passed."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < budget:
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)
