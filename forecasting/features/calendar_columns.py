"""Where each target lies in the day, the week and the year, and among holidays."""

import numpy as np

from forecasting.features.profiles import Profiles
from forecasting.features.table import Columns, Table, finite
from forecasting.track import WEEKDAYS

CALENDAR, NEAR_HOLIDAYS = "calendar", "near holidays"


def calendar_columns(profiles: Profiles, table: Table, with_year: bool) -> Columns:
    """`with_year` needs a year of training data: with less, the date would only memorise it."""
    windows = profiles.windows
    leads = np.arange(windows.horizon)[None]
    columns = {"lead": leads / windows.horizon}
    if windows.grid.is_intraday:
        columns |= _waves("day", (windows.lookback + leads) / profiles.period)
    if with_year:
        dates = windows.target_wall.astype("datetime64[D]")
        columns |= _waves("year", (dates - dates.astype("datetime64[Y]")).astype(int) / 365.25)
    if not windows.grid.has_days:
        return finite(CALENDAR, columns)

    days, free, today = profiles.days, profiles.is_free, profiles.target_cycle
    newest = (windows.seen - 1) // profiles.period
    columns |= {name: days.weekday[:, today] == index for index, name in enumerate(WEEKDAYS)}
    columns |= {"free": free[:, today], "free the day before": free[:, today - 1], "newest day free": free[:, [newest]]}
    size = np.clip(table.baseline / table.scale, -100, 100) / 10
    holidays = {
        "holiday": days.holiday[:, today],
        "bridge": days.bridge[:, today],
        "make-up": days.make_up[:, today],
        "continued": days.holiday[:, today - 1] & days.holiday[:, today],
        "holiday by size": days.holiday[:, today] * size,
    }
    near = {
        "day after": days.holiday[:, today - 1] & ~days.holiday[:, today],
        "day before": days.until_holiday[:, today] == 1,
        "newest day": days.holiday[:, [newest]],
    }
    return finite(CALENDAR, columns) | finite("holidays", holidays) | finite(NEAR_HOLIDAYS, near)


def _waves(name: str, turns: np.ndarray) -> Columns:
    return {f"{name} sine": np.sin(2 * np.pi * turns), f"{name} cosine": np.cos(2 * np.pi * turns)}
