"""What the daemon reacts to: new files, drift, missed days and failed runs."""

from pathlib import Path
from typing import Any

import dagster as dg
import pandas as pd

from assets.ingestion.files import has_new_files
from assets.project import Project
from assets.run_context import PROJECT_TAG
from assets.training.due import due_trainings
from orchestration.catch_up import missed_days, overdue_since
from orchestration.failed_runs import salvage
from orchestration.jobs import FORECAST, NIGHTLY, RETRAIN
from orchestration.schedules import tonight

_RUNNING = dg.DefaultSensorStatus.RUNNING
_PATIENCE = pd.Timedelta(minutes=30)
_BUSY = dg.SkipReason("The last run is still going, or has just failed.")
_ENDED = (dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.CANCELED)


def build_sensors(folder: Path, jobs: dict[str, Any]) -> list[dg.SensorDefinition]:
    def is_busy(instance: dg.DagsterInstance) -> bool:
        ours = dg.RunsFilter(job_name=NIGHTLY, tags={PROJECT_TAG: jobs[NIGHTLY].tags[PROJECT_TAG]})
        return any(
            last.dagster_run.status not in _ENDED and pd.Timestamp.now("UTC") - last.create_timestamp < _PATIENCE
            for last in instance.get_run_records(ours, limit=1)
        )

    @dg.sensor(job=jobs[NIGHTLY], minimum_interval_seconds=60, default_status=_RUNNING)
    def new_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Ingests files as they arrive, which issues a forecast that waited, or a revision up to the cut-off."""
        project = Project.open(folder)
        if not has_new_files(project):
            return dg.SkipReason("No new or changed file.")
        return _BUSY if is_busy(context.instance) else tonight(project, wait_for_late_data=True)

    @dg.sensor(job=jobs[RETRAIN], minimum_interval_seconds=600, default_status=_RUNNING)
    def drift() -> dg.RunRequest | dg.SkipReason:
        """Retrains the sites whose error or coverage has drifted."""
        now = pd.Timestamp.now("UTC")
        drifted = [one for one in due_trainings(Project.open(folder), now) if "drift" in one.triggers.values()]
        if not drifted:
            return dg.SkipReason("No site has drifted since it was last trained.")
        return dg.RunRequest(f"{now:%Y-%m-%d} {len(drifted)} {drifted[0].site}")

    @dg.sensor(job=jobs[NIGHTLY], minimum_interval_seconds=120, default_status=_RUNNING)
    def catch_up(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Forecasts the days that were missed, in order and once each, and then today's if that is overdue."""
        project, now = Project.open(folder), pd.Timestamp.now("UTC")
        if is_busy(context.instance):
            return _BUSY
        if day := next((day for day in map(str, missed_days(project, now)) if day > (context.cursor or "")), None):
            context.update_cursor(day)
            return dg.RunRequest(day, partition_key=day)
        if due_at := overdue_since(project, now):
            return tonight(project, wait_for_late_data=False, run_key=f"due {due_at.isoformat()}")
        return dg.SkipReason("No forecast is missing.")

    @dg.run_failure_sensor(request_job=jobs[FORECAST], default_status=_RUNNING)
    def failed_run(context: dg.RunFailureSensorContext) -> dg.RunRequest | None:
        """Alerts and, if the nightly run broke off, forecasts from what is stored."""
        project, run = Project.open(folder), context.dagster_run
        must_forecast = salvage(project, context.instance, run)
        return tonight(project, wait_for_late_data=False, run_key=run.run_id) if must_forecast else None

    return [new_files, drift, catch_up, failed_run]
