"""Write, cut and merge the parquet files of one table. No file is ever changed: each step makes new ones."""

import math
import uuid
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import duckdb

from dbt_like_sql.atomic import replacing
from dbt_like_sql.lake.manifest import Change, Entry, Part
from dbt_like_sql.lake.views import read_parts
from dbt_like_sql.quoting import identifier, identifiers, literal

_ROW_GROUP_ROWS = 32_768
# Eight files of one size class merge into one of the next, so a row is rewritten only a few times in its life.
_MERGE_COUNT = 8
_SMALLEST_CLASS_ROWS = 16_384
_SETTLED_ROWS = 1_000_000
_MOST_SITES_LISTED = 100


class PartWriter:
    def __init__(self, connection: duckdb.DuckDBPyConnection, lake_folder: Path, entry: Entry) -> None:
        self._connection, self._folder, self._entry, self._table = connection, lake_folder, entry, entry.table

    def select(self, parts: Sequence[Part], with_filename: bool = False) -> str:
        return read_parts(self._folder, self._table, parts, with_filename)

    def write(self, select: str, parameters: Sequence[Any] = ()) -> list[Part]:
        """One sorted file with the table's types, or none if there are no rows."""
        table = self._table
        path = f"{table.name}/{uuid.uuid4().hex}.parquet"
        typed = ", ".join(f"{identifier(c.name)}::{c.type} as {identifier(c.name)}" for c in table.columns)
        order = f"order by {identifiers(table.key)}" if table.key else ""
        with replacing(self._folder / path) as draft:
            [(rows,)] = self._connection.execute(
                f"copy (select {typed} from ({select}) {order}) to {literal(draft)} "
                f"(format parquet, compression zstd, compression_level 1, row_group_size {_ROW_GROUP_ROWS})",
                parameters,
            ).fetchall()
        parts = [Part(path, rows, len(table.columns))]
        if rows == 0:
            self.discard(parts)
        return parts if rows else []

    def discard(self, unpublished: Sequence[Part]) -> None:
        for part in unpublished:
            (self._folder / part.path).unlink()

    def matches(self, where: str, parameters: Sequence[Any]) -> dict[Part, int]:
        """The stored files that hold rows matching a condition, and how many."""
        if not self._entry.parts:
            return {}
        select = f"select filename, count(*) from ({self.select(self._entry.parts, True)}) where {where} group by 1"
        counts = {Path(name).name: rows for name, rows in self._connection.execute(select, parameters).fetchall()}
        return {part: counts[Path(part.path).name] for part in self._entry.parts if Path(part.path).name in counts}

    def difference(self, new: list[Part], old: list[Part], where: str, parameters: Sequence[Any]) -> Change | None:
        """What changes when `new` takes the place of the matching rows of `old`; None if nothing does."""
        names = self._table.column_names
        site = "site::varchar" if "site" in names else "null::varchar"
        time = "try_cast(time::varchar as timestamptz)" if "time" in names else "null::timestamptz"
        if {c.name: c.type for c in self._table.columns}.get("time", "").upper().startswith("TIMESTAMP"):
            time = "time::timestamptz"
        differing = self.select(new)
        if old:
            row = f"{site} as site, {time} as time, hash({identifiers(names)}) as digest"
            differing = (
                f"select site, time from (select {row}, 1 as side from ({differing}) "
                f"union all select {row}, -1 from ({self.select(old)}) where {where}) "
                "group by site, time, digest having sum(side) <> 0"
            )
        found = self._connection.execute(
            f"select {site}, strftime(min({time}) at time zone 'UTC', '%Y-%m-%dT%H:%M:%S+00:00') "
            f"from ({differing}) group by 1 order by 1",
            parameters if old else (),
        ).fetchall()
        if not found:
            return None
        sites, times = [site for site, _ in found], [time for _, time in found]
        listed = None not in sites and len(sites) <= _MOST_SITES_LISTED
        return Change(sites if listed else None, None if None in times else min(times))

    def crowded(self) -> list[Part]:
        """Small files that are due to be merged."""
        small = sorted((part for part in self._entry.parts if part.rows < _SETTLED_ROWS), key=_size_class)
        classes = (list(parts) for _, parts in groupby(small, _size_class))
        return next((parts for parts in classes if len(parts) >= _MERGE_COUNT), [])


def _size_class(part: Part) -> int:
    return math.ceil(math.log(max(part.rows / _SMALLEST_CLASS_ROWS, 1), _MERGE_COUNT))
