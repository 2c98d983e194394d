"""Find the day on which a site's load moved to another level and stayed there, as when a production line is added."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_FEWEST_BEFORE, _FEWEST_AFTER = 3, 2
# In standard deviations of the days around their level. A steady trend, cut in two, reaches about 3.5.
_DOUBTFUL_STEP, _CERTAIN_STEP = 4, 6
_LEAST_WEIGHT = 0.05  # a kind of day that has not come since must still have a profile


@dataclass(frozen=True)
class LevelBreaks:
    """For each of N windows: the first day at the new level, and how much earlier days still count; 1 is no break."""

    day: np.ndarray
    earlier_weight: np.ndarray

    @classmethod
    def find(cls, levels: np.ndarray) -> Self:
        """`levels` (N, S) are mean loads of comparable days, and NaN for the others."""
        counted, values = ~np.isnan(levels), np.nan_to_num(levels.astype(np.float64))
        before, sum_before = np.cumsum(counted, axis=1), np.cumsum(values, axis=1)
        after, sum_after = before[:, -1:] - before, sum_before[:, -1:] - sum_before
        with np.errstate(divide="ignore", invalid="ignore"):
            left = (values**2).sum(axis=1, keepdims=True) - sum_before**2 / before - sum_after**2 / after
            # Rounding can leave less than nothing, and must not pass for a step in a load that never varies.
            spread = np.sqrt(np.maximum(left, 0) / (before + after - 2)) + 1e-4 * np.abs(sum_before / before)
            steps = np.abs(sum_after / after - sum_before / before) / spread
        # Of equal cuts the latest is taken, so that a weekend between the two levels counts as the earlier.
        last = levels.shape[1] - 1 - np.nan_to_num(left, nan=np.inf)[:, ::-1].argmin(axis=1)
        best = np.arange(len(levels)), last
        is_backed = (before[best] >= _FEWEST_BEFORE) & (after[best] >= _FEWEST_AFTER)
        step = np.where(is_backed, np.nan_to_num(steps[best]), 0)
        certainty = np.interp(step, [_DOUBTFUL_STEP, _CERTAIN_STEP], [0, 1])
        return cls(last + 1, (_LEAST_WEIGHT**certainty).astype(np.float32))

    def weights(self, days: int, sources: int) -> np.ndarray:
        """(N, D, S) how much each source day counts for each day."""
        day = self.day[:, None, None]
        across = (np.arange(sources) < day) & (np.arange(days)[:, None] >= day)
        return np.where(across, self.earlier_weight[:, None, None], np.float32(1))
