"""A recipe is plain data: it names its parts, and the stages look them up."""

from dataclasses import dataclass, field
from typing import Literal

from forecasting.errors import InputError
from forecasting.models.setting import check_settings, setting
from forecasting.models.sizes import Sizes
from forecasting.recipes.names import MEMBERS, NETWORKS, is_own
from forecasting.recipes.split import Split

DECILES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)

DecompositionName = Literal["stl", "vmd", "stl-vmd", "emd", "eemd", "ceemd", "ceemdan", "ceemdan-vmd"]


@dataclass(frozen=True)
class Recipe:
    """A named composition of a selector, a decomposition and models. Start from a built-in one with `like`."""

    name: str = field(metadata={"description": "What `[training]`, the tables and MLflow call it."})
    members: tuple[str, ...] = field(
        metadata={"description": 'Models, networks or your own "module:Class", blended by their unseen errors.'}
    )
    description: str = setting("", "One line that says what it is.")
    selector: Literal["mic", "spearman", "kernel-pca", "all", "none"] = setting("mic", "Scores the inputs.")
    threshold: float | None = setting(
        None, "Keep an input that scores above this. Default: clearly above time-shifted copies of itself."
    )
    decomposition: DecompositionName | None = field(
        default=None, metadata={"description": 'Applied to the trailing window of each origin; "none" for none.'}
    )
    levels: tuple[float, ...] = setting((), "Quantile levels to add to the nine deciles.")
    seed: int = setting(0, "The same seed and data give the same model.", (0, 2**31 - 1))
    split: Split = field(default_factory=Split, metadata={"description": "What is decomposed, and how."})
    sizes: Sizes = field(default_factory=Sizes, metadata={"description": "Of the networks."})
    error_compensation: bool = setting(False, "A second model learns each member's errors on unseen origins.")
    oversampling: bool = setting(False, "A network also trains on synthetic days of the rare types.")
    retune: bool = setting(False, "A network trains again with other sizes if it does not beat its baseline.")
    apparent_temperature: bool = setting(
        False, "A network reads temperature, humidity and wind_speed as one series, if all are kept."
    )
    joint: tuple[str, ...] = setting((), "Sites that a network reads and learns together.")

    def __post_init__(self) -> None:
        check_settings(self, self.name)
        if not self.members:
            raise InputError(f"The recipe {self.name!r} has no members. Name at least one model.")
        if wrong := [level for level in self.levels if not 0 < level < 1 or round(level, 2) != level]:
            raise InputError(f"The quantile level {wrong[0]} is not a whole percent between 0.01 and 0.99.")
        if self.members != ("naive",):
            self._check_members()
        if self.split.tuner != "none" and "vmd" not in (self.decomposition or "vmd"):
            raise InputError(
                f'The recipe {self.name!r} tunes VMD, which {self.decomposition} lacks. Set split.tuner = "none".'
            )

    def _check_members(self) -> None:
        for name in self.members:
            if name not in MEMBERS and name not in NETWORKS and not is_own(name):
                raise InputError(
                    f"The recipe {self.name!r} names the unknown model {name!r}. "
                    f'Choose from {", ".join([*MEMBERS, *NETWORKS])}, or give your own as "module:Class".'
                )
        if len(set(self.members)) < len(self.members):
            raise InputError(f"The recipe {self.name!r} names a member twice. Name each once.")
        parts = {part: getattr(self, part) for part in ("oversampling", "retune", "apparent_temperature", "joint")}
        parts |= {
            "split.denoise": self.split.denoise,
            "split.summed": self.split.summed and "arima" not in self.members,
        }
        for part, is_set in parts.items():
            if is_set and all(name in MEMBERS for name in self.members):
                raise InputError(
                    f"The recipe {self.name!r} sets {part}, which needs a network such as gru among its members."
                )

    @property
    def all_levels(self) -> tuple[float, ...]:
        return tuple(sorted({*DECILES, *self.levels}))


def level_column(level: float) -> str:
    return f"q{round(100 * level):02d}"


DECILE_COLUMNS = [level_column(level) for level in DECILES]
