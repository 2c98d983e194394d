"""A recipe is plain data: it names its parts, and the stages look them up."""

from dataclasses import dataclass
from typing import Literal

from forecasting.errors import InputError

DECILES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


@dataclass(frozen=True)
class Recipe:
    """`members` are blended by their errors on unseen origins.

    The `selector` keeps an input that scores above `threshold` or, without one, clearly above time-shifted copies
    of itself. `levels` are quantile levels to add to the nine deciles.
    """

    name: str
    members: tuple[str, ...]
    description: str = ""
    selector: Literal["mic", "spearman", "kernel-pca", "all", "none"] = "mic"
    threshold: float | None = None
    decomposition: str | None = None
    levels: tuple[float, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.members:
            raise InputError(f"The recipe {self.name!r} has no members. Name at least one model.")
        if wrong := [level for level in self.levels if not 0 < level < 1 or round(level, 2) != level]:
            raise InputError(f"The quantile level {wrong[0]} is not a whole percent between 0.01 and 0.99.")

    @property
    def all_levels(self) -> tuple[float, ...]:
        return tuple(sorted({*DECILES, *self.levels}))


def level_column(level: float) -> str:
    return f"q{round(100 * level):02d}"
