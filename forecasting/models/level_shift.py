"""Follow a lasting change of level that the training data had no example of."""

import numpy as np

from forecasting.features.profiles import Profiles, row_quantiles
from forecasting.models.member import Samples

_TOLERANCE = 1.5  # half-widths of the 80% interval


def level_shifts(samples: Samples, quantiles: np.ndarray) -> np.ndarray:
    """(N,) gaps to add where the two latest forecasts whose outcome is known both missed by far, on the same side.

    `quantiles` are (N, H, Q) gaps from consecutive origins. Holidays are no evidence, since they end.
    """
    windows, table = samples.windows, samples.table
    day = windows.grid.steps_in(24)
    low, median, high = (quantiles[:, :day, samples.levels.index(level)] for level in (0.1, 0.5, 0.9))
    error = row_quantiles(samples.gap[:, :day] - median, np.array([0.5]))[:, 0]
    excess = np.sign(error) * np.maximum(np.abs(error) - _TOLERANCE * (high - low).mean(1) / 2, 0)
    days = windows.days(np.array([min(day, windows.horizon) // 2]))
    special = (days.holiday | days.bridge)[:, 0] & windows.grid.has_days
    misses = np.nan_to_num(excess * ~special) * table.scale[:, 0]

    wait = -(-(windows.blind + min(day, windows.horizon)) // day)
    padded = np.pad(misses, (wait + 1, 0))
    latest, before = padded[1 : len(misses) + 1], padded[: len(misses)]
    shifts = np.median([latest, before, np.zeros_like(latest)], axis=0) / table.scale[:, 0]
    # Where a break has been found since those misses, the usual load has moved already.
    certainty = Profiles(windows).breaks.certainty[:, 0]
    return shifts * (1 - np.maximum(certainty - np.pad(certainty, (wait + 1, 0), "edge")[: len(misses)], 0))
