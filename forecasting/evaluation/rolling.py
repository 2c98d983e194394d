"""Issue past forecasts as the nightly run would have, and set them beside what happened."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from forecasting.day_kinds import WORKING, describe_days
from forecasting.history import History
from forecasting.issuing import issue_forecast
from forecasting.recipes.forecaster import Forecaster
from forecasting.timeline import actual_load, grid_of
from forecasting.track import Track

CONTEXT_COLUMNS = ["actual", "previous", "lead", "date", "day_kind"]


def replay(model: Forecaster | None, history: History, track: Track, origins: Iterable[pd.Timestamp]) -> pd.DataFrame:
    frames = [issue_forecast(model, history, track, origin).frame for origin in origins]
    return with_actuals(pd.concat(frames, ignore_index=True), history, model.track if model else track)


def with_actuals(forecasts: pd.DataFrame, history: History, track: Track) -> pd.DataFrame:
    """Adds `actual` (NaN without good readings), the `previous` step's actual, `lead`, local `date` and `day_kind`."""
    grid, times = grid_of(history, track), pd.DatetimeIndex(forecasts["time"])
    wall = grid.local(times)
    actual, previous = np.split(actual_load(history, grid, times.append(grid.starts(grid.positions(wall) - 1))), 2)
    days = describe_days(history.site, wall.to_numpy())
    return forecasts.assign(
        actual=actual,
        previous=previous,
        lead=forecasts.groupby(["model", "origin"]).cumcount() + 1,
        date=wall.normalize(),
        day_kind=np.select(
            [np.full(len(wall), not grid.has_days), days.holiday, days.bridge, days.kind != WORKING],
            ["all", "holiday", "bridge", "weekend"],
            "working",
        ),
    )
