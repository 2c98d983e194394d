"""The asset that issues each site's forecast, and then each group's."""

from collections.abc import Iterator
from dataclasses import replace

import dagster as dg
import pandas as pd

from assets.histories import site_names
from assets.nightly.group_forecast import GroupOrder, forecast_group
from assets.nightly.issues import Issued, publish, recent_forecasts
from assets.nightly.site_forecast import Order, Outcome, forecast_site
from assets.nightly.tables import BASELINE_FORECASTS, FORECAST_ISSUES, FORECASTS, TRACKS_BOOKMARK
from assets.previews import table_spec
from assets.resource import ProjectResource
from assets.run_context import Run, no_fault_check
from assets.training.ledger import champions_at
from assets.training.tables import CHAMPIONS, MLFLOW_RUNS
from assets.workers import Failure

_SECONDS_A_SITE = 0.15
_CHECKS = {
    "fresh": "The newest readings that the track expects had arrived, and were good.",
    "complete": "Most of the newest day's readings had arrived, and were good.",
    "plausible": "The model's forecast was near the range of the site's history.",
    "no_drift": "Recent errors and coverage are as in validation.",
}


class ForecastConfig(dg.Config):
    wait_for_late_data: bool = False


def forecasts_asset(issue_days: dg.DailyPartitionsDefinition) -> dg.AssetsDefinition:
    """The partitions depend on the project's time zone and history, so the asset is built for each project."""
    tables = (FORECASTS, BASELINE_FORECASTS, FORECAST_ISSUES)
    deps = ["clean_load", "clean_weather", "clean_text", CHAMPIONS.name, MLFLOW_RUNS.name]

    @dg.multi_asset(
        specs=[table_spec(table, deps, "forecast").replace_attributes(partitions_def=issue_days) for table in tables],
        check_specs=[
            no_fault_check(FORECASTS.name),
            *(dg.AssetCheckSpec(name, asset=FORECASTS.name, description=text) for name, text in _CHECKS.items()),
        ],
    )
    def forecasts(context: dg.AssetExecutionContext, config: ForecastConfig, project: ProjectResource) -> Iterator:
        run = Run.of(context, project)
        lake = run.project.lake
        lake.set_bookmark(TRACKS_BOOKMARK, list(run.project.tracks))
        outcomes, failures = _issue_sites(run, _orders(run, project.now(), config.wait_for_late_data))
        issues = publish(lake, [one.issued for _, one in outcomes if one.issued], run.by_clock, context.run.run_id)
        totals = run.fan_out(forecast_group, _group_orders(run, outcomes), 1.0, "Groups")
        publish(lake, [total for _, total in totals if isinstance(total, Issued)], run.by_clock, context.run.run_id)
        if waiting := [order.site for order, outcome in outcomes if outcome.waiting]:
            run.say(f"Waiting until the deadline for the readings of {len(waiting)} site(s), such as {waiting[0]}")
        yield from (run.materialized(table) for table in tables)
        yield run.record_problems(FORECASTS.name, [*failures, *totals])
        yield from _checks(issues)

    return forecasts


def _orders(run: Run, clock: pd.Timestamp, wait_for_late_data: bool) -> list[Order]:
    project, lake, sites = run.project, run.project.lake, site_names(run.project)
    champions = {key: champion.model for key, champion in champions_at(lake, run.now).items()}
    run_ids = lake.read(MLFLOW_RUNS).set_index(list(MLFLOW_RUNS.key))["mlflow_run_id"].to_dict()
    last_trained = lake.query(
        "select site, track, max(trained_at) as latest from trained_models where trained_at <= ? group by all",
        [run.now],
    ).set_index(["site", "track"])["latest"]
    # A replayed day's origins lie up to two days after its first, in other time zones.
    until = run.now + pd.Timedelta(days=2 if run.replay_day else 0)
    rows = recent_forecasts(lake, sites, until, project.settings.training.drift.origins + 3)
    recent = dict(iter(rows.groupby(["site", "track"])))
    return [
        Order(
            *key,
            now=clock,
            replay_day=run.replay_day,
            wait_for_late_data=wait_for_late_data,
            champion=champions.get(key),
            mlflow_run_id=run_ids.get((*key, champions[key].version)) if key in champions else None,
            last_trained=last_trained.get(key),
            recent=recent.get(key, rows[:0]),
        )
        for key in ((site, track) for site in sites for track in project.tracks)
    ]


def _issue_sites(run: Run, orders: list[Order]) -> tuple[list[tuple[Order, Outcome]], list[tuple[Order, Failure]]]:
    """A site whose work crashed is tried once more, without its champion."""
    results = run.fan_out(forecast_site, orders, _SECONDS_A_SITE, "Forecasts")
    retries = [
        replace(order, champion=None, obstacle=f"the forecast failed: {result.reason}")
        for order, result in results
        if isinstance(result, Failure) and result.trace and order.champion
    ]
    results += run.fan_out(forecast_site, retries, _SECONDS_A_SITE, "Fallbacks")
    outcomes = [(order, result) for order, result in results if isinstance(result, Outcome)]
    failures = [(order, result) for order, result in results if isinstance(result, Failure)]
    return outcomes, failures + [(order, outcome.failure) for order, outcome in outcomes if outcome.failure]


def _group_orders(run: Run, outcomes: list[tuple[Order, Outcome]]) -> list[GroupOrder]:
    by_key = {(order.site, order.track): (order, outcome) for order, outcome in outcomes}
    orders = []
    for group, members in run.project.settings.groups.items():
        for track in run.project.tracks:
            found = {name: by_key[name, track] for name in members if (name, track) in by_key}
            origins = [outcome.origin for _, outcome in found.values()]
            if origins and not any(outcome.waiting for _, outcome in found.values()):
                champions = {name: found[name][0].champion if name in found else None for name in members}
                orders.append(GroupOrder(group, track, max(origins), champions))
    return orders


def _checks(issues: pd.DataFrame) -> Iterator[dg.AssetCheckResult]:
    """Of the forecasts that this run issued."""
    passed = issues.assign(no_drift=~issues["drifted"].astype(bool))
    for name in _CHECKS:
        sites = list(issues.loc[~passed[name].astype(bool), "site"])
        yield dg.AssetCheckResult(
            passed=not sites,
            asset_key=FORECASTS.name,
            check_name=name,
            severity=dg.AssetCheckSeverity.WARN,
            metadata={"checked": len(issues), "failed": len(sites), "sites": sites[:100]},
        )
