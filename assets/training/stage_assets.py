"""The assets from features to trained models."""

import math
from collections.abc import Callable

import dagster as dg
import pandas as pd
from pydantic import Field

from assets.resource import ProjectResource
from assets.run_context import Run, no_fault_check
from assets.training import steps
from assets.training.candidates import untrained
from assets.training.due import due_trainings
from assets.training.ledger import numbered
from assets.training.tables import COMPONENTS, FEATURES, SELECTED_FEATURES, TRAINED_MODELS
from assets.workers import Failure
from dbt_like_sql.lake import Table

_REFERENCE_CHECK = "matches_reference_library"
_REFERENCE_TOLERANCE = 1e-3  # standard deviations of the window


class TrainingConfig(dg.Config):
    demand: str | None = Field(None, description='"request" retrains every site; "schedule" those with a new origin.')


def _stage(table: Table, deps: list[str], *checks: dg.AssetCheckSpec) -> Callable:
    return dg.asset(
        name=table.name,
        description=table.description,
        deps=deps,
        group_name="training",
        kinds={"parquet"},
        check_specs=[no_fault_check(table.name), *checks],
    )


@_stage(FEATURES, ["clean_load", "clean_weather", "clean_text"])
def features(
    context: dg.AssetExecutionContext, config: TrainingConfig, project: ProjectResource
) -> dg.MaterializeResult:
    run = Run.of(context, project)
    results = run.fan_out(steps.build_features, due_trainings(run.project, run.now, config.demand), 0.3, "Features")
    return _store(run, FEATURES, results)


@_stage(SELECTED_FEATURES, [FEATURES.name])
def selected_features(context: dg.AssetExecutionContext, project: ProjectResource) -> dg.MaterializeResult:
    run = Run.of(context, project)
    return _store(
        run, SELECTED_FEATURES, run.fan_out(steps.select_features, untrained(run.project, run.now), 0.3, "Selection")
    )


@_stage(
    COMPONENTS,
    [SELECTED_FEATURES.name],
    dg.AssetCheckSpec(
        _REFERENCE_CHECK,
        asset=COMPONENTS.name,
        description="One sampled window, against vmdpy, PyEMD or statsmodels, in its standard deviations.",
    ),
)
def components(context: dg.AssetExecutionContext, project: ProjectResource) -> dg.MaterializeResult:
    run = Run.of(context, project)
    results = run.fan_out(steps.decompose, untrained(run.project, run.now, "selection"), 0.5, "Decomposition")
    sample = [candidate for candidate, rows in results if not isinstance(rows, Failure) and len(rows)][:1]
    for candidate, difference in run.fan_out(steps.compare_with_reference, sample, 0, "Reference"):
        found = {"error": difference.reason} if isinstance(difference, Failure) else {"difference": difference}
        sampled = {"site": candidate.site, "recipe": candidate.recipe, "trained_at": candidate.trained_at.isoformat()}
        run.project.lake.set_bookmark(_REFERENCE_CHECK, sampled | found)
    return _store(run, COMPONENTS, results, _reference_check(run.project.lake.bookmark(_REFERENCE_CHECK)))


def _reference_check(comparison: dict | None) -> dg.AssetCheckResult:
    """The last comparison stands until the next, so that a night without training does not turn a failure green."""
    if comparison is None:
        return dg.AssetCheckResult(passed=True, check_name=_REFERENCE_CHECK, description="No recipe decomposes.")
    passed = comparison.get("difference", math.inf) <= _REFERENCE_TOLERANCE
    return dg.AssetCheckResult(
        passed=passed, check_name=_REFERENCE_CHECK, metadata=comparison | {"tolerance": _REFERENCE_TOLERANCE}
    )


@_stage(TRAINED_MODELS, [COMPONENTS.name])
def trained_models(context: dg.AssetExecutionContext, project: ProjectResource) -> dg.MaterializeResult:
    run = Run.of(context, project)
    if candidates := untrained(run.project, run.now, "components"):
        run.say(f"Training {len(candidates)} model(s)")
    results = run.fan_out(steps.train, candidates, 4.5, "Training")
    rows = numbered(run.project.lake, _rows(TRAINED_MODELS, results), TRAINED_MODELS.name, "version")
    run.project.lake.append(TRAINED_MODELS, rows.assign(dagster_run_id=context.run.run_id))
    return run.materialized(TRAINED_MODELS, run.record_problems(TRAINED_MODELS.name, results))


def _rows(table: Table, results: list) -> pd.DataFrame:
    frames = [rows for _, rows in results if not isinstance(rows, Failure) and len(rows)]
    return (pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()).reindex(columns=table.column_names)


def _store(run: Run, table: Table, results: list, *checks: dg.AssetCheckResult) -> dg.MaterializeResult:
    run.project.lake.upsert(table, _rows(table, results), on=FEATURES.key)
    return run.materialized(table, run.record_problems(table.name, results), *checks)
