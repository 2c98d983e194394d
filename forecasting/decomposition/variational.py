"""Variational mode decomposition (Dragomiretskiy and Zosso, 2014), with vmdpy's conventions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forecasting.decomposition.interface import (
    Batch,
    Components,
    decompose_in_chunks,
    require_count,
    require_positive,
    standardise,
)


@dataclass(frozen=True)
class Vmd:
    """Modes in the order of their starting frequencies, the first carrying the window's mean, then what is left."""

    modes: int = 6
    alpha: float = 962.0  # the larger, the narrower each mode's band

    def __post_init__(self) -> None:
        require_count("modes", self.modes, 1)
        require_positive("alpha", self.alpha)

    @property
    def components(self) -> int:
        return self.modes + 1

    def __call__(self, windows: ArrayLike) -> Components:
        return decompose_in_chunks(windows, self.components, self.extract)

    def extract(self, windows: Batch) -> Components:
        from scipy.fft import dct, idct

        from forecasting.decomposition.compiled.wiener import filter_modes

        standardised, level, spread = standardise(windows)
        # VMD mirrors its input, and the spectrum of a mirrored series is its cosine transform.
        spectra = filter_modes(dct(standardised), self.modes, self.alpha)
        waves = _nyquist_terms(spectra)
        waves += idct(spectra, overwrite_x=True)
        modes = waves * spread[:, np.newaxis]
        modes[:, 0] += level
        return modes


def _nyquist_terms(spectra: NDArray[np.float32]) -> NDArray[np.float32]:
    """The published code copies the highest frequency into the empty Nyquist bin. Load that zigzags shows it."""
    length = spectra.shape[-1]
    zigzag = np.full(length, np.cos(np.pi / (2 * length)) / (2 * length), np.float32)
    zigzag[::2] *= -1
    return spectra[..., -1:] * zigzag


def vmd(windows: ArrayLike, modes: int = Vmd.modes, alpha: float = Vmd.alpha) -> Components:
    """Windows x time -> windows x (modes + 1) x time; see `Vmd`."""
    return Vmd(modes, alpha)(windows)
