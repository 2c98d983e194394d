"""Every SQL model as an asset, with its lineage, and the tests of its YAML twin as checks."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import dagster as dg

from assets.layout import MODELS_FOLDER
from assets.previews import describe_rows
from assets.project import Project
from assets.resource import ProjectResource
from dbt_like_sql.errors import LakeError
from dbt_like_sql.model import BUILT_IN_MODELS, Model, find_models
from dbt_like_sql.runner import Built, build

_BUILDS = "builds"

Result = dg.MaterializeResult | dg.AssetCheckResult


def project_models(project: Project) -> list[Model]:
    return find_models([BUILT_IN_MODELS, project.folder / MODELS_FOLDER])


def build_assets(project: Project) -> list[dg.AssetsDefinition]:
    """The models of one folder share a step, since a step costs more than most models do."""
    models = project_models(project)
    layers = {
        layer: [model for model in models if model.path.parent == BUILT_IN_MODELS / layer]
        for layer in ("staging", "clean", "marts")
    }
    own = [model for model in models if not _is_built_in(model)]
    steps = [_step(f"{layer}_sql", layer, members) for layer, members in layers.items()]
    return [*steps, _step("own_sql", "marts", own)] if own else steps


def build_model(project: Project, model: Model) -> Built:
    steps = [track.step_span.longest_minutes for track in project.settings.tracks if track.step_span]
    return build(project.lake, model, timedelta(minutes=max(steps, default=0)))


def _is_built_in(model: Model) -> bool:
    return model.path.is_relative_to(BUILT_IN_MODELS)


def _step(name: str, group: str, models: Sequence[Model]) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=name,
        specs=[_spec(model, group) for model in models],
        check_specs=[check for model in models for check in _check_specs(model)],
        can_subset=True,
    )
    def step(context: dg.AssetExecutionContext, project: ProjectResource) -> Iterator[Result]:
        for model in models:
            key = dg.AssetKey(model.name)
            checks = {check.name for check in context.selected_asset_check_keys if check.asset_key == key}
            if checks or key in context.selected_asset_keys:
                for result in _results(project.open(), model):
                    check = result.check_name if isinstance(result, dg.AssetCheckResult) else None
                    if check in checks if check else key in context.selected_asset_keys:
                        yield result

    return step


def _spec(model: Model, group: str) -> dg.AssetSpec:
    return dg.AssetSpec(
        model.name,
        deps=model.upstream,
        description=f"{model.twin.description}\n\n```sql\n{model.sql.strip()}\n```",
        group_name=group,
        kinds={"duckdb", "sql"},
        skippable=True,
    )


def _check_specs(model: Model) -> Iterator[dg.AssetCheckSpec]:
    for test in model.twin.data_tests():
        yield dg.AssetCheckSpec(test.name, asset=model.name, description=test.description)
    if not _is_built_in(model):
        yield dg.AssetCheckSpec(_BUILDS, asset=model.name, description="The model's SQL runs.")


def _results(project: Project, model: Model) -> Iterator[Result]:
    try:
        built = build_model(project, model)
    except LakeError as error:
        if _is_built_in(model):
            raise
        # A mistake in a project's own model must not keep the night's forecasts out of the catalog.
        stale = {"outcome": "Not rebuilt: see the check `builds`."}
        yield dg.MaterializeResult(asset_key=model.name, metadata=stale)
        yield dg.AssetCheckResult(passed=False, asset_key=model.name, check_name=_BUILDS, description=str(error))
        return
    table = project.lake.manifest.entries[model.name].table
    yield dg.MaterializeResult(asset_key=model.name, metadata=describe_rows(table, built.rows, built.preview))
    yield dg.AssetCheckResult(passed=True, asset_key=model.name, check_name=_BUILDS)
    for name, rows in built.failures.items():
        description = f"{rows:,} rows of {model.name} fail the test {name}." if rows else None
        yield dg.AssetCheckResult(
            passed=not rows, asset_key=model.name, check_name=name, description=description, metadata={"rows": rows}
        )
