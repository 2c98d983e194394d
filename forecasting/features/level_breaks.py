"""Find the day on which a site's load moved to another level and stayed there, as when a production line is added."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_FEWEST_BEFORE, _FEWEST_AFTER = 3, 2
# In standard deviations of the days around their level. A steady trend, cut in two, reaches about 3.5.
_DOUBTFUL_STEP, _CERTAIN_STEP = 4, 6
_LEAST_WEIGHT = 0.05  # a kind of day that has not come since must still have a profile
_LARGEST_RISE = 4  # beyond it, as after a shutdown, the earlier days hold no shape worth magnifying


@dataclass(frozen=True)
class LevelBreaks:
    """For each of N windows, all (N, 1). The break lies after `last_old`, and on or before `first_new`."""

    last_old: np.ndarray
    first_new: np.ndarray
    certainty: np.ndarray  # 0 without a break
    ratio: np.ndarray  # of the new level to the old; 1 where a net load has crossed zero

    @classmethod
    def find(cls, levels: np.ndarray) -> Self:
        """`levels` (N, S) are mean loads of comparable days, and NaN for the others."""
        counted, values = ~np.isnan(levels), np.nan_to_num(levels.astype(np.float64))
        before, sum_before = np.cumsum(counted, axis=1), np.cumsum(values, axis=1)
        after, sum_after = before[:, -1:] - before, sum_before[:, -1:] - sum_before
        newest = np.take_along_axis(values, before.argmax(axis=1, keepdims=True), axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            old, new = sum_before / before, sum_after / after
            left = (values**2).sum(axis=1, keepdims=True) - old * sum_before - new * sum_after
            # Rounding can leave less than nothing, and must not pass for a step in a load that never varies.
            spread = np.sqrt(np.maximum(left, 0) / (before + after - 2)) + 1e-4 * np.abs(old)
            lasts = (before >= _FEWEST_BEFORE) & (after >= _FEWEST_AFTER) & (abs(newest - new) < abs(newest - old))
            steps = np.where(lasts, np.abs(new - old) / spread, 0)
            ratios = np.where((old > 0) & (new >= 0), np.minimum(new / old, _LARGEST_RISE), 1)
        last_old = np.nan_to_num(left, nan=np.inf).argmin(axis=1, keepdims=True)
        step, ratio, days = (np.take_along_axis(part, last_old, axis=1) for part in (steps, ratios, before))
        certainty = np.interp(step, [_DOUBTFUL_STEP, _CERTAIN_STEP], [0, 1])
        return cls(last_old, (before > days).argmax(axis=1, keepdims=True), certainty, ratio)

    def factors(self, days: int) -> np.ndarray:
        """(N, D) what brings each day's load to the new level; NaN for a weekend that may lie on either side."""
        day = np.arange(days)
        factors = np.where(day <= self.last_old, 1 + self.certainty * (self.ratio - 1), 1)
        unsure = (day > self.last_old) & (day < self.first_new) & (self.certainty > 0)
        return np.where(unsure, np.nan, factors).astype(np.float32)

    def weights(self, days: int, sources: int) -> np.ndarray:
        """(N, D, S) how much each source day counts for each day."""
        first = self.first_new[..., None]
        across = (np.arange(sources) < first) & (np.arange(days)[:, None] >= first)
        return np.where(across, _LEAST_WEIGHT ** self.certainty[..., None], 1).astype(np.float32)
