"""The forecast of a group's total: its median is the sum of its members', and its intervals are its own.

Quantiles do not add up, because members' errors partly cancel. So the summed distance from the median to each
quantile, which is right only for members that always err together, is scaled to fit the total's own past errors.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forecasting.recipes.recipe import level_column

GROUP_MODEL = "sum-of-members"
_PRIOR_ORIGINS = 1.0


def add_up(members: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """Sums by origin and time, where every member has a row. One missing value makes the sum missing, not smaller."""
    frames = [frame.set_index(["origin", "time"])[list(columns)] for frame in members]
    shared = frames[0].index
    for frame in frames[1:]:
        shared = shared.intersection(frame.index)
    return pd.DataFrame(sum(frame.loc[shared].to_numpy(float) for frame in frames), shared, columns).reset_index()


def spread_factors(past: pd.DataFrame, levels: Sequence[float]) -> dict[float, float]:
    """For each level, the multiple of the summed spread that `past`, the summed forecasts with actuals, bears out."""
    past = past[past["actual"].notna()]
    # The rows of one origin err together, so it is origins that count as evidence.
    origins = past["origin"].nunique()
    factors = dict.fromkeys(levels, 1.0)
    for level in levels:
        spread = (past[level_column(level)] - past["q50"]).to_numpy()
        usable = np.abs(spread) > 0
        if usable.any():
            errors = (past["actual"] - past["q50"]).to_numpy()[usable] / spread[usable]
            fitted = max(float(np.quantile(errors, max(level, 1 - level))), 0.0)
            factors[level] = (origins * fitted + _PRIOR_ORIGINS) / (origins + _PRIOR_ORIGINS)
    return factors


def forecast_total(members: Sequence[pd.DataFrame], factors: dict[float, float]) -> pd.DataFrame:
    """Origin, time and the quantiles at the levels of `factors`."""
    levels = np.array(sorted(factors))
    columns = [level_column(level) for level in levels]
    total = add_up(members, columns)
    summed, median = total[columns].to_numpy(), total[["q50"]].to_numpy()
    distances = np.abs(summed - median) * [factors[level] for level in levels]
    # Widening outwards from the median keeps the quantiles ordered without moving it.
    below = np.maximum.accumulate(distances[:, levels < 0.5][:, ::-1], axis=1)[:, ::-1]
    above = np.maximum.accumulate(distances[:, levels >= 0.5], axis=1)
    quantiles = np.hstack([median - below, median + above])
    total[columns] = np.maximum(quantiles, 0) if (summed >= 0).all() else quantiles
    return total
