"""Tell the user what a run is doing, and what it did."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from assets.nightly.tables import FORECASTS
from assets.progress import progress
from assets.project import Project
from forecasting.track import local_text
from orchestration.runs import RunOutcome
from orchestration.table_output import print_table

_MOST_ROWS = 12


@contextmanager
def show_progress() -> Iterator[None]:
    handler = logging.StreamHandler(sys.stderr)
    progress.addHandler(handler)
    progress.setLevel(logging.INFO)
    try:
        yield
    finally:
        progress.removeHandler(handler)


def print_outcome(project: Project, outcome: RunOutcome) -> None:
    decisions, issues = outcome.decisions, outcome.issues
    if len(decisions):
        shown = decisions[["site", "track", "candidate_version", "action", "reason"]]
        _section(f"Models: {_counts(decisions['action'])}", shown.rename(columns={"candidate_version": "version"}))
    if len(issues):
        local = [local_text(row.origin, row.timezone) for row in issues.itertuples()]
        worst_first = issues.assign(origin=local).sort_values(
            "status", key=lambda status: status == "ok", kind="stable"
        )
        columns = ["site", "track", "origin", "revision", "model", "status", "reason"]
        _section(f"Forecasts: {_counts(issues['status'])}", worst_first[columns])
    elif outcome.succeeded and FORECASTS.name not in set(outcome.problems["stage"]):
        print("No new forecast: each is already issued, and a revision needs new data before the track's cut-off.")
    if len(outcome.problems):
        problems = outcome.problems.sort_values("is_fault", ascending=False, kind="stable")
        _section("Problems:", problems[["site", "track", "stage", "reason"]].drop_duplicates())
    for check in outcome.failed_checks:
        print(f"Check failed: {check}")
    for crash in outcome.crashes:
        print(crash, file=sys.stderr)
    if outcome.succeeded:
        print(f"The tables are in {project.catalog}")
    else:
        print("wattcast: some of the work failed. The run's log in Dagster has the details.", file=sys.stderr)


def _counts(values: pd.Series) -> str:
    return ", ".join(f"{count} {value}" for value, count in values.value_counts().items())


def _section(title: str, rows: pd.DataFrame) -> None:
    print(title)
    print_table(rows[:_MOST_ROWS])
    print(f"... and {len(rows) - _MOST_ROWS} more\n" if len(rows) > _MOST_ROWS else "")
