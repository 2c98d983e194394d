"""The assets that close a night: alerts, and retention."""

import shutil
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg

from assets.nightly.alerting import current_alerts, raise_alerts
from assets.nightly.tables import ALERTS, FORECAST_ISSUES, PROBLEMS
from assets.raw import READABLE_CHECK
from assets.resource import ProjectResource
from assets.run_context import PROJECT_TAG, Run, project_tag
from assets.training.store import STAGES

_MOST_RUNS_DELETED = 200


@dg.asset(
    description=ALERTS.description,
    deps=[FORECAST_ISSUES.name],
    group_name="monitoring",
    check_specs=[dg.AssetCheckSpec("delivered", asset=ALERTS.name)],
)
def alerts(context: dg.AssetExecutionContext, project: ProjectResource) -> dg.MaterializeResult:
    run = Run.of(context, project)
    events = context.instance.all_logs(context.run.run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    checks = (event.get_dagster_event().asset_check_evaluation_data for event in events)
    source_problems = [
        str(check.description) for check in checks if check.check_name == READABLE_CHECK and not check.passed
    ]
    trouble = raise_alerts(run.project, current_alerts(run.project, run.now, source_problems))
    if trouble:
        run.say(f"The webhook did not take the alerts ({trouble}). The next run will send them again.")
    check = dg.AssetCheckResult(passed=not trouble, severity=dg.AssetCheckSeverity.WARN)
    return run.materialized(ALERTS, check)


@dg.asset(deps=[FORECAST_ISSUES.name], group_name="monitoring")
def retention(context: dg.AssetExecutionContext, project: ProjectResource) -> dg.MaterializeResult:
    """Removes old stages, and old Dagster runs with their logs and problems."""
    opened = project.open()
    operation, instance = opened.settings.operation, context.instance
    expired = time.time() - timedelta(days=operation.keep_stages_days).total_seconds()
    stages = [folder for folder in (opened.folder / STAGES).glob("*/*/*") if folder.stat().st_mtime < expired]
    for folder in stages:
        shutil.rmtree(folder)

    before = datetime.now(UTC) - timedelta(days=operation.keep_runs_days)
    old = dg.RunsFilter(created_before=before, tags={PROJECT_TAG: project_tag(opened)})
    runs = instance.get_run_ids(old, limit=_MOST_RUNS_DELETED)
    for run_id in runs:
        instance.delete_run(run_id)
        shutil.rmtree(Path(instance.storage_directory(), run_id), ignore_errors=True)
        # On SQLite, Dagster empties a run's event log and leaves the file as large as it was.
        for file in Path(instance.root_directory).glob(f"history/runs/{run_id}.db*"):
            file.unlink()
    opened.lake.delete(PROBLEMS, "as_of < ?", [project.now() - timedelta(days=operation.keep_runs_days)])
    return dg.MaterializeResult(metadata={"stages_removed": len(stages), "runs_removed": len(runs)})
