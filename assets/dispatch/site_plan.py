"""A site's plan for its newest forecast: the published one if that still stands, or else a new one."""

import hashlib
from dataclasses import dataclass

import pandas as pd

from assets.dispatch.tables import DISPATCH_TABLES
from assets.histories import load_history
from assets.nightly.issues import latest_issues
from assets.nightly.tables import FORECASTS
from assets.project import Project
from dbt_like_sql.lake import Lake
from forecasting.dispatch.forecast_day import first_day, outdoor_temperature
from forecasting.dispatch.problem import Problem
from forecasting.dispatch.production_plan import read_heats
from forecasting.errors import InputError
from forecasting.timeline import lay_out

SECONDS_A_PLAN = 2.0


@dataclass(frozen=True)
class PlanOrder:
    """A trial is not stored, and so may plan a day again that is over."""

    site: str
    track: str
    now: pd.Timestamp
    is_trial: bool


@dataclass(frozen=True)
class SitePlan:
    """Its rows of `dispatch_plan`, `dispatch_load` and `dispatch_summary`."""

    actions: pd.DataFrame
    load: pd.DataFrame
    summary: pd.DataFrame
    is_published: bool


def plan_orders(project: Project, now: pd.Timestamp, is_trial: bool = False) -> list[PlanOrder]:
    first_track = next(iter(project.tracks))
    return [
        PlanOrder(site, plant.track or first_track, now, is_trial) for site, plant in project.settings.dispatch.items()
    ]


def published_plan(lake: Lake, site: str, origin: pd.Timestamp) -> SitePlan | None:
    actions, load, summary = (lake.read(table, "site = ? and origin = ?", [site, origin]) for table in DISPATCH_TABLES)
    return SitePlan(actions, load, summary, is_published=True) if len(summary) else None


def publish_plan(lake: Lake, plan: SitePlan) -> None:
    key = list(plan.summary.iloc[0][["site", "origin"]])
    with lake.transaction():
        for table, rows in zip(DISPATCH_TABLES, (plan.actions, plan.load, plan.summary), strict=True):
            lake.replace(table, rows, "site = ? and origin = ?", key)


def plan_site(project: Project, order: PlanOrder) -> SitePlan:
    site, plant, issues = order.site, project.settings.dispatch[order.site], latest_issues(project.lake, order.now)
    if (issue := issues.get((site, order.track))) is None:
        others = ", ".join(sorted(name for name, track in issues if track == order.track)[:20])
        remedy = f"Name one of {others}, or run `wattcast run`" if others else "Run `wattcast run` first"
        raise InputError(f"There is no forecast of {site!r} on the track {order.track!r} to plan against. {remedy}.")
    where = "site = ? and track = ? and origin = ? and revision = ?"
    forecast = project.lake.read(FORECASTS, where, [site, issue.track, issue.origin, issue.revision])
    intervals, load = first_day(forecast, project.site(site), plant.quantile)
    published = published_plan(project.lake, site, issue.origin)
    if published and order.now >= intervals.end and not order.is_trial:
        return published
    path, reading = plant.production_plan, plant.model_dump(include={"date_format", "sheet", "encoding"})
    heats = read_heats(project.folder / path, plant, intervals, **reading) if path else ()
    fingerprint = f"{_digest(sorted(plant.furnaces))}-{_digest((plant, heats))}"

    if published:
        summary = published.summary.iloc[0]
        # People follow a plan once its day has begun, so from then on a revised forecast does not replace it.
        is_outdated = summary["revision"] < issue.revision and issue.issued_at <= intervals.start
        if summary["fingerprint"] == fingerprint and not is_outdated:
            return published

    outdoor = None
    if plant.households:
        history = load_history(project, project.settings.groups.get(site, [site])[0])
        timeline = lay_out(history, project.tracks[issue.track], issue.origin, order.now)
        outdoor = outdoor_temperature(timeline, plant.outdoor_temperature, intervals)
    # A day that is over is planned as of its forecast's issue.
    not_before = order.now if order.now < intervals.end else issue.issued_at
    forecast_used = {"track": issue.track, "revision": issue.revision, "quantile": plant.quantile}
    actions, loads, summary = _solve(
        Problem(plant, intervals, load, heats, outdoor, not_before), published, forecast_used
    )
    tables = actions, loads, summary.assign(**forecast_used, fingerprint=fingerprint)
    actions, loads, summary = (
        rows.assign(site=site, origin=issue.origin)[table.column_names]
        for table, rows in zip(DISPATCH_TABLES, tables, strict=True)
    )
    return SitePlan(actions, loads, summary, is_published=False)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def _solve(
    problem: Problem, published: SitePlan | None, forecast_used: dict[str, object]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    from forecasting.dispatch import held_heats, optimiser, replanning, results

    if published and published.summary.iloc[0][list(forecast_used)].to_dict() == forecast_used:
        same_furnaces = published.summary["fingerprint"].iloc[0].startswith(_digest(sorted(problem.plant.furnaces)))
        load = published.load["load_before"].to_numpy()
        problem = replanning.with_heats_moved(problem, published.actions, load, same_furnaces)
    problem, note = held_heats.with_heats_in_place(problem)
    plan = replanning.optimise_rest(problem, published.actions) if published else optimiser.optimise(problem)
    summary = results.summary_table(problem, plan).assign(note=note)
    return results.action_table(problem, plan), results.load_table(problem, plan), summary
