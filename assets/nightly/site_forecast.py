"""What a worker does for one site and track: decide whether a forecast or a revision is due, and issue it."""

from dataclasses import asdict, dataclass
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from assets.arrivals import arrivals, issue_times
from assets.histories import load_history
from assets.nightly.checked import Checks, issue_checked
from assets.nightly.drift import Drift, measure_drift
from assets.nightly.issues import ROUNDING, Issued, describe_issue
from assets.project import Project
from assets.provenance import ForecastSettings, to_json
from assets.training.companions import with_companions
from assets.training.due import configured_recipes
from assets.training.ledger import ModelVersion
from assets.workers import Failure, attempt
from forecasting.evaluation import with_actuals
from forecasting.features.lasting_breaks import lasting_breaks
from forecasting.history import History
from forecasting.issuing import Forecast
from forecasting.recipes.recipe import DECILE_COLUMNS
from forecasting.timeline import Timeline, grid_of, lay_out
from forecasting.track import from_wall, to_wall
from forecasting.windows import Windows


@dataclass(frozen=True)
class Order:
    """`recent` holds the last revision of the latest stored forecasts.

    With a `replay_day`, that day's forecast is issued as a live run would have, and `now` is only the clock.
    An `obstacle` rules the champion out.
    """

    site: str
    track: str
    now: pd.Timestamp
    replay_day: date | None
    wait_for_late_data: bool
    champion: ModelVersion | None
    mlflow_run_id: str | None
    last_trained: pd.Timestamp | None
    recent: pd.DataFrame
    obstacle: str | None = None


@dataclass(frozen=True)
class Outcome:
    """`issued` is None where nothing was due. `failure` is the champion's, for which a fallback stood in."""

    origin: pd.Timestamp
    issued: Issued | None = None
    failure: Failure | None = None
    waiting: bool = False


def forecast_site(project: Project, order: Order) -> Outcome:
    history, track = load_history(project, order.site), project.tracks[order.track]
    late = project.settings.operation.late_data(order.track)
    until = min(_end_of(order.replay_day, history.site.timezone), order.now) if order.replay_day else order.now
    grid = grid_of(history.seen_from(until, until), track)
    origin, as_of = grid.track.latest_origin(until, grid.timezone), order.now
    origins = pd.DatetimeIndex([origin])
    stored = order.recent[order.recent["origin"] == origin]

    if order.replay_day:
        if len(stored) or origin.tz_convert(grid.timezone).date() != order.replay_day:
            return Outcome(origin)
        as_of = min(*issue_times(history, grid, origins, late), order.now)
    elif len(stored) and not stored["issued_at"].iloc[0] < as_of <= origin + late.cutoff:
        return Outcome(origin)
    history = history.seen_from(origin, as_of)
    # By the local clock, as the schedule at the deadline is.
    waited = to_wall(as_of, grid.timezone) - to_wall(origin, grid.timezone)
    may_wait = order.wait_for_late_data and stored.empty and waited < late.deadline
    if may_wait and arrivals(history, grid, origins) == [None]:
        return Outcome(origin, waiting=True)

    forecast, checks, used, failure = _climb_down(project, order, history, origin, as_of)
    frame = forecast.frame.assign(
        track=order.track,
        time_end=forecast.timeline.grid.ends(pd.DatetimeIndex(forecast.frame["time"])),
        revision=stored["revision"].iloc[0] + 1 if len(stored) else 0,
        issued_at=as_of,
        data_through=forecast.data_through,
        model_version=used and used.version,
        mlflow_run_id=used and order.mlflow_run_id,
        cutoff_at=origin + late.cutoff,
    )
    if _is_same(frame, stored):
        return Outcome(origin, failure=failure)
    settings = ForecastSettings(history.site, track, history.cleaning)
    issue = describe_issue(frame, grid.track, grid.timezone, late) | asdict(checks)
    issue |= asdict(_drift(project, order, history, forecast.timeline))
    issue |= {"explanation": to_json(forecast.explanation), "settings": to_json(settings)}
    baseline = forecast.baseline.assign(track=order.track, revision=issue["revision"])
    return Outcome(origin, Issued(frame, baseline, issue), failure)


def _climb_down(
    project: Project, order: Order, history: History, origin: pd.Timestamp, as_of: pd.Timestamp
) -> tuple[Forecast, Checks, ModelVersion | None, Failure | None]:
    """The forecast, its checks, the model that made it, and why the champion could not."""
    track, champion, failure = project.tracks[order.track], order.champion, None
    levels = configured_recipes(project)[0].levels
    obstacle = order.obstacle or (champion.obstacle(project.folder, track) if champion else None)
    if champion and not obstacle:
        result = attempt(partial(_issue_from_champion, project, history, origin, as_of, levels), champion)
        if not isinstance(result, Failure):
            forecast, checks = result
            return forecast, checks, champion if (forecast.frame["status"] != "fallback").all() else None, None
        obstacle, failure = f"version {champion.version} failed: {result.reason}", result
    return *issue_checked(None, lay_out(history, track, origin, as_of), levels, obstacle), None, failure


def _issue_from_champion(
    project: Project,
    history: History,
    origin: pd.Timestamp,
    as_of: pd.Timestamp,
    levels: tuple[float, ...],
    champion: ModelVersion,
) -> tuple[Forecast, Checks]:
    model = champion.load(project.folder)
    history = with_companions(project, history, model.recipe)
    return issue_checked(model, lay_out(history, model.track, origin, as_of), levels)


def _drift(project: Project, order: Order, history: History, timeline: Timeline) -> Drift:
    past = order.recent[order.recent["origin"] < timeline.origin]
    if past.empty or not order.champion:
        return Drift()
    scored, settings = with_actuals(past, history, timeline.grid.track), project.settings.training.drift
    has_new_level = bool(lasting_breaks(Windows(timeline, pd.DatetimeIndex([timeline.origin]))).certainty.any())
    return measure_drift(scored, order.champion.pinball, order.last_trained, settings, has_new_level)


def _is_same(frame: pd.DataFrame, stored: pd.DataFrame) -> bool:
    new, old = frame[DECILE_COLUMNS], stored[DECILE_COLUMNS]
    same_statuses = list(frame["status"]) == list(stored["status"])
    return same_statuses and np.allclose(new, old, rtol=0, atol=ROUNDING * old.abs().max(axis=None))


def _end_of(day: date, timezone: str) -> pd.Timestamp:
    return from_wall(pd.DatetimeIndex([day]) + pd.Timedelta(days=1), timezone)[0] - pd.Timedelta(microseconds=1)
