"""Scores of a backtest's rows. Rows without an actual count for nothing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forecasting.errors import InputError
from forecasting.models.blending import pinball_loss
from forecasting.recipes.recipe import DECILE_COLUMNS, DECILES

_NEAR_ZERO = 0.01  # of the mean size of the load


def pinball(frame: pd.DataFrame) -> pd.Series:
    """Each row's mean loss over the nine deciles."""
    quantiles = frame[DECILE_COLUMNS].to_numpy(float)
    return pd.Series(pinball_loss(quantiles, frame["actual"].to_numpy(float), DECILES), frame.index)


def summarise(frame: pd.DataFrame) -> dict[str, float]:
    """Errors are those of the median; `mape`, `wape` and `dstat` are percentages. An undefined score is NaN.

    `mape` leaves out readings near zero. `dstat` counts forecasts on the right side of the previous reading.
    """
    frame = frame[frame["actual"].notna()]
    actual, error = frame["actual"], frame["q50"] - frame["actual"]
    size = actual.abs()
    moves = ((actual - frame["previous"]) * (frame["q50"] - frame["previous"])).dropna()
    peak_size, peak_time = _peak_errors(frame)
    scores = {
        "pinball": pinball(frame).mean(),
        "mae": error.abs().mean(),
        "rmse": (error**2).mean() ** 0.5,
        "mape": 100 * (error.abs() / size)[size > _NEAR_ZERO * size.mean()].mean(),
        "wape": 100 * _ratio(error.abs().sum(), size.sum()),
        "r2": 1 - _ratio((error**2).sum(), ((actual - actual.mean()) ** 2).sum()),
        "dstat": 100 * (moves >= 0).mean(),
        "cover80": actual.between(frame["q10"], frame["q90"]).mean(),
        "width80": (frame["q90"] - frame["q10"]).mean(),
        "peak_size_error": peak_size,
        "peak_time_error_minutes": peak_time,
    }
    return {name: float(value) for name, value in scores.items()}


def accuracy(backtest: pd.DataFrame, by: str | Sequence[str] = ()) -> pd.DataFrame:
    """Every score for each site and model, and within them for each of `by`, such as `lead` or `day_kind`."""
    keys = ["site", "model", *([by] if isinstance(by, str) else by)]
    if missing := [name for name in ("actual", *keys) if name not in backtest]:
        raise InputError(f"These rows have no column {missing[0]!r}. Give what `backtest` returns.")
    groups = backtest.groupby(keys, sort=False, observed=True)
    return pd.DataFrame([dict(zip(keys, values, strict=True)) | summarise(rows) for values, rows in groups])


def _peak_errors(frame: pd.DataFrame) -> tuple[float, float]:
    days = frame.reset_index(drop=True)
    groups = days.groupby(["site", "origin", "date"])
    real, forecast = (days.loc[groups[column].idxmax()].reset_index(drop=True) for column in ("actual", "q50"))
    minutes = (forecast["time"] - real["time"]).abs() / pd.Timedelta(minutes=1)
    return (forecast["q50"] - real["actual"]).abs().mean(), minutes.mean()


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else np.nan
