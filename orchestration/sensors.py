"""What the daemon reacts to: new files, drift, missed days and failed runs."""

from pathlib import Path
from typing import Any

import dagster as dg
import pandas as pd

from assets.ingestion.files import has_new_files
from assets.project import Project
from assets.training.due import due_trainings
from orchestration.catch_up import missed_days
from orchestration.failed_runs import salvage
from orchestration.jobs import FORECAST, NIGHTLY, RETRAIN
from orchestration.schedules import tonight

_RUNNING = dg.DefaultSensorStatus.RUNNING
_AFTER_FAILURE = pd.Timedelta(minutes=30)
_ENDED = (dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.CANCELED)


def build_sensors(folder: Path, jobs: dict[str, Any]) -> list[dg.SensorDefinition]:
    @dg.sensor(job=jobs[NIGHTLY], minimum_interval_seconds=60, default_status=_RUNNING)
    def new_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Ingests files as they arrive, which issues a forecast that waited, or a revision up to the cut-off."""
        project = Project.open(folder)
        if not has_new_files(project):
            return dg.SkipReason("No new or changed file.")
        for last in context.instance.get_run_records(dg.RunsFilter(job_name=NIGHTLY), limit=1):
            is_recent = pd.Timestamp.now("UTC") - last.create_timestamp < _AFTER_FAILURE
            if is_recent and last.dagster_run.status not in _ENDED:
                return dg.SkipReason("The last run is still going, or has just failed.")
        return tonight(project, wait_for_late_data=True)

    @dg.sensor(job=jobs[RETRAIN], minimum_interval_seconds=600, default_status=_RUNNING)
    def drift() -> dg.RunRequest | dg.SkipReason:
        """Retrains the sites whose error or coverage has drifted."""
        now = pd.Timestamp.now("UTC")
        drifted = [one for one in due_trainings(Project.open(folder), now) if "drift" in one.triggers.values()]
        if not drifted:
            return dg.SkipReason("No site has drifted since it was last trained.")
        return dg.RunRequest(f"{now:%Y-%m-%d} {len(drifted)} {drifted[0].site}")

    @dg.sensor(job=jobs[NIGHTLY], minimum_interval_seconds=600, default_status=_RUNNING)
    def catch_up() -> list[dg.RunRequest] | dg.SkipReason:
        """After downtime a schedule fires its latest tick only. This forecasts the days before that."""
        days = missed_days(Project.open(folder), pd.Timestamp.now("UTC"))
        return [dg.RunRequest(str(day), partition_key=str(day)) for day in days] or dg.SkipReason("No day is missing.")

    @dg.run_failure_sensor(request_job=jobs[FORECAST], default_status=_RUNNING)
    def failed_run(context: dg.RunFailureSensorContext) -> dg.RunRequest | None:
        """Alerts and, if the nightly run broke off, forecasts from what is stored."""
        project, run = Project.open(folder), context.dagster_run
        must_forecast = salvage(project, context.instance, run)
        return tonight(project, wait_for_late_data=False, run_key=run.run_id) if must_forecast else None

    return [new_files, drift, catch_up, failed_run]
