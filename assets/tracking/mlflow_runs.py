"""The asset that mirrors models and decisions to MLflow."""

import dagster as dg

from assets.resource import ProjectResource
from assets.run_context import Run
from assets.tracking.location import is_local, mlflow_url
from assets.tracking.mirror import MirrorError, mirror
from assets.training.tables import CHAMPIONS, MLFLOW_RUNS

_MOST_LINKS = 25


@dg.asset(
    description=MLFLOW_RUNS.description,
    deps=[CHAMPIONS.name],
    group_name="training",
    kinds={"mlflow"},
    check_specs=[dg.AssetCheckSpec("up_to_date", asset=MLFLOW_RUNS.name)],
)
def mlflow_runs(context: dg.AssetExecutionContext, project: ProjectResource) -> dg.MaterializeResult:
    run = Run.of(context, project)
    links, problems = {}, []
    try:
        for row in mirror(run.project)[:_MOST_LINKS].itertuples():
            links[f"{row.mlflow_model} v{row.mlflow_version}"] = dg.MetadataValue.url(row.url)
        links["MLflow"] = dg.MetadataValue.url(mlflow_url(run.project))
    except MirrorError as error:
        context.log.warning(str(error))
        # A server may be down for a night. The project's own database has no such excuse.
        problems.append(("", "", str(error), is_local(run.project)))
    run.store_problems(MLFLOW_RUNS.name, problems)
    check = dg.AssetCheckResult(passed=not problems, severity=dg.AssetCheckSeverity.WARN)
    return run.materialized(MLFLOW_RUNS, check, **links)
