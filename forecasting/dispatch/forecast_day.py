"""The first day of a forecast, as the load in MW that a plan works on."""

import numpy as np
import pandas as pd

from forecasting.dispatch.intervals import MINUTE, Intervals
from forecasting.errors import InputError
from forecasting.intervals import microseconds
from forecasting.recipes.recipe import level_column
from forecasting.site import Site
from forecasting.sources.units import conversion
from forecasting.timeline import Timeline


def first_day(forecast: pd.DataFrame, site: Site, quantile: float) -> tuple[Intervals, np.ndarray]:
    """`forecast` has the rows of one origin, by time."""
    column, times = level_column(quantile), pd.DatetimeIndex(forecast["time"]).tz_convert(site.timezone)
    if column not in forecast or forecast[column].isna().any():
        raise InputError(f"The forecast has no {column}. Set quantile to a decile, or add {quantile} to the levels.")
    if len(times) < 2 or not (minutes := (times[1] - times[0]) // MINUTE) <= 60:
        raise InputError("A plan needs a forecast of several steps of an hour or less. Set track to such a one.")
    same_time_next_day = times[0].tz_localize(None) + pd.Timedelta(days=1)
    intervals = Intervals(times[0], minutes, int((times.tz_localize(None) < same_time_next_day).sum()))
    factor = conversion(site.unit or "", "MWh" if site.is_energy else "MW")
    if factor is None:
        raise InputError(
            f"A plan needs the load in a unit such as kW, MW or kWh, not {site.unit}. Set the site's unit."
        )
    to_megawatts = factor / intervals.hours if site.is_energy else factor
    return intervals, to_megawatts * forecast[column].to_numpy()[: intervals.count]


def outdoor_temperature(timeline: Timeline, name: str, intervals: Intervals) -> np.ndarray:
    """The newest forecast of it that the timeline holds."""
    starts, ends = (microseconds(intervals.times + minutes * MINUTE) for minutes in (0, intervals.minutes))
    as_of = microseconds(pd.DatetimeIndex([timeline.as_of]))[0]
    forecasts = (one.aligned(starts, ends, as_of) for one in timeline.inputs if one.name == name and one.known)
    outdoor = next(forecasts, np.full(intervals.count, np.nan))
    if np.isnan(outdoor).any():
        raise InputError(
            f"The households need a forecast of the input {name!r}, and there is none for "
            f"{intervals.times[np.isnan(outdoor).argmax()]:%Y-%m-%d %H:%M}. Add weather, or set outdoor_temperature."
        )
    return outdoor
