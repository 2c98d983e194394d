"""Whether a site's recent forecasts have gone wrong enough to retrain ahead of the schedule."""

from dataclasses import dataclass

import pandas as pd

from assets.settings.training import DriftSettings
from forecasting.evaluation.metrics import pinball

_LEAST_SCORED = 0.7
_LEAST_SINCE_TRAINING = 3


@dataclass(frozen=True)
class Drift:
    recent_loss_ratio: float | None = None
    recent_cover80: float | None = None
    drifted: bool = False


def measure_drift(
    past: pd.DataFrame, expected_loss: float, last_trained: pd.Timestamp, settings: DriftSettings, has_new_level: bool
) -> Drift:
    """`past` holds issued forecasts with actuals. Degraded ones are left out, since retraining would not mend them."""
    recent = past[past["origin"].isin(past["origin"].drop_duplicates().nlargest(settings.origins))]
    scored = recent[(recent["status"] == "ok") & recent["actual"].notna()]
    if scored["origin"].nunique() < _LEAST_SCORED * settings.origins or not expected_loss > 0:
        return Drift()
    losses = pinball(scored).groupby(scored["origin"]).mean()
    # One odd day, such as a power cut, is no drift, unless it was the first of a new level.
    ratio = float((losses if has_new_level else losses.drop(losses.idxmax())).mean() / expected_loss)
    coverage = float(scored["actual"].between(scored["q10"], scored["q90"]).mean())
    # The last training has answered what came before it, and another needs new days to learn from.
    settled = scored.loc[scored["origin"] >= last_trained, "origin"].nunique() >= _LEAST_SINCE_TRAINING
    return Drift(ratio, coverage, settled and (ratio > settings.loss_ratio or coverage < settings.coverage))
