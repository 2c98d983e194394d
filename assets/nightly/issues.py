"""Record what is issued, and read it back."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from assets.nightly.checked import worst_status
from assets.nightly.tables import BASELINE_FORECASTS, FORECAST_ISSUES, FORECASTS, with_levels
from assets.provenance import code_version
from assets.settings.operation import LateData
from dbt_like_sql.lake import Lake
from forecasting.track import Track

ROUNDING = 1e-5  # of a forecast's peak: what another thread count or processor may change


@dataclass(frozen=True)
class Issued:
    """One revision of one forecast: its rows of `forecasts`, `baseline_forecasts` and `forecast_issues`."""

    frame: pd.DataFrame
    baseline: pd.DataFrame
    issue: dict[str, Any]


@dataclass(frozen=True)
class Issue:
    """The columns of `forecast_issues` that later runs act on."""

    site: str
    track: str
    origin: pd.Timestamp
    revision: int
    issued_at: pd.Timestamp
    next_due_at: pd.Timestamp
    status: str
    reason: str
    peak_q90: float
    recent_loss_ratio: float
    recent_cover80: float
    drifted: bool


def latest_issues(lake: Lake, as_of: pd.Timestamp) -> dict[tuple[str, str], Issue]:
    """For each site and track, the last revision of the newest origin at or before `as_of`."""
    if FORECAST_ISSUES.name not in lake:
        return {}
    rows = lake.query(
        f"select distinct on (site, track) {', '.join(field.name for field in fields(Issue))} "
        "from forecast_issues where origin <= ? order by site, track, origin desc, revision desc",
        [as_of],
    )
    return {(row["site"], row["track"]): Issue(**row) for row in rows.to_dict("records")}


def recent_forecasts(lake: Lake, sites: Sequence[str], until: pd.Timestamp, origins: int) -> pd.DataFrame:
    """The last revision of the newest `origins` forecasts up to `until`, for each of the sites and its tracks."""
    wanted = lake.query(
        """
        select site, track, origin, max(revision) as revision from forecast_issues
        where origin <= ? and site in (select unnest(?::varchar[]))
        group by site, track, origin
        qualify row_number() over (partition by site, track order by origin desc) <= ?
        """,
        [until, list(sites), origins],
    )
    return lake.query(
        "select * from forecasts semi join wanted using (site, track, origin, revision) "
        "where origin >= ? order by site, track, origin, time",
        [wanted["origin"].min() if len(wanted) else until],
        wanted=wanted,
    )


def describe_issue(frame: pd.DataFrame, track: Track, timezone: str, late: LateData) -> dict[str, Any]:
    """The part of a row of `forecast_issues` that follows from the forecast's rows."""
    row = frame.iloc[0].to_dict()
    following = track.origins(row["origin"], row["origin"] + pd.Timedelta(days=33), timezone)[1]
    status, reason = worst_status(frame)
    return row | {
        "status": status,
        "reason": reason,
        "timezone": timezone,
        "next_origin": following,
        "next_due_at": following + late.deadline,
        "peak_q90": frame["q90"].max(),
        "code_version": code_version(),
    }


def publish(lake: Lake, issued: Sequence[Issued], by_clock: bool, dagster_run_id: str) -> pd.DataFrame:
    """Adds to the three tables in one commit. Returns the new rows of `forecast_issues`."""
    if not issued:
        return pd.DataFrame(columns=FORECAST_ISSUES.column_names)
    clock = pd.Timestamp.now("UTC")
    rows = pd.concat([one.frame for one in issued], ignore_index=True)
    issues = pd.DataFrame([one.issue for one in issued], columns=FORECAST_ISSUES.column_names)
    issues = issues.assign(
        backfilled=issues["cutoff_at"] < clock, by_clock=by_clock, stored_at=clock, dagster_run_id=dagster_run_id
    )
    with lake.transaction():
        lake.append(with_levels(FORECASTS, rows.columns), rows.assign(backfilled=rows["cutoff_at"] < clock))
        lake.append(BASELINE_FORECASTS, pd.concat([one.baseline for one in issued], ignore_index=True))
        lake.append(FORECAST_ISSUES, issues)
    return issues
