"""Two decompositions in a row: the second splits the hardest component of the first."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from forecasting.decomposition.empirical import Ceemdan
from forecasting.decomposition.grouping import group_by_entropy
from forecasting.decomposition.interface import Batch, Components, decompose_in_chunks, require_count
from forecasting.decomposition.seasonal import Stl
from forecasting.decomposition.variational import Vmd


@dataclass(frozen=True)
class StlVmd:
    """STL's trend and season, the VMD modes of its remainder, then what is left."""

    period: int = Stl.period
    modes: int = Vmd.modes
    alpha: float = Vmd.alpha
    seasonal: int = Stl.seasonal

    def __post_init__(self) -> None:
        _ = self.stages  # each checks its own parameters

    @property
    def stages(self) -> tuple[Stl, Vmd]:
        return Stl(self.period, self.seasonal), Vmd(self.modes, self.alpha)

    @property
    def components(self) -> int:
        return self.modes + 3

    def __call__(self, windows: ArrayLike) -> Components:
        return decompose_in_chunks(windows, self.components, self.extract)

    def extract(self, windows: Batch, out: Components) -> None:
        first, second = self.stages
        first.extract(windows, out[:, :2])
        second.extract(windows - out[:, 0] - out[:, 1], out[:, 2:])


@dataclass(frozen=True)
class CeemdanVmd:
    """VMD modes of the fastest group of CEEMDAN's modes, the other groups from fast to slow, then what is left."""

    groups: int = 3
    modes: int = 3  # of the VMD
    alpha: float = Vmd.alpha
    trials: int = Ceemdan.trials
    noise: float = Ceemdan.noise
    seed: int = 0

    def __post_init__(self) -> None:
        require_count("groups", self.groups, 2)
        _ = self.stages

    @property
    def stages(self) -> tuple[Ceemdan, Vmd]:
        return Ceemdan(trials=self.trials, noise=self.noise, seed=self.seed), Vmd(self.modes, self.alpha)

    @property
    def components(self) -> int:
        return self.modes + self.groups

    def __call__(self, windows: ArrayLike) -> Components:
        return decompose_in_chunks(windows, self.components, self.extract)

    def extract(self, windows: Batch, out: Components) -> None:
        first, second = self.stages
        parts = np.empty((len(windows), first.components, windows.shape[1]))
        first.extract(windows, parts[:, :-1])
        parts[:, -1] = windows - parts[:, :-1].sum(axis=1)
        grouped = np.stack([group_by_entropy(window_parts, self.groups) for window_parts in parts])
        second.extract(grouped[:, 0], out[:, : self.modes])
        out[:, self.modes :] = grouped[:, 1:]
