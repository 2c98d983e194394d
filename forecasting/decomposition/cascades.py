"""Two decompositions in a row: the second splits the hardest component of the first."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from forecasting.decomposition.interface import Batch, Components, decompose_in_chunks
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

    def extract(self, windows: Batch) -> Components:
        first, second = self.stages
        regular = first.extract(windows)
        return np.concatenate([regular, second.extract(windows - regular[:, 0] - regular[:, 1])], axis=1)


def stl_vmd(
    windows: ArrayLike,
    period: int = StlVmd.period,
    modes: int = StlVmd.modes,
    alpha: float = StlVmd.alpha,
    seasonal: int = StlVmd.seasonal,
) -> Components:
    """Windows x time -> windows x (modes + 3) x time; see `StlVmd`."""
    return StlVmd(period, modes, alpha, seasonal)(windows)
