"""Move values from their own intervals to other ones. Times are microseconds since the epoch."""

import numpy as np
import pandas as pd

DAY_MICROSECONDS = 86_400_000_000
LONGEST_HOLE = DAY_MICROSECONDS // 4


def microseconds(times: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    """Since the epoch. An empty time becomes the smallest integer, and so comes before every other."""
    return pd.DatetimeIndex(times).as_unit("us").asi8


def interval_means(
    times: np.ndarray, values: np.ndarray, width: int, starts: np.ndarray, ends: np.ndarray, coverage: float
) -> np.ndarray:
    """Time-weighted means over [start, end); NaN where values cover less than the share `coverage` of it."""
    if not len(times):
        return np.full(starts.shape, np.nan)
    spacing = np.diff(times, append=times[-1] + width)
    lasts = np.where(spacing <= 1.2 * width, spacing, width)  # days and months vary in length
    knots = (np.column_stack([times, times + lasts]).ravel() - times[0]) / width
    weights = np.where(np.isnan(values), 0.0, lasts / width)
    starts, ends = (starts - times[0]) / width, (ends - times[0]) / width

    def integral(areas: np.ndarray) -> np.ndarray:
        running = np.repeat(np.concatenate([[0.0], np.cumsum(areas)]), 2)[1:-1]
        return np.interp(ends, knots, running) - np.interp(starts, knots, running)

    covered = integral(weights)
    enough = covered > np.maximum(coverage * (ends - starts) - 1e-6, 1e-9)
    return np.divide(
        integral(weights * np.nan_to_num(values)), covered, out=np.full(starts.shape, np.nan), where=enough
    )


def align_input(times: np.ndarray, values: np.ndarray, width: int, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Means, except that hourly weather is interpolated to finer steps and across holes of a few hours.

    Daily values hold for their whole day.
    """
    means, present = interval_means(times, values, width, starts, ends, coverage=0.5), ~np.isnan(values)
    if not present.any() or width > 0.9 * DAY_MICROSECONDS:
        return means
    centres, middles = times[present] + width / 2, (starts + ends) / 2
    holes = np.diff(centres, prepend=-np.inf, append=np.inf)[np.searchsorted(centres, middles)]
    missing, lengths = np.isnan(means), ends - starts
    bridged = missing & (np.maximum(holes, lengths) <= LONGEST_HOLE)
    finer = ~missing & (np.median(lengths) < width)
    return np.where(bridged | finer, np.interp(middles, centres, values[present]), means)
