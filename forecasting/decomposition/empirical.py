"""Empirical mode decomposition and its noise-assisted ensembles.

Each gives `modes` intrinsic modes from fast to slow, zeros where a window has fewer, then the residue with the mean.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from forecasting.decomposition.interface import (
    Batch,
    Components,
    Series,
    decompose_in_chunks,
    require_count,
    require_positive,
    standardise,
)

LEAST_RESIDUE_RANGE, LEAST_RESIDUE_TOTAL = 0.01, 0.05  # where PyEMD's CEEMDAN stops
CACHED_NOISE_POINTS = 2**22


@dataclass(frozen=True)
class Emd:
    """Plain EMD (Huang et al., 1998)."""

    modes: int = 8

    def __post_init__(self) -> None:
        require_count("modes", self.modes, 1)

    @property
    def components(self) -> int:
        return self.modes + 1

    def __call__(self, windows: ArrayLike) -> Components:
        return decompose_in_chunks(windows, self.components, self.extract)

    def extract(self, windows: Batch, out: Components) -> None:
        standardised, _, spread = standardise(windows)
        out[:] = 0
        for row, window in enumerate(standardised):
            for index, mode in enumerate(self._modes_of(window)):
                out[row, index] = mode * spread[row]

    def _modes_of(self, window: Series) -> Iterator[Series]:
        return _mean_modes(window[np.newaxis], self.modes)


@dataclass(frozen=True)
class Eemd(Emd):
    """The mean EMD of noisy copies (Wu and Huang, 2009). The residue takes up the noise that does not cancel."""

    trials: int = 50
    noise: float = 0.2  # in standard deviations of the window
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("trials", self.trials, 1)
        require_positive("noise", self.noise)
        require_count("seed", self.seed, 0)

    def noisy_copies(self, window: Series) -> Batch:
        return window + self.noise * _white_noise(self.trials, len(window), self.seed)

    def _modes_of(self, window: Series) -> Iterator[Series]:
        return _mean_modes(self.noisy_copies(window), self.modes)


@dataclass(frozen=True)
class Ceemd(Eemd):
    """EEMD with each trial's noise both added and subtracted, so that it cancels (Yeh et al., 2010)."""

    def noisy_copies(self, window: Series) -> Batch:
        added = super().noisy_copies(window)
        return np.concatenate([added, 2 * window - added])


@dataclass(frozen=True)
class Ceemdan(Eemd):
    """One mode at a time, each stage adding the matching mode of the noise (Colominas et al., 2014), as PyEMD does."""

    noise: float = 0.005

    def _modes_of(self, window: Series) -> Iterator[Series]:
        from forecasting.decomposition.compiled.sifting import fastest_modes

        residue = window
        for stage, noise in enumerate(self._noise_modes(len(window))):
            if _is_spent(residue):
                return
            copies = residue + self.noise * residue.std() * noise
            modes = fastest_modes(copies, keep_single_swing=False)
            mode = modes.mean(axis=0) if stage == 0 else residue - (copies - modes).mean(axis=0)
            residue = residue - mode
            yield mode

    def _noise_modes(self, length: int) -> Iterable[Batch]:
        fits_cache = self.modes * self.trials * length <= CACHED_NOISE_POINTS
        return (_cached_noise_modes if fits_cache else _sift_noise)(self.modes, self.trials, length, self.seed)


def ceemdan(
    windows: ArrayLike,
    modes: int = Ceemdan.modes,
    trials: int = Ceemdan.trials,
    noise: float = Ceemdan.noise,
    seed: int = 0,
) -> Components:
    """Windows x time -> windows x (modes + 1) x time; see `Ceemdan`."""
    return Ceemdan(modes, trials, noise, seed)(windows)


def _mean_modes(copies: Batch, modes: int) -> Iterator[Series]:
    from forecasting.decomposition.compiled.sifting import fastest_modes

    for _ in range(modes):
        fastest = fastest_modes(copies)
        if not fastest.any():
            return
        copies = copies - fastest
        yield fastest.mean(axis=0)


def _is_spent(residue: Series) -> bool:
    from forecasting.decomposition.compiled.sifting import fastest_modes

    faint = np.ptp(residue) < LEAST_RESIDUE_RANGE or np.abs(residue).sum() < LEAST_RESIDUE_TOTAL
    return bool(faint or not fastest_modes(residue[np.newaxis], keep_single_swing=False).any())


def _white_noise(trials: int, length: int, seed: int) -> Batch:
    # The legacy generator's stream is frozen, so a stored model gets the same components after a NumPy upgrade.
    return np.random.RandomState(seed).normal(size=(trials, length))


def _sift_noise(modes: int, trials: int, length: int, seed: int) -> Iterator[Batch]:
    """Stage by stage, each trial's modes and then its residue, in units of its first mode's standard deviation."""
    from forecasting.decomposition.compiled.sifting import fastest_modes

    rest = _white_noise(trials, length, seed)
    for stage in range(modes):
        fastest = fastest_modes(rest)
        fastest = np.where(fastest.any(axis=1, keepdims=True), fastest, rest)
        if stage == 0:
            _, _, unit = standardise(fastest)
        rest = rest - fastest
        yield fastest / np.where(unit > 0, unit, 1.0)


@lru_cache(maxsize=4)
def _cached_noise_modes(modes: int, trials: int, length: int, seed: int) -> tuple[Batch, ...]:
    return tuple(_sift_noise(modes, trials, length, seed))
