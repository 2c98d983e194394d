"""Issue a forecast and check it. A failed check moves it down the ladder; nothing is withheld."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assets.arrivals import expected_through
from forecasting.issuing import LEAST_COMPLETE, USUAL_LATENESS, Forecast, issue_from
from forecasting.recipes.forecaster import Forecaster
from forecasting.timeline import Timeline

STATUSES = ("ok", "degraded", "fallback")
_IMPLAUSIBLE = "the model's forecast lay far outside anything in the site's history"


@dataclass(frozen=True)
class Checks:
    fresh: bool
    complete: bool
    plausible: bool


def issue_checked(
    model: Forecaster | None, timeline: Timeline, levels: tuple[float, ...], obstacle: str | None = None
) -> tuple[Forecast, Checks]:
    """`obstacle` says why there is no model, where there should be one."""
    forecast = issue_from(model, timeline, levels)
    checks = Checks(_is_fresh(timeline), _is_complete(timeline), _is_plausible(forecast))
    if not checks.plausible:
        forecast, obstacle = issue_from(None, timeline, levels), _IMPLAUSIBLE
    frame = forecast.frame
    if obstacle:
        frame = frame.assign(reason=obstacle)
    elif not (checks.fresh and checks.complete) and (frame["status"] == "ok").all():
        frame = frame.assign(status="degraded", reason="some of the newest readings are missing or faulty")
    return replace(forecast, frame=frame), checks


def worst_status(frame: pd.DataFrame) -> tuple[str, str]:
    """With its reason."""
    row = frame.iloc[int(frame["status"].map(STATUSES.index).argmax())]
    return row["status"], row["reason"]


def _is_fresh(timeline: Timeline) -> bool:
    return expected_through(timeline.grid, timeline.origin) - timeline.data_through < USUAL_LATENESS


def _is_complete(timeline: Timeline) -> bool:
    grid = timeline.grid
    end = int(grid.first_unseen(pd.DatetimeIndex([timeline.origin]))[0]) - timeline.start
    day = grid.steps_in(24)
    return bool(np.isfinite(timeline.load[max(end - day, 0) : max(end, 0)]).sum() >= LEAST_COMPLETE * day)


def _is_plausible(forecast: Forecast) -> bool:
    low, high = np.nanmin(forecast.timeline.load), np.nanmax(forecast.timeline.load)
    room = max(high - low, abs(high), abs(low)) or np.inf
    return bool(forecast.frame["q50"].between(low - room, high + room).all())
