"""Write a query's rows to a file for other tools."""

from pathlib import Path

import duckdb

from dbt_like_sql.atomic import replacing
from dbt_like_sql.quoting import identifier, literal

# A spreadsheet runs a cell that begins like this, unless an apostrophe comes first.
_FORMULA = literal(r"^([=+\-@\t\r])")


def export(rows: duckdb.DuckDBPyRelation, path: Path) -> None:
    """CSV or parquet by the ending. A reader of `path` sees the old file or the new one, never half of one."""
    with replacing(path) as draft:
        if path.suffix == ".parquet":
            rows.to_parquet(str(draft))
        else:
            rows.select(", ".join(map(_as_cell, rows.columns, map(str, rows.types)))).to_csv(str(draft), header=True)


def _as_cell(name: str, kind: str) -> str:
    column = identifier(name)
    return rf"regexp_replace({column}, {_FORMULA}, '''\1') as {column}" if kind == "VARCHAR" else column
