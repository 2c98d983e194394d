"""Hold the latest origins out of training, and score a model on them as the nightly run would have used it."""

import pandas as pd

from assets.arrivals import issue_times
from assets.settings.operation import LateData
from forecasting.errors import TooLittleHistoryError
from forecasting.evaluation import with_actuals
from forecasting.evaluation.metrics import pinball
from forecasting.grid import Grid
from forecasting.history import History
from forecasting.issuing import issue_forecast
from forecasting.recipes.forecaster import Forecaster
from forecasting.timeline import grid_of

_MOST_OF_HISTORY = 0.2


def choose_cutoff(
    history: History, grid: Grid, now: pd.Timestamp, holdout: int, champion_cutoff: pd.Timestamp | None
) -> pd.Timestamp:
    """The first held-out origin. Origins after the last reading have no actuals, so they do not count."""
    times = history.readings["time"]
    origins = grid.track.origins(times.min(), min(times.max(), now), grid.timezone)
    count = min(holdout, int(_MOST_OF_HISTORY * len(origins)))
    if not count:
        raise TooLittleHistoryError(f"Site {history.site.name!r} has too little history to train on yet.")
    if champion_cutoff is not None and origins[-count] < champion_cutoff <= origins[-1]:
        # The candidate must not know less than the champion: share out the origins since that was trained.
        count = max(1, int((origins >= champion_cutoff).sum()) // 2)
    return origins[-count]


def validate(model: Forecaster, history: History, since: pd.Timestamp, late: LateData) -> pd.DataFrame:
    """Forecasts from `since` to the end of `history`, with `actual`, `naive_q50` and `naive_pinball`."""
    grid = grid_of(history, model.track)
    origins = grid.track.origins(since, history.readings["time"].max(), grid.timezone)
    forecasts = [
        issue_forecast(model, history, model.track, origin, as_of)
        for origin, as_of in zip(origins, issue_times(history, grid, origins, late), strict=True)
    ]
    scored = with_actuals(pd.concat([forecast.frame for forecast in forecasts], ignore_index=True), history, grid.track)
    naive = pd.concat([forecast.baseline for forecast in forecasts], ignore_index=True)
    return scored.assign(naive_q50=naive["q50"], naive_pinball=pinball(naive.assign(actual=scored["actual"])))
