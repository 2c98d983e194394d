"""Find the delay at which an input says most about the load."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from forecasting.errors import InputError, TooLittleHistoryError
from forecasting.features.selectors import FEWEST_ROWS, SAMPLED_ROWS, Selector, aligned, sample_rows, spearman_scores


def best_lag(series: ArrayLike, target: ArrayLike, lags: Iterable[int], selector: Selector = spearman_scores) -> int:
    """The lag, in rows, at which the series' past scores highest against the target; the shortest wins a tie."""
    table, load = aligned(np.asarray(series)[..., np.newaxis], target)
    candidates = np.array(sorted(lags))
    if len(candidates) == 0 or candidates[0] < 0:
        raise InputError("give at least one lag, and none below 0: a negative lag would read the future")
    # Every lag is judged on the same rows, since fewer rows raise a score by chance.
    rows = sample_rows(np.isfinite(load) & (np.arange(len(load)) >= candidates[-1]), SAMPLED_ROWS)
    if len(rows) < FEWEST_ROWS:
        raise TooLittleHistoryError(f"a lag of {candidates[-1]} leaves {len(rows)} rows to compare: try shorter lags")
    return int(candidates[selector(table[rows[:, np.newaxis] - candidates, 0], load[rows]).argmax()])
