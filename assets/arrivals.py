"""When the readings that a forecast waits for had arrived, and so when a live run would have issued it."""

import pandas as pd

from assets.settings.operation import LateData
from forecasting.cleaning import native_step
from forecasting.cleaning.grid import RUN_THAT_CHANGES_THE_STEP
from forecasting.grid import Grid
from forecasting.history import History
from forecasting.issuing import USUAL_LATENESS


def expected_through(grid: Grid, origin: pd.Timestamp) -> pd.Timestamp:
    """The end of the newest reading that has usually arrived by the origin."""
    return grid.starts(grid.first_unseen(pd.DatetimeIndex([origin])))[0]


def arrivals(history: History, grid: Grid, origins: pd.DatetimeIndex) -> list[pd.Timestamp | None]:
    """For each origin, when the newest readings that it expects first arrived; None if they have not."""
    times, available = history.readings["time"], history.readings["available_at"]
    newest = times.drop_duplicates().nlargest(RUN_THAT_CHANGES_THE_STEP)
    slack = max(native_step(times), native_step(newest), USUAL_LATENESS)
    found = (available[times.between(expected_through(grid, o) - slack, o, "left")].min() for o in origins)
    return [None if pd.isna(arrival) else arrival for arrival in found]


def issue_times(history: History, grid: Grid, origins: pd.DatetimeIndex, late: LateData) -> list[pd.Timestamp]:
    """As soon as the readings are there or, if they miss the cut-off, at the deadline."""
    return [
        max(origin, arrival) if arrival and arrival <= origin + late.cutoff else origin + late.deadline
        for origin, arrival in zip(origins, arrivals(history, grid, origins), strict=True)
    ]
