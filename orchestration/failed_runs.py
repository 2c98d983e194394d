"""What follows a run that broke off, whether the daemon or the command line started it."""

import shutil
from contextlib import suppress

import dagster as dg
import pandas as pd

from assets.catalog import publish
from assets.nightly.alerting import Alert, post, raise_alerts
from assets.nightly.tables import FORECASTS
from assets.project import Project
from assets.run_context import PROJECT_TAG, project_tag
from dbt_like_sql.errors import LakeError
from orchestration.jobs import NIGHTLY

_LEAST_FREE_BYTES = 20_000_000


def salvage(project: Project, instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """Alerts, and publishes what was stored. Returns whether tonight's forecasts have yet to be issued."""
    steps = {step.step_key: step.status and step.status.value for step in instance.get_run_step_stats(run.run_id)}
    failed = [name for name, status in steps.items() if status == "FAILURE"]
    if failed == ["heartbeat"]:
        return False  # it fails for the faults of single sites, which have their own alerts
    # The error itself stays in Dagster, since its text could hold an address with a password.
    message = f"the {run.job_name} run {run.run_id} failed in {', '.join(failed) or 'its process'}"
    raise_alerts(project, [Alert("", "", pd.Timestamp.now("UTC"), "failure", message)])
    if not project.lake.row_count("clean_load"):
        return False
    with suppress(LakeError):  # the run has already failed for the same cause
        publish(project)
    return run.job_name == NIGHTLY and steps.get(FORECASTS.name) != "SUCCESS"


def blame_full_disk(project: Project) -> None:
    """Call after a failure. A full disk shows as all kinds of error, and leaves no room to store an alert."""
    if shutil.disk_usage(project.folder).free < _LEAST_FREE_BYTES:
        message = f"The disk of {project.folder} is full. Free some space and run again; nothing stored is lost."
        post(project, pd.DataFrame([Alert("", "", pd.Timestamp.now("UTC"), "failure", message)]))
        raise LakeError(message)


def close_killed_runs(project: Project, instance: dg.DagsterInstance) -> None:
    """Call with the project's lock held: any other run of the command line that seems to be going is then dead."""
    unfinished = dg.RunsFilter(
        statuses=[dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTED],
        tags={PROJECT_TAG: project_tag(project)},
    )
    for run in instance.get_runs(unfinished):
        if run.remote_job_origin is None:
            instance.report_run_failed(run, "Its process was killed.")
