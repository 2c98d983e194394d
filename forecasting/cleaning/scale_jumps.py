"""Notice a meter whose readings change in scale and keep their shape, as when kW become MW."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from forecasting.cleaning.grid import DAY, native_step

_DAYS_COMPARED = 14
_SMALLEST_JUMP = 5.0
_ALIKE_VARIATION = 2.5


@dataclass(frozen=True)
class ScaleJump:
    """`ratio` is the level after `time` over the level before."""

    time: pd.Timestamp
    ratio: float


def latest_scale_jump(cleaned: pd.DataFrame) -> ScaleJump | None:
    """A shutdown is no jump: it ends, or its standby load varies unlike the working one."""
    sizes = np.abs(cleaned["load"].to_numpy())
    kept = np.flatnonzero(sizes > 0)
    per_day = max(DAY // native_step(cleaned["time"]), 1) if len(kept) > 1 else 1
    if len(kept) < 4 * per_day:
        return None
    kept = kept[len(kept) % per_day :]
    sizes = sizes[kept]
    levels = sizes.reshape(-1, per_day).mean(axis=1)
    windows = sliding_window_view(np.pad(levels, _DAYS_COMPARED + 1, constant_values=np.nan), _DAYS_COMPARED)
    # The day of the jump itself is partly in each scale, so it is left out of both sides.
    before, after = windows[1 : len(levels) + 1], windows[_DAYS_COMPARED + 2 : -1].copy()
    after[-1, 0] = levels[-1]
    high_before, high_after = np.fmax.reduce(before, axis=1), np.fmax.reduce(after, axis=1)
    # A few days may all be days off, so they must fall below the days off before them.
    floor = np.where(np.isnan(after[:, 7]), np.fmin.reduce(before, axis=1), high_before)
    rises = (high_after > _SMALLEST_JUMP * high_before) & (levels > 0) & ~np.isnan(before[:, -3])
    falls = (_SMALLEST_JUMP * high_after < floor) & ~np.isnan(before[:, -3])
    if not len(days := np.flatnonzero(rises | falls)):
        return None
    reach = _DAYS_COMPARED * per_day
    first, last = max(days[-1] * per_day - reach, 0), (days[-1] + 1) * per_day + reach
    change = first + _change_point(np.log(sizes[first:last]))
    earlier, later = sizes[max(change - reach, 0) : change], sizes[change : change + reach]
    if len(later) >= 2 * per_day and not _vary_alike(earlier, later):
        return None
    ratio = float(later.mean() / earlier.mean())
    return ScaleJump(cleaned["time"].iloc[kept[change]], ratio) if max(ratio, 1 / ratio) > _SMALLEST_JUMP else None


def _change_point(values: np.ndarray) -> int:
    """Where a split into two means explains the most."""
    counts = np.arange(1, len(values))
    return int(np.argmax(np.cumsum(values - values.mean())[:-1] ** 2 / (counts * counts[::-1]))) + 1


def _vary_alike(earlier: np.ndarray, later: np.ndarray) -> bool:
    low, high = sorted(part.std() / part.mean() for part in (earlier, later))
    return bool(high <= _ALIKE_VARIATION * low + 0.01)
