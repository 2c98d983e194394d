"""Issue one forecast, from the highest rung of the ladder that the data allows.

The rungs: the model (`ok`); the model without an input or the newest readings (`degraded`); a profile (`fallback`).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from forecasting.history import History
from forecasting.models.blending import stretched
from forecasting.models.naive import naive_quantiles, profile_quantiles
from forecasting.recipes.forecaster import Forecaster, recent_origins
from forecasting.recipes.recipe import DECILES, level_column
from forecasting.timeline import Timeline, lay_out
from forecasting.track import Track, local_text
from forecasting.windows import Windows

FALLBACK_MODEL = "seasonal-profile"
USUAL_LATENESS, LEAST_COMPLETE = pd.Timedelta(minutes=30), 0.8
_STALE_HOURS, _STALE_STEPS = 96, 4
_NORMAL_80_WIDTH = 2.563


@dataclass(frozen=True)
class Forecast:
    """`frame` has site, model, origin, time, the quantiles, status and reason."""

    frame: pd.DataFrame
    explanation: dict[str, Any]
    timeline: Timeline

    @property
    def data_through(self) -> pd.Timestamp:
        return self.timeline.data_through

    @cached_property
    def baseline(self) -> pd.DataFrame:
        """The naive forecast for the same times."""
        return issue_naive(self.timeline, DECILES).frame


def issue_forecast(
    model: Forecaster | None,
    history: History,
    track: Track,
    origin: pd.Timestamp,
    as_of: pd.Timestamp | None = None,
) -> Forecast:
    return issue_from(model, lay_out(history, model.track if model else track, origin, as_of or origin))


def issue_from(model: Forecaster | None, timeline: Timeline, levels: tuple[float, ...] = ()) -> Forecast:
    """`levels` add to the deciles of a fallback without a model; a model brings its own."""
    if model is None:
        return _fall_back(timeline, tuple(sorted({*DECILES, *levels})), "no trained model")
    grid, levels = timeline.grid, model.recipe.all_levels
    if not model.members:
        return issue_naive(timeline, levels)
    windows = _newest(timeline)
    if _steps_behind(windows) > max(grid.steps_in(_STALE_HOURS), _STALE_STEPS):
        return _fall_back(timeline, levels, _load_fault(windows))

    prediction = model.predict(timeline)
    outage, reasons = _outage(model, windows)
    quantiles = prediction.quantiles
    if outage:
        width = quantiles[:, levels.index(0.9)] - quantiles[:, levels.index(0.1)]
        added = _NORMAL_80_WIDTH * _outage_error(model, timeline, outage) * (reasons != "")
        quantiles = stretched(
            quantiles, np.hypot(1, added / np.maximum(width, 1e-3 * model.layout.typical_scale))[:, None], levels
        )
    leads, median = grid.targets(timeline.origin)[1], levels.index(0.5)
    explanation: dict[str, Any] = {
        "recipe": model.recipe.name,
        "trained_until": model.cutoff.isoformat(),
        "inputs": list(model.inputs),
        "drivers": model.importances,
        "members": {
            name: {"weight": weight, "trained_weight": trained, "mean_q50": float(values[leads, median].mean())}
            for (name, values), weight, trained in zip(
                prediction.members.items(), prediction.blend.weights, model.blend.weights, strict=True
            )
        },
        "calibration": {"stretch": prediction.blend.stretch, "adapted_on_origins": prediction.adapted_on},
        "missing": sorted(name or "load" for name in outage),
    }
    if len(timeline.documents):
        from forecasting.text.in_view import documents_in_view

        explanation["documents"] = documents_in_view(windows, model.layout.reader, model.recipe.sizes.text_lag)
    return _forecast(
        timeline, model.recipe.name, quantiles, levels, np.where(reasons == "", "ok", "degraded"), reasons, explanation
    )


def issue_naive(timeline: Timeline, levels: tuple[float, ...]) -> Forecast:
    quantiles = naive_quantiles(_caught_up(timeline), levels)[0]
    return _forecast(timeline, "naive", quantiles, levels, "ok", "", {"recipe": "naive"})


def _fall_back(timeline: Timeline, levels: tuple[float, ...], reason: str) -> Forecast:
    quantiles = profile_quantiles(_caught_up(timeline), levels)[0]
    return _forecast(
        timeline, FALLBACK_MODEL, quantiles, levels, "fallback", reason, {"recipe": FALLBACK_MODEL, "reason": reason}
    )


def _newest(timeline: Timeline) -> Windows:
    return Windows(timeline, pd.DatetimeIndex([timeline.origin]))


def _steps_behind(windows: Windows) -> int:
    timeline = windows.timeline
    after_newest = timeline.start + np.flatnonzero(~np.isnan(timeline.load))[-1] + 1
    # Counted by their starts, since the steps that spring skips share one.
    return max(windows.grid.starts(np.arange(after_newest, windows.first[0] - windows.blind + 1)).nunique() - 1, 0)


def _caught_up(timeline: Timeline) -> Windows:
    """The newest window, with a long-silent meter's readings moved up by whole weeks or years."""
    season = timeline.grid.season
    windows = _newest(replace(timeline, start=timeline.start + _steps_behind(_newest(timeline)) // season * season))
    # A site younger than the track's delay has nothing else to go on.
    return windows if not np.isnan(windows.load).all() else _newest(replace(timeline, start=timeline.start - season))


def _load_fault(windows: Windows) -> str:
    timeline = windows.timeline
    cause = f" ({timeline.latest_fault})" if timeline.latest_fault else ""
    if _steps_behind(windows) > 0:
        return f"no good reading since {local_text(timeline.data_through, timeline.site.timezone)}{cause}"
    return f"many of the newest readings are missing or faulty{cause}"


def _outage(model: Forecaster, windows: Windows) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The columns that this origin lacks, by input, and (H,) the reason for each lead that suffers."""
    grid, seen = windows.grid, windows.seen
    outage, reasons = {}, np.full(windows.horizon, "", dtype=object)
    missing = np.isnan(windows.load[0])
    newest_day = slice(seen - grid.steps_in(24), seen)
    is_late = _steps_behind(windows) >= grid.steps_in(USUAL_LATENESS / pd.Timedelta(hours=1))
    if is_late or (~missing[newest_day]).mean() < LEAST_COMPLETE:
        outage[""] = missing & (np.arange(len(missing)) >= seen - grid.season)
        reasons += f"; {_load_fault(windows)}"
    heard = {one.timeline.site.name for one in windows.companions if not np.isnan(one.load[0, newest_day]).all()}
    own, joint = windows.timeline.site.name, model.recipe.joint
    for name in joint if own in joint else ():
        if name != own and name not in heard:
            reasons += f"; no recent readings of {name}"
    leads = grid.targets(windows.origins[0])[1]
    for scale in model.layout.inputs:
        missing = np.isnan(windows.input(scale.name)[0])
        affected = missing[windows.lookback :] if scale.known else np.full(windows.horizon, missing[newest_day].all())
        if affected[leads].any():
            outage[scale.name] = missing & (np.arange(len(missing)) >= newest_day.start)
            reasons[affected] += f"; {scale.name} is missing"
    return outage, np.array([reason[2:] for reason in reasons])


def _outage_error(model: Forecaster, timeline: Timeline, outage: dict[str, np.ndarray]) -> np.ndarray:
    """(H,) how far the same outage would have moved recent forecasts."""
    origins = recent_origins(timeline)
    moved = model.medians(Windows(timeline, origins, outage)) - model.medians(Windows(timeline, origins))
    return np.sqrt((moved**2).mean(axis=0))


def _forecast(
    timeline: Timeline,
    name: str,
    quantiles: np.ndarray,
    levels: tuple[float, ...],
    status: np.ndarray | str,
    reason: np.ndarray | str,
    explanation: dict[str, Any],
) -> Forecast:
    grid = timeline.grid
    times, leads = grid.targets(timeline.origin)
    values = np.sort(quantiles[leads].astype(np.float64), axis=1)
    if not np.isfinite(values).all():
        raise ArithmeticError(
            f"{name} gave a forecast that is not finite for {timeline.site.name!r} at {timeline.origin}."
        )
    if np.nanmin(timeline.load) >= 0:
        values = np.maximum(values, 0)
    frame = pd.DataFrame(
        {
            "site": timeline.site.name,
            "model": name,
            "origin": timeline.origin.tz_convert("UTC").as_unit("us"),
            "time": times,
        }
        | {level_column(level): values[:, index] for index, level in enumerate(levels)}
        | {
            "status": np.broadcast_to(status, grid.horizon)[leads],
            "reason": np.broadcast_to(reason, grid.horizon)[leads],
        }
    )
    return Forecast(frame, explanation, timeline)
