"""A recipe is plain data: it names its parts, and the stages look them up."""

from dataclasses import dataclass, field
from typing import Literal

from forecasting.errors import InputError
from forecasting.models.sizes import Sizes
from forecasting.recipes.names import MEMBERS, NETWORKS, is_own
from forecasting.recipes.split import Split

DECILES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)

DecompositionName = Literal["stl", "vmd", "stl-vmd", "emd", "eemd", "ceemd", "ceemdan", "ceemdan-vmd"]


@dataclass(frozen=True)
class Recipe:
    """`members` are blended by their errors on unseen origins. Each is a model, a network or a user's "module:Class".

    The `selector` keeps an input that scores above `threshold` or, without one, clearly above time-shifted copies
    of itself. `levels` are quantile levels to add to the nine deciles.
    """

    name: str
    members: tuple[str, ...]
    description: str = ""
    selector: Literal["mic", "spearman", "kernel-pca", "all", "none"] = "mic"
    threshold: float | None = None
    decomposition: DecompositionName | None = None
    levels: tuple[float, ...] = ()
    seed: int = 0
    split: Split = field(default_factory=Split)
    error_compensation: bool = False  # a second model learns each member's errors
    # The rest is for networks.
    sizes: Sizes = field(default_factory=Sizes)
    oversampling: bool = False  # of rare day types
    retune: bool = False  # when validation falls short
    apparent_temperature: bool = False  # read in place of the inputs temperature, humidity and wind_speed
    joint: tuple[str, ...] = ()  # sites that are learned together

    def __post_init__(self) -> None:
        if not self.members:
            raise InputError(f"The recipe {self.name!r} has no members. Name at least one model.")
        if wrong := [level for level in self.levels if not 0 < level < 1 or round(level, 2) != level]:
            raise InputError(f"The quantile level {wrong[0]} is not a whole percent between 0.01 and 0.99.")
        if self.members != ("naive",):
            self._check_members()
        if self.split.tuner != "none" and "vmd" not in (self.decomposition or "vmd"):
            raise InputError(f"The recipe {self.name!r} tunes VMD, which {self.decomposition} lacks. Remove the tuner.")

    def _check_members(self) -> None:
        for name in self.members:
            if name not in MEMBERS and name not in NETWORKS and not is_own(name):
                raise InputError(
                    f"The recipe {self.name!r} names the unknown model {name!r}. "
                    f'Choose from {", ".join([*MEMBERS, *NETWORKS])}, or give your own as "module:Class".'
                )
        if len(set(self.members)) < len(self.members):
            raise InputError(f"The recipe {self.name!r} names a member twice. Name each once.")
        for part in ("oversampling", "retune", "apparent_temperature", "joint"):
            if getattr(self, part) and all(name in MEMBERS for name in self.members):
                raise InputError(
                    f"The recipe {self.name!r} sets {part}, which needs a network such as gru among its members."
                )

    @property
    def all_levels(self) -> tuple[float, ...]:
        return tuple(sorted({*DECILES, *self.levels}))


def level_column(level: float) -> str:
    return f"q{round(100 * level):02d}"
