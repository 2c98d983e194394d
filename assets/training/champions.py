"""The asset that judges new models."""

import dagster as dg

from assets.resource import ProjectResource
from assets.run_context import Run, no_fault_check
from assets.training.contest import Contest, hold_contest
from assets.training.ledger import champions_at, read_versions, record_decisions
from assets.training.pruning import prune_models
from assets.training.tables import CHAMPIONS, TRAINED_MODELS
from assets.workers import Failure


@dg.asset(
    description=CHAMPIONS.description,
    deps=[TRAINED_MODELS.name],
    group_name="training",
    check_specs=[no_fault_check(CHAMPIONS.name)],
)
def champions(context: dg.AssetExecutionContext, project: ProjectResource) -> dg.MaterializeResult:
    run = Run.of(context, project)
    lake = run.project.lake
    results = run.fan_out(hold_contest, _contests(run), 1.0, "Comparison")
    decisions = [row for _, rows in results if not isinstance(rows, Failure) for row in rows]
    if decisions:
        record_decisions(lake, decisions)
        prune_models(run.project)
    return run.materialized(CHAMPIONS, run.record_problems(CHAMPIONS.name, results))


def _contests(run: Run) -> list[Contest]:
    """Of the models that were never judged, those of each site's newest training."""
    lake = run.project.lake
    judged = set(lake.read(CHAMPIONS)[["site", "track", "candidate_version"]].itertuples(index=False, name=None))
    holders, contests = champions_at(lake, run.now), []
    for (site, track), versions in read_versions(lake, "trained_at <= ?", (run.now,)).items():
        newest = max(model.trained_at for model in versions.values())
        candidates = tuple(
            model
            for model in versions.values()
            if model.trained_at == newest and (site, track, model.version) not in judged
        )
        if candidates and track in run.project.tracks:
            contests.append(Contest(site, track, holders.get((site, track)), candidates))
    return contests
