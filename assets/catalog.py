"""The last step of every run: show the lake to its readers, and tidy it."""

from collections.abc import Iterator

import dagster as dg

from assets.layout import EXPORTS_FOLDER
from assets.previews import problems_check
from assets.project import Project
from assets.resource import ProjectResource
from assets.sql_models import project_models
from dbt_like_sql.exports import export
from dbt_like_sql.lake.catalog import delete_unused_files, publish_catalog
from dbt_like_sql.lake.views import reference
from dbt_like_sql.quoting import identifiers
from dbt_like_sql.runner import drop_removed


def build_assets(project: Project) -> list[dg.AssetsDefinition]:
    @dg.asset(
        deps=["clean_load", *(model.name for model in project_models(project))],
        group_name="catalog",
        kinds={"duckdb"},
        check_specs=[dg.AssetCheckSpec("is_complete", asset="catalog", description="No view or export is left out.")],
    )
    def catalog(project: ProjectResource) -> Iterator[dg.MaterializeResult]:
        """wattcast.duckdb, with a commented view of every table, and the CSV and parquet files in `exports`."""
        opened = project.open()
        problems = publish(opened)
        yield dg.MaterializeResult(
            metadata={"path": dg.MetadataValue.path(opened.catalog), "tables": len(opened.lake.manifest.entries)},
            check_results=[problems_check("catalog", "is_complete", problems)],
        )

    return [catalog]


def publish(project: Project) -> list[str]:
    """Returns what had to be left out, and why."""
    lake, storage = project.lake, project.settings.storage
    models = project_models(project)
    drop_removed(lake, models)
    broken = publish_catalog(lake, project.catalog)
    delete_unused_files(lake, project.catalog, storage.keep_replaced_days)
    problems = [f"The view {name} no longer fits the tables that it reads. Correct its SQL." for name in broken]
    for name in storage.exports:
        if name in lake and name not in broken:
            problems += _export(project, name)
        elif name not in {model.name for model in models}:
            problems.append(
                f"storage.exports: there is no table {name!r}. Choose from {', '.join(lake.manifest.entries)}."
            )
    return problems


def _export(project: Project, name: str) -> list[str]:
    entries = project.lake.manifest.entries
    select = f"select * from {reference(name)}"
    rows = project.lake.session.prepare(select, entries).sql(select)
    if key := entries[name].table.key:
        rows = rows.order(identifiers(key))
    problems = []
    for ending in (".csv", ".parquet"):
        path = project.folder / EXPORTS_FOLDER / f"{name}{ending}"
        try:
            export(rows, path)
        except PermissionError:
            problems.append(f"{path} could not be replaced. Close the program that holds it open.")
    return problems
