"""Tell a lasting change of level from an outage, a campaign or a heat wave, after which the load comes back."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forecasting.day_kinds import WORKING, Days, describe_days
from forecasting.features.level_breaks import LevelBreaks
from forecasting.timeline import Timeline
from forecasting.windows import Windows

_WHOLE_DAY = 0.8
_MEMORY_DAYS, _AROUND_DAYS = 400, 25
_NOVELTY = 1.3  # times the largest excursion that the site has come back from


def lasting_breaks(windows: Windows) -> LevelBreaks:
    """Without those that a known input may explain, or that are no larger than the site's earlier excursions."""
    breaks = LevelBreaks.find(_daily_levels(windows, windows.load))
    if not (found := breaks.certainty[:, 0] > 0).any():
        return breaks
    lowest, highest = _excursions(windows.timeline)
    certainty = breaks.certainty * ((breaks.ratio - 1 < _NOVELTY * lowest) | (breaks.ratio - 1 > _NOVELTY * highest))
    broken = replace(windows, origins=windows.origins[found])
    for name, source in windows.inputs.items():
        if source.known:
            certainty[found] *= ~_is_unusual(_daily_levels(broken, broken.input(name)), breaks.first_new[found])
    return replace(breaks, certainty=certainty)


def _daily_levels(windows: Windows, series: np.ndarray) -> np.ndarray:
    """(N, S) NaN for a day that is not comparable."""
    grid = windows.grid
    days = windows.days(np.arange(0, windows.seen, grid.cycle) - windows.lookback)
    return np.where(_is_comparable(days) & grid.has_days, _daily_means(series[:, : windows.seen], grid.cycle), np.nan)


def _is_unusual(levels: np.ndarray, first_new: np.ndarray) -> np.ndarray:
    """(N, 1) whether the mean of the days since the break lies outside the range of those before it."""
    is_new = np.arange(levels.shape[1]) >= first_new
    before, since = pd.DataFrame(np.where(is_new, np.nan, levels)), pd.DataFrame(np.where(is_new, levels, np.nan))
    # In single precision, so that rounding does not put a constant outside its own range.
    mean = since.mean(axis=1).astype(np.float32)
    low, high = before.min(axis=1).astype(np.float32), before.max(axis=1).astype(np.float32)
    return ((mean < low) | (mean > high)).to_numpy()[:, None]


def _excursions(timeline: Timeline) -> tuple[float, float]:
    """The largest fall and rise, as shares of the load, that held for two working days and then ended."""
    grid = timeline.grid
    first = -timeline.start % grid.cycle
    levels = _daily_means(timeline.load[None, first:], grid.cycle)[0]
    days = describe_days(timeline.site, grid.wall(timeline.start + first + grid.cycle * np.arange(len(levels))))
    levels = np.where(_is_comparable(days), levels, np.nan)[-_MEMORY_DAYS:]
    level = pd.Series(levels).dropna()
    before, after = (side.shift().rolling(_AROUND_DAYS, min_periods=3).median() for side in (level, level[::-1]))
    changes = pd.concat([level / around.where(around > 0) - 1 for around in (before, after)], axis=1)
    changes = pd.concat([changes, changes.shift()], axis=1).dropna().to_numpy()
    return changes.max(axis=1).min(initial=0), changes.min(axis=1).max(initial=0)


def _is_comparable(days: Days) -> np.ndarray:
    """Working days alone are the evidence, since a holiday season ends."""
    return (days.kind == WORKING) & ~days.bridge


def _daily_means(series: np.ndarray, period: int) -> np.ndarray:
    """NaN for a day that is not nearly whole."""
    padded = np.pad(series, ((0, 0), (0, -series.shape[1] % period)), constant_values=np.nan)
    by_day = padded.reshape(len(series), -1, period)
    counts = (~np.isnan(by_day)).sum(-1)
    return np.nansum(by_day, axis=-1, dtype=np.float64) / np.where(counts > _WHOLE_DAY * period, counts, np.nan)
