"""Whether one model's smaller loss is more than luck."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from forecasting.evaluation.metrics import pinball


class Difference(NamedTuple):
    """A negative `statistic` favours the first model. `p_value` is two-sided."""

    statistic: float
    p_value: float


def diebold_mariano(losses_a: ArrayLike, losses_b: ArrayLike, overlap: int = 1) -> Difference:
    """On one loss for each origin, with Harvey's correction. `overlap` origins in a row share target times."""
    from scipy.special import stdtr

    gaps = np.asarray(losses_a, float) - np.asarray(losses_b, float)
    gaps = gaps[~np.isnan(gaps)]
    count = len(gaps)
    if count < 3 or not gaps.any():
        return Difference(0.0, 1.0)
    overlap, centred = min(overlap, count // 2), gaps - gaps.mean()
    # Bartlett's weights keep the variance positive.
    variance = sum(
        (2 - (lag == 0)) * (1 - lag / overlap) * (centred[lag:] @ centred[: count - lag]) for lag in range(overlap)
    )
    correction = np.sqrt((count + 1 - 2 * overlap + overlap * (overlap - 1) / count) / count)
    statistic = correction * gaps.sum() / np.sqrt(variance) if variance > 0 else np.sign(gaps[0]) * np.inf
    return Difference(float(statistic), float(2 * stdtr(count - 1, -abs(statistic))))


def overlap_of(forecasts: pd.DataFrame) -> int:
    """How many origins usually forecast the same time."""
    return int(forecasts.groupby("time")["origin"].nunique().median())


def compare_models(backtest: pd.DataFrame) -> pd.DataFrame:
    """For each site and pair of models: the ratio of their pinball losses, and the Diebold-Mariano test."""
    rows = []
    for site, frame in backtest.groupby("site", sort=False):
        losses = pinball(frame).groupby([frame["origin"], frame["model"]]).mean().unstack()
        overlap = overlap_of(frame)
        for first, second in combinations(frame["model"].unique(), 2):
            ours, theirs = (losses[[first, second]].dropna()[name] for name in (first, second))
            test = diebold_mariano(ours, theirs, overlap)
            ratio = ours.mean() / theirs.mean() if theirs.mean() else np.nan
            rows.append((site, first, second, ratio, *test))
    return pd.DataFrame(rows, columns=["site", "model", "against", "loss_ratio", "dm_statistic", "p_value"])
