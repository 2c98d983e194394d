"""Find a past forecast, and issue it again from the model, data and settings of its time."""

import json
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from assets.histories import load_history
from assets.nightly.checked import issue_checked
from assets.nightly.tables import FORECAST_ISSUES, FORECASTS, level_of, whole_quantiles
from assets.project import Project
from assets.provenance import ForecastSettings
from assets.training.companions import with_companions
from assets.training.ledger import read_versions
from forecasting.errors import InputError
from forecasting.groups import GROUP_MODEL, forecast_total
from forecasting.timeline import lay_out

_ONE_ISSUE = "site = ? and track = ? and origin = ? and revision = ?"


def find_issues(project: Project, site: str, day: date, track: str | None, revision: int | None) -> list[Any]:
    """Rows of `forecast_issues` with an origin on that local day: for each track the last revision, or the given."""
    issues = project.lake.read(FORECAST_ISSUES, "site = ? and track = coalesce(?, track)", [site, track])
    if issues.empty:
        on_track = f" on the track {track!r}" if track else ""
        raise InputError(f"There is no forecast for {site!r}{on_track}. `wattcast status` lists the sites and tracks.")
    days = issues["origin"].dt.tz_convert(issues["timezone"].iloc[-1]).dt.date
    if (issues := issues[days == day]).empty:
        nearest = min(days, key=lambda other: abs(other - day))
        raise InputError(f"No forecast for {site!r} was issued on {day}. The nearest is from {nearest}.")
    if revision is not None and not (issues["revision"] == revision).any():
        raise InputError(f"That forecast has no revision {revision}. The last is {issues['revision'].max()}.")
    chosen = issues if revision is None else issues[issues["revision"] == revision]
    return list(chosen.drop_duplicates("track", keep="last").itertuples())


def stored_forecast(project: Project, issue: Any, site: str | None = None, revision: int | None = None) -> pd.DataFrame:
    key = [site or issue.site, issue.track, issue.origin, issue.revision if revision is None else revision]
    return project.lake.read(FORECASTS, _ONE_ISSUE, key)


def reproduction_error(project: Project, issue: Any) -> float:
    """The largest difference from the stored quantiles, as a share of the largest of them."""
    stored = stored_forecast(project, issue)
    columns = whole_quantiles(stored)
    levels = tuple(map(level_of, columns))
    again = _total_again(project, issue) if issue.model == GROUP_MODEL else _site_again(project, issue, levels)
    if len(again) != len(stored):
        return np.inf
    difference = np.abs(again[columns].to_numpy() - stored[columns].to_numpy()).max()
    return float(difference / (stored[columns].abs().max(axis=None) or 1))


def _site_again(project: Project, issue: Any, levels: tuple[float, ...]) -> pd.DataFrame:
    settings, model = ForecastSettings.parse(json.loads(issue.settings)), None
    history = load_history(project, issue.site, issue.stored_at)
    history = replace(history, site=settings.site, cleaning=settings.cleaning)
    if pd.notna(issue.model_version):
        version = read_versions(project.lake, "site = ?", (issue.site,))[issue.site, issue.track][issue.model_version]
        if obstacle := version.obstacle(project.folder, settings.track):
            raise InputError(f"The forecast cannot be reproduced: {obstacle}. Restore {project.folder / version.path}.")
        model = version.load(project.folder)
        history = with_companions(project, history, model.recipe, issue.stored_at)
    timeline = lay_out(history, model.track if model else settings.track, issue.origin, issue.issued_at)
    return issue_checked(model, timeline, levels)[0].frame


def _total_again(project: Project, issue: Any) -> pd.DataFrame:
    explanation = json.loads(issue.explanation)
    members = [stored_forecast(project, issue, *member) for member in explanation["revisions"].items()]
    return forecast_total(members, {level_of(name): one for name, one in explanation["spread_factors"].items()})
