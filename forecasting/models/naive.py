"""Forecasts that need no training: the baseline to beat, and the last rung of the fallback ladder."""

import numpy as np

from forecasting.features.profiles import Profiles, mean_of, or_else, row_quantiles
from forecasting.windows import Windows


def naive_quantiles(windows: Windows, levels: tuple[float, ...]) -> np.ndarray:
    """The same time last week (last year, for weeks and months), with the spread of that rule's recent errors."""
    profiles, load = Profiles(windows), windows.load
    centre = np.full((len(windows), windows.horizon), np.nan, np.float32)
    errors = np.full_like(load, np.nan)
    # A young site has no last week yet: take yesterday, and then the newest reading.
    for period in (windows.grid.season, windows.grid.cycle, 1):
        for back in range(1, 4):
            centre = or_else(centre, load[:, np.maximum(profiles.latest_like(back, period), 0)])
        too_few = (~np.isnan(errors)).sum(axis=1) < 3
        errors[too_few, period:] = (load[:, period:] - load[:, :-period])[too_few]
    return _around(windows, centre, errors, levels)


def profile_quantiles(windows: Windows, levels: tuple[float, ...]) -> np.ndarray:
    """The usual load of recent days of the same kind, with the spread of its errors."""
    profiles = Profiles(windows)
    usual = profiles.usual(profiles.load, profiles.weights)
    errors = profiles.load - usual[:, : windows.lookback]
    errors = np.where(np.isnan(errors).all(axis=1, keepdims=True), windows.load, errors)
    return _around(windows, usual[:, windows.lookback :], errors, levels)


def _around(windows: Windows, centre: np.ndarray, errors: np.ndarray, levels: tuple[float, ...]) -> np.ndarray:
    spread = row_quantiles(errors, np.array(levels)) - row_quantiles(errors, np.array([0.5]))
    return or_else(centre, mean_of(windows.load))[..., None] + np.nan_to_num(spread)[:, None, :]
