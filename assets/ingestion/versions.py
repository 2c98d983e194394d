"""Add to a raw table only the rows that say something new."""

from collections.abc import Collection, Iterator
from functools import cached_property

import pandas as pd
import pyarrow as pa

from assets.ingestion.availability import Spans
from dbt_like_sql.lake import Lake, Table
from dbt_like_sql.quoting import identifier, identifiers, literals

_ROWS_A_WRITE = 2_000_000
_ARRIVAL = ("available_at", "file", "batch", "stored_at")
_BATCHES = "batches"


class VersionWriter:
    """Writes one run's rows to one raw table, inside the caller's transaction.

    `misread` names files whose earlier rows came from wrong settings. The caller adds to it, and `close` removes them.
    """

    def __init__(self, lake: Lake, table: Table) -> None:
        lake.declare(table)
        self._lake, self._table = lake, table
        self.misread: set[str] = set()
        self.added = 0
        self._key = [name for name in table.key if name != "batch"]
        self._values = [name for name in table.column_names if name not in (*self._key, *_ARRIVAL)]
        self._first_batch = (lake.bookmark(_BATCHES) or 0) + 1
        self._pending: list[pd.DataFrame] = []

    @property
    def series(self) -> list[str]:
        return self._key[: self._key.index("time")]

    @cached_property
    def spans(self) -> Spans:
        """The first and last time of each series before this run."""
        spans = self._lake.query_arrow(
            f"select {identifiers(self.series)}, min(time), max(time) from {self._table.name} "
            f"where batch < {self._first_batch} group by all"
        )
        rows = zip(*(column.to_pylist() for column in spans.columns), strict=True)
        return {tuple(key): (pd.Timestamp(first), pd.Timestamp(last)) for *key, first, last in rows}

    def add(self, rows: pd.DataFrame, file: str) -> None:
        """`rows` has the table's key and values, `if_new` and `if_correction`. Of two calls, the later wins."""
        if len(rows):
            self._pending.append(rows.assign(file=pd.Series(file, rows.index, dtype="category")))
        if sum(map(len, self._pending)) >= _ROWS_A_WRITE:
            self._flush()

    def close(self) -> None:
        self._flush()
        if self.misread:
            self._lake.delete(self._table, self._is_misread(self.misread))

    def _is_misread(self, files: Collection[str]) -> str:
        return f"(batch < {self._first_batch} and file in ({literals(files)}))" if files else "false"

    def _flush(self) -> None:
        for layer in self._layers():
            for start in range(0, len(layer), _ROWS_A_WRITE):
                self._write(layer.iloc[start : start + _ROWS_A_WRITE])
        self._pending = []

    def _layers(self) -> Iterator[pd.DataFrame]:
        """Many small files are written as one. Where they overlap, the second mentions of a key follow the first."""
        if len(self._pending) < 2:
            yield from self._pending
            return
        rows = pd.concat(self._pending, ignore_index=True)
        for _, layer in rows.groupby(rows.groupby(self._key, dropna=False, sort=False).cumcount()):
            yield layer

    def _write(self, rows: pd.DataFrame) -> None:
        batch = (self._lake.bookmark(_BATCHES) or 0) + 1
        parameters = [batch, pd.Timestamp.now("UTC")]
        if "time" in rows:
            parameters += [rows["time"].min(), rows["time"].max()]
        incoming = pa.Table.from_pandas(rows, preserve_index=False)
        new = self._lake.query_arrow(self._new_versions("time" in rows), parameters, incoming=incoming)
        if self._lake.append(self._table, new):
            self._lake.set_bookmark(_BATCHES, batch)
            self.added += len(new)

    def _new_versions(self, is_timed: bool) -> str:
        """A row is not new if it equals the newest version, nor if its own file said the same before: a growing
        export must not undo a correction that came in another file."""
        key, values = identifiers(self._key), identifiers(self._values)
        same_key = " and ".join(
            f"incoming.{name} is not distinct from {{0}}.{name}" for name in map(identifier, self._key)
        )
        said = f"row({', '.join(f'incoming.{identifier(name)}' for name in self._values)})"
        return f"""
            with stored as not materialized (
                select * from {self._table.name}
                where {"time between $3 and $4" if is_timed else "true"} and not {self._is_misread(self.misread)}
            ),
            newest as (
                select {key}, arg_max(row({values}), batch) as said, min(batch) as first from stored group by all
            ),
            own as (select {key}, file, arg_max(row({values}), batch) as said from stored group by all)
            select
                incoming.* exclude (if_new, if_correction),
                if(newest.first < {self._first_batch}, if_correction, if_new) as available_at,
                $1 as batch,
                $2 as stored_at
            from incoming
            left join newest on {same_key.format("newest")}
            left join own on {same_key.format("own")} and incoming.file = own.file
            where {said} is distinct from newest.said and {said} is distinct from own.said
        """
