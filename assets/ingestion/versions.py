"""Add to a raw table only the rows that say something new."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd
import pyarrow as pa

from assets.ingestion.availability import Period, Spans
from assets.ingestion.tables import ARRIVAL
from dbt_like_sql.lake import Lake, Table
from dbt_like_sql.quoting import identifier, identifiers, literals

_ROWS_A_WRITE = 2_000_000
_BATCHES = "batches"


class VersionWriter:
    """Writes one run's rows to one raw table, inside the caller's transaction."""

    def __init__(self, lake: Lake, table: Table) -> None:
        lake.declare(table)
        self._lake, self._table = lake, table
        self.added, self.has_withdrawn = 0, False
        self._key = [name for name in table.key if name != "batch"]
        self._values = [
            column.name for column in table.columns if column.name not in self._key and column not in ARRIVAL
        ]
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
            self.flush()

    def withdraw(self, rows: pd.DataFrame, file: str, span: Period) -> None:
        """Delete what wrong settings made of a file: its stored rows within `span` that `rows` does not bear out.

        A file that is overwritten each night once held other times, and nothing could bring those back.
        """
        key, time = identifiers(self._key), "time" if "time" in self._key else "published_at"
        misread = self._lake.query_arrow(
            f"""
            select hash({key}) as digest
            from (
                select {key}, arg_max(row({identifiers(self._values)}), batch) as said from {self._table.name}
                where file = $1 and {time} between $2 and $3 group by all
            ) as own
            anti join incoming on {self._same_key("own")} and {self._said} is not distinct from own.said
            """,
            [file, *span],
            incoming=rows,
        )
        where = f"file = ? and hash({key}) in (select digest from misread)"
        self.has_withdrawn |= self._lake.delete(self._table, where, [file], misread=misread)

    def flush(self) -> None:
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
        parameters, nearby = [batch, pd.Timestamp.now("UTC")], "true"
        if "time" in rows:
            # Without naming the series, each piece of a large file would be compared with all the pieces before it.
            nearby = f"time between $3 and $4 and {self.series[-1]} in ({literals(rows[self.series[-1]].unique())})"
            parameters += [rows["time"].min(), rows["time"].max()]
        incoming = pa.Table.from_pandas(rows, preserve_index=False)
        new = self._lake.query_arrow(self._new_versions(nearby), parameters, incoming=incoming)
        if self._lake.append(self._table, new):
            self._lake.set_bookmark(_BATCHES, batch)
            self.added += len(new)

    def _same_key(self, other: str) -> str:
        return " and ".join(
            f"incoming.{name} is not distinct from {other}.{name}" for name in map(identifier, self._key)
        )

    @property
    def _said(self) -> str:
        return f"row({', '.join(f'incoming.{identifier(name)}' for name in self._values)})"

    def _new_versions(self, nearby: str) -> str:
        """A row is not new if it equals the newest version, nor if its own file said the same before: a growing
        export must not undo a correction that came in another file. A withdrawn notice does come back that way."""
        key, values = identifiers(self._key), identifiers(self._values)
        said = self._said
        is_new_to_its_file = f"{said} is distinct from own.said" if "time" in self._key else "true"
        return f"""
            with stored as not materialized (select * from {self._table.name} where {nearby}),
            newest as (
                select {key}, arg_max(row({values}), batch) as said, min(batch) as first,
                    max(available_at) as available_at
                from stored group by all
            ),
            own as (select {key}, file, arg_max(row({values}), batch) as said from stored group by all)
            select
                incoming.* exclude (if_new, if_correction),
                if(newest.first < {self._first_batch}, greatest(if_correction, newest.available_at), if_new)
                    as available_at,
                $1 as batch,
                $2 as stored_at
            from incoming
            left join newest on {self._same_key("newest")}
            left join own on {self._same_key("own")} and incoming.file = own.file
            where {said} is distinct from newest.said and {is_new_to_its_file}
        """
