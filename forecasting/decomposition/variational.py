"""Variational mode decomposition (Dragomiretskiy and Zosso, 2014), with vmdpy's conventions."""

from dataclasses import dataclass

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

    def extract(self, windows: Batch, out: Components) -> None:
        from scipy.fft import dct, idct

        from forecasting.decomposition.compiled.wiener import filter_modes

        standardised, level, spread = standardise(windows)
        # VMD mirrors its input, and the spectrum of a mirrored series is its cosine transform.
        spectra = filter_modes(dct(standardised, overwrite_x=True), self.modes, self.alpha)
        np.multiply(spectra[..., -1:].astype(np.float64), _nyquist_wave(windows.shape[1]), out=out)
        out += idct(spectra, overwrite_x=True)
        out *= spread[:, np.newaxis]
        out[:, 0] += level


def _nyquist_wave(length: int) -> Series:
    """The published code copies the highest frequency into the empty Nyquist bin. Load that zigzags shows it."""
    wave = np.full(length, np.cos(np.pi / (2 * length)) / (2 * length))
    wave[::2] *= -1
    return wave


def vmd(windows: ArrayLike, modes: int = Vmd.modes, alpha: float = Vmd.alpha) -> Components:
    """Windows x time -> windows x (modes + 1) x time; see `Vmd`."""
    return Vmd(modes, alpha)(windows)
