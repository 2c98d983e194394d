"""Write a query's rows to a file for other tools."""

import re
from pathlib import Path

import duckdb

from dbt_like_sql.atomic import replacing
from dbt_like_sql.quoting import identifier, literal

# A spreadsheet runs a cell that begins like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"^([=+\-@\t\r])")


def export(rows: duckdb.DuckDBPyRelation, path: Path) -> None:
    """CSV or parquet by the ending. A reader of `path` sees the old file or the new one, never half of one."""
    with replacing(path) as draft:
        if path.suffix.lower() == ".parquet":
            rows.to_parquet(str(draft))
        else:
            first, *others = map(_without_formula, rows.columns)
            # Without a byte-order mark, Excel reads UTF-8 in the system's own code page.
            cells = map(_as_cell, range(1, len(others) + 2), [f"\ufeff{first}", *others], (t.id for t in rows.types))
            rows.select(", ".join(cells)).to_csv(str(draft), header=True)


def _without_formula(text: str) -> str:
    return _FORMULA.sub(r"'\1", text)


def _as_cell(position: int, name: str, kind: str) -> str:
    is_text = kind in ("varchar", "enum")
    cell = rf"regexp_replace(#{position}, {literal(_FORMULA.pattern)}, '''\1')" if is_text else f"#{position}"
    return f"{cell} as {identifier(name)}"
