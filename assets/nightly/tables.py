"""The tables that the nightly run writes. Their rows are only ever added to."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from assets.training.tables import DAGSTER_RUN, SITE, TRACK
from dbt_like_sql.lake import Column, Table

if TYPE_CHECKING:
    import pandas as pd

TRACKS_BOOKMARK = "forecast_tracks"  # lets `status` know them without the cost of reading the settings

_ORIGIN = Column("origin", "TIMESTAMPTZ", "The track's issue time. No reading from this time on was used.")
_ISSUE = (SITE, TRACK, _ORIGIN, Column("revision", "INTEGER", "From 0. Late data leads to a further revision."))
_ISSUE_KEY = tuple(column.name for column in _ISSUE)
_TIME = Column("time", "TIMESTAMPTZ", "The start of the interval that is forecast.")
_PROVENANCE = (
    Column("issued_at", "TIMESTAMPTZ", "Only what had arrived by this time was used."),
    Column("data_through", "TIMESTAMPTZ", "The end of the last good reading that was used."),
    Column("model", "VARCHAR", "The recipe, or seasonal-profile for a fallback, or sum-of-members for a group."),
    Column("model_version", "INTEGER", "As in trained_models; null for a fallback or a group."),
    Column("mlflow_run_id", "VARCHAR", "The model's MLflow run; null if it had not been mirrored yet."),
    Column("status", "VARCHAR", "ok, degraded (something was missing) or fallback (no model could be used)."),
    Column("reason", "VARCHAR", "Why the status is not ok."),
    Column("cutoff_at", "TIMESTAMPTZ", "No revision is issued after this time."),
    Column("backfilled", "BOOLEAN", "Whether it was written after cutoff_at by the clock, too late to act on."),
)


def _quantiles(names: Iterable[str]) -> tuple[Column, ...]:
    return tuple(
        Column(name, "DOUBLE", f"The load stays below this with a chance of {int(name[1:])}%, in the site's unit.")
        for name in names
    )


_DECILES = _quantiles(f"q{percent}" for percent in range(10, 100, 10))

FORECASTS = Table(
    "forecasts",
    "Every forecast that was issued, with every revision.",
    (*_ISSUE, _TIME, Column("time_end", "TIMESTAMPTZ", "The end of that interval."), *_DECILES, *_PROVENANCE),
    (*_ISSUE_KEY, "time"),
)

BASELINE_FORECASTS = Table(
    "baseline_forecasts",
    "What the naive baseline forecast from the same data, for comparison.",
    (*_ISSUE, _TIME, *_DECILES),
    (*_ISSUE_KEY, "time"),
)

FORECAST_ISSUES = Table(
    "forecast_issues",
    "One row for each forecast and revision: its worst status, its checks, and what it takes to explain it.",
    (
        *_ISSUE,
        *_PROVENANCE,
        Column("by_clock", "BOOLEAN", "Whether it came from a live run, and not from --as-of or a backfill."),
        Column("timezone", "VARCHAR", "The site's time zone."),
        Column("next_origin", "TIMESTAMPTZ", "The track's next issue time."),
        Column("next_due_at", "TIMESTAMPTZ", "The deadline of that next forecast."),
        Column("peak_q90", "DOUBLE", "The highest q90."),
        Column("fresh", "BOOLEAN", "Whether the newest readings that the track expects were there, and good."),
        Column("complete", "BOOLEAN", "Whether most of the newest day's readings were there, and good."),
        Column("plausible", "BOOLEAN", "Whether the model's forecast was near the range of the site's history."),
        Column("recent_loss_ratio", "DOUBLE", "Recent forecasts' loss, less one odd day, over that in validation."),
        Column("recent_cover80", "DOUBLE", "The share of recent actuals between q10 and q90."),
        Column("drifted", "BOOLEAN", "Whether either of the two calls for retraining."),
        Column("explanation", "VARCHAR", "Inputs, members, weights and calibration, as JSON."),
        Column("settings", "VARCHAR", "The site, track and cleaning rules in force, as JSON."),
        Column("code_version", "VARCHAR", "Wattcast's version, and a hash of its forecasting code."),
        Column("stored_at", "TIMESTAMPTZ", "When it was written, by the clock."),
        DAGSTER_RUN,
    ),
    _ISSUE_KEY,
)

PROBLEMS = Table(
    "problems",
    "Each time that a stage gave no result for a site. The other sites went on.",
    (
        SITE,
        TRACK,
        Column("as_of", "TIMESTAMPTZ", "The as-of time of the run."),
        Column("stage", "VARCHAR", "The asset."),
        Column("reason", "VARCHAR", "What went wrong."),
        Column("is_fault", "BOOLEAN", "True for a bug or a crash, which fails the run; false for too little data."),
    ),
    ("site", "track", "as_of", "stage"),
)

ALERTS = Table(
    "alerts",
    "Each alert, raised once.",
    (
        SITE,
        TRACK,
        Column("raised_for", "TIMESTAMPTZ", "The forecast's origin, or the as-of time of a failure."),
        Column("kind", "VARCHAR", "failure, source, fallback, drift or peak."),
        Column("message", "VARCHAR", "What happened."),
        Column("pending", "BOOLEAN", "Whether the webhook has yet to accept it."),
    ),
    ("site", "track", "raised_for", "kind"),
)


def is_quantile(column: str) -> bool:
    return column[0] == "q" and column[1:].isdigit()


def whole_quantiles(forecasts: "pd.DataFrame") -> list[str]:
    """The quantile columns that every row has: a level may have been added since some were stored."""
    return [name for name in forecasts if is_quantile(name) and forecasts[name].notna().all()]


def level_of(column: str) -> float:
    return int(column[1:]) / 100


def with_levels(table: Table, columns: Iterable[str]) -> Table:
    """The table with any further quantile columns among `columns`, such as q05."""
    extra = sorted(name for name in columns if is_quantile(name) and name not in table.column_names)
    return replace(table, columns=(*table.columns, *_quantiles(extra)))
