"""Forecast from a plain table, for a model that was loaded through MLflow."""

import pandas as pd

from assets.provenance import ForecastSettings
from forecasting.cleaning import end_of_readings
from forecasting.errors import InputError
from forecasting.history import INPUTS, INSTANT, History
from forecasting.issuing import issue_forecast
from forecasting.recipes.forecaster import Forecaster
from forecasting.track import from_wall, local_time


def predict(model: Forecaster, settings: ForecastSettings, table: pd.DataFrame, origin: str | None) -> pd.DataFrame:
    """`table` has `time`, `load` and a column for any of the model's inputs; known ones run on past the last load.

    Times without an offset are local to the site. The default origin is the latest that the readings reach.
    """
    if missing := {"time", "load"} - set(table.columns):
        raise InputError(f"The table has no column {min(missing)!r}. It needs time and load.")
    zone = settings.site.timezone
    table = table.assign(time=_instants(table["time"], zone), available_at=pd.Series(pd.NaT, table.index, INSTANT))
    readings = table.loc[table["load"].notna(), ["time"]]
    readings = readings.assign(reading=table["load"].astype(float), flagged=False, available_at=readings["time"])
    known = {scale.name: scale.known for scale in model.layout.inputs if scale.name in table}
    inputs = table.melt(["time", "available_at"], list(known), "name", "value").dropna(subset="value")
    inputs = inputs.assign(known=inputs["name"].map(known)).astype(INPUTS)
    if origin:
        start = local_time(origin, zone).as_unit("us")
    else:
        end = end_of_readings(readings["time"], zone)
        start = model.track.latest_origin(model.track.arrival(end, zone), zone)
    if start < model.cutoff:
        raise InputError(f"This model was trained up to {model.cutoff}, and cannot forecast from {start}.")
    history = History(settings.site, readings, inputs, cleaning=settings.cleaning)
    return issue_forecast(model, history, model.track, start).frame


def _instants(values: pd.Series, timezone: str) -> pd.DatetimeIndex:
    has_offset = pd.Timestamp(values.iloc[0]).tzinfo is not None
    times = pd.DatetimeIndex(pd.to_datetime(values, format="ISO8601", utc=has_offset))
    return times.as_unit("us") if has_offset else from_wall(times, timezone)
