"""What Dagster shows of a table: its schema, its size and its first rows."""

from collections.abc import Iterable
from typing import Any

import dagster as dg
import pandas as pd

from dbt_like_sql.lake import Lake, Table
from dbt_like_sql.lake.views import reference
from dbt_like_sql.runner import PREVIEW_ROWS

_LONGEST_CELL = 80


def table_spec(table: Table, deps: Iterable[Any] = (), group_name: str | None = None) -> dg.AssetSpec:
    metadata = {"dagster/column_schema": _schema(table)}
    return dg.AssetSpec(
        table.name,
        deps=deps,
        description=table.description,
        group_name=group_name,
        metadata=metadata,
        kinds={"parquet"},
    )


def table_metadata(lake: Lake, name: str) -> dict[str, Any]:
    """For a stored table."""
    if name not in lake:
        return {"dagster/row_count": 0}
    preview = lake.query(f"select * from {reference(name)} limit {PREVIEW_ROWS}")
    return describe_rows(lake.manifest.entries[name].table, lake.row_count(name), preview)


def describe_rows(table: Table, rows: int | None, preview: pd.DataFrame | None) -> dict[str, Any]:
    metadata: dict[str, Any] = {"dagster/column_schema": _schema(table)}
    if rows is not None:
        metadata["dagster/row_count"] = rows
    if preview is not None and len(preview):
        # As records and not as Markdown, so that users' text stays text.
        records = [
            dg.TableRecord({name: _cell(value) for name, value in row.items()}) for row in preview.to_dict("records")
        ]
        schema = dg.TableSchema([dg.TableColumn(name) for name in preview.columns])
        metadata["preview"] = dg.MetadataValue.table(records, schema)
    return metadata


def problems_check(table: str, check: str, problems: list[str]) -> dg.AssetCheckResult:
    """A warning that lists what is wrong, and blocks nothing."""
    return dg.AssetCheckResult(
        passed=not problems,
        asset_key=table,
        check_name=check,
        severity=dg.AssetCheckSeverity.WARN,
        description="\n".join(problems[:20]) or None,
        metadata={"count": len(problems)},
    )


def _schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema([dg.TableColumn(column.name, column.type, column.description) for column in table.columns])


def _cell(value: object) -> str:
    if pd.isna(value) is True:  # a list gives an array
        return ""
    return f"{value:.6g}" if isinstance(value, float) else str(value)[:_LONGEST_CELL]
