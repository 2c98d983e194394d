"""Stretches of consecutive intervals."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Runs:
    """Half-open index ranges, in order."""

    starts: np.ndarray
    stops: np.ndarray

    @classmethod
    def where(cls, mask: np.ndarray) -> Self:
        edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
        return cls(edges[::2], edges[1::2])

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: np.ndarray) -> Self:
        return type(self)(self.starts[chosen], self.stops[chosen])

    @property
    def lengths(self) -> np.ndarray:
        return self.stops - self.starts

    def positions(self) -> np.ndarray:
        lengths = self.lengths
        return np.arange(lengths.sum()) + np.repeat(self.stops - lengths.cumsum(), lengths)

    def mask(self, size: int) -> np.ndarray:
        mask = np.zeros(size, dtype=bool)
        mask[self.positions()] = True
        return mask

    def share_elsewhere(self, mask: np.ndarray, period: int, periods: int) -> np.ndarray:
        """For each run, how much of `mask` holds at the same place in the `periods` periods before and after it."""
        totals = np.concatenate(([0], np.cumsum(mask, dtype="int32")))
        reach = np.arange(periods)
        # A run longer than the period would otherwise be compared with itself.
        shifts = (np.ceil(self.lengths / period).astype("int64")[:, None] + reach) * period
        shifts = np.concatenate((-shifts, shifts), axis=1)
        starts = np.clip(self.starts[:, None] + shifts, 0, len(mask))
        stops = np.clip(self.stops[:, None] + shifts, 0, len(mask))
        return (totals[stops] - totals[starts]).sum(axis=1) / np.maximum((stops - starts).sum(axis=1), 1)


def values_at(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """NaN for a position outside the series."""
    return np.where((positions >= 0) & (positions < len(values)), values.take(positions, mode="clip"), np.nan)
