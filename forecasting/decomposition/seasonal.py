"""Seasonal-trend decomposition by LOESS (Cleveland et al., 1990), with statsmodels' defaults."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from forecasting.decomposition.interface import Batch, Components, decompose_in_chunks, require_count
from forecasting.errors import InputError

PASSES = 5


@dataclass(frozen=True)
class Stl:
    """Trend, season and remainder."""

    period: int = 96  # points in a cycle
    seasonal: int = 7  # cycles over which the season is smoothed

    def __post_init__(self) -> None:
        require_count("period", self.period, 2)
        require_count("seasonal", self.seasonal, 3)
        if self.seasonal % 2 == 0:
            raise InputError(f"seasonal must be odd, not {self.seasonal}")

    @property
    def components(self) -> int:
        return 3

    def __call__(self, windows: ArrayLike) -> Components:
        return decompose_in_chunks(windows, self.components, self.extract)

    def extract(self, windows: Batch, out: Components) -> None:
        from forecasting.decomposition.compiled.loess import average_in_place, loess

        if windows.shape[1] < 2 * self.period:
            raise InputError(
                f"STL needs two cycles, {2 * self.period} points, and a window has {windows.shape[1]}: "
                "lengthen the windows or shorten the period"
            )
        trend_span = math.ceil(1.5 * self.period / (1 - 1.5 / self.seasonal)) | 1
        low_pass_span = (self.period + 1) | 1
        level = windows.mean(axis=1, keepdims=True)
        centred = windows - level
        trend = np.zeros_like(centred)
        for _ in range(PASSES):
            cycles = self._smooth_across_cycles(centred - trend)
            drift = cycles.copy()
            average_in_place(drift, (int(self.period), int(self.period), 3))
            season = cycles[:, self.period : -self.period] - loess(drift[:, : -2 * self.period], low_pass_span)
            trend = loess(centred - season, trend_span)
        out[:, 0], out[:, 1] = trend + level, season

    def _smooth_across_cycles(self, windows: Batch) -> Batch:
        """Smooth the series of each phase, which gains one cycle at both ends."""
        from forecasting.decomposition.compiled.loess import loess

        count, length = windows.shape
        whole, extra = divmod(length, self.period)
        padded = np.zeros((count, whole + 1, self.period))
        padded.reshape(count, -1)[:, :length] = windows
        smoothed = np.zeros((count, whole + 3, self.period))
        for phases, cycles in ((slice(0, extra), whole + 1), (slice(extra, None), whole)):
            if not padded[:, :, phases].size:
                continue
            rows = padded[:, :cycles, phases].swapaxes(1, 2).reshape(-1, cycles)
            extended = loess(rows, self.seasonal, reach=1)
            smoothed[:, : cycles + 2, phases] = extended.reshape(count, -1, cycles + 2).swapaxes(1, 2)
        return smoothed.reshape(count, -1)[:, : length + 2 * self.period]


def stl(windows: ArrayLike, period: int = Stl.period, seasonal: int = Stl.seasonal) -> Components:
    """Windows x time -> windows x 3 x time; see `Stl`."""
    return Stl(period, seasonal)(windows)
