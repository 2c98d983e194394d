"""The raw assets. Only new or changed files are read; a bad one fails a check, and the others go on."""

from collections.abc import Iterator

import dagster as dg
import pandas as pd

from assets.ingestion.inputs import ingest_inputs
from assets.ingestion.intake import Report, ingestion_time
from assets.ingestion.load import ingest_load
from assets.ingestion.meters import publish_meters
from assets.ingestion.tables import METERS, RAW_SCADA, RAW_SCADA_INPUTS, RAW_TEXT, RAW_WEATHER
from assets.ingestion.text import ingest_text
from assets.previews import problems_check, table_metadata, table_spec
from assets.resource import ProjectResource
from dbt_like_sql.lake import Table
from forecasting.errors import InputError

READABLE_CHECK = "sources_are_readable"
_NAMES, _SITES = "names_in_settings_exist", "sites_are_known"


def _readable(table: Table) -> dg.AssetCheckSpec:
    return dg.AssetCheckSpec(
        READABLE_CHECK, asset=table.name, description="No file is set aside, and no source is down."
    )


def _addressed_checks(table: Table) -> list[dg.AssetCheckSpec]:
    description = "The files just read name only sites, groups and stations that exist."
    return [_readable(table), dg.AssetCheckSpec(_SITES, asset=table.name, description=description)]


@dg.multi_asset(
    specs=[
        table_spec(RAW_SCADA, group_name="raw"),
        table_spec(RAW_SCADA_INPUTS, group_name="raw"),
        table_spec(METERS, deps=[RAW_SCADA.name], group_name="raw"),
    ],
    check_specs=[
        _readable(RAW_SCADA),
        dg.AssetCheckSpec(_NAMES, asset=METERS.name, description="Every site and meter in wattcast.toml has readings."),
    ],
)
def raw_scada(project: ProjectResource) -> Iterator[dg.MaterializeResult]:
    opened = project.open()
    report = ingest_load(opened, _now(project))
    if not opened.lake.row_count(RAW_SCADA.name):
        raise InputError("\n".join(["There are no readings to forecast from.", *_troubles(report)[:10]]))
    unknown_names = publish_meters(opened)
    yield _result(project, RAW_SCADA, report)
    yield dg.MaterializeResult(
        asset_key=RAW_SCADA_INPUTS.name, metadata=table_metadata(opened.lake, RAW_SCADA_INPUTS.name)
    )
    yield dg.MaterializeResult(
        asset_key=METERS.name,
        metadata=table_metadata(opened.lake, METERS.name),
        check_results=[problems_check(METERS.name, _NAMES, unknown_names)],
    )


# Open-Meteo is asked for the weather since the first reading.
@dg.multi_asset(specs=[table_spec(RAW_WEATHER, [RAW_SCADA.name], "raw")], check_specs=_addressed_checks(RAW_WEATHER))
def raw_weather(project: ProjectResource) -> Iterator[dg.MaterializeResult]:
    yield _addressed_result(project, RAW_WEATHER, ingest_inputs(project.open(), _now(project)))


# A notice's site is looked up among those that have readings.
@dg.multi_asset(specs=[table_spec(RAW_TEXT, [RAW_SCADA.name], "raw")], check_specs=_addressed_checks(RAW_TEXT))
def raw_text(project: ProjectResource) -> Iterator[dg.MaterializeResult]:
    yield _addressed_result(project, RAW_TEXT, ingest_text(project.open(), _now(project)))


def _now(project: ProjectResource) -> pd.Timestamp:
    return ingestion_time(project.open(), project.now(), by_clock=not project.as_of)


def _troubles(report: Report) -> list[str]:
    return [*report.problems, *(f"{file} is still being written, or held open for writing." for file in report.waiting)]


def _addressed_result(project: ProjectResource, table: Table, report: Report) -> dg.MaterializeResult:
    return _result(project, table, report, problems_check(table.name, _SITES, report.unknown_sites))


def _result(
    project: ProjectResource, table: Table, report: Report, *checks: dg.AssetCheckResult
) -> dg.MaterializeResult:
    counts = {
        "files_read": report.files_read,
        "files_still_being_written": len(report.waiting),
        "rows_added": report.rows_added,
    }
    return dg.MaterializeResult(
        asset_key=table.name,
        metadata=table_metadata(project.open().lake, table.name) | counts,
        check_results=[problems_check(table.name, READABLE_CHECK, _troubles(report)), *checks],
    )
