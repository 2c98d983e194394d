"""Read and write a project's tables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from dbt_like_sql.errors import LakeError
from dbt_like_sql.lake.manifest import Change, Entry, Manifest, Part
from dbt_like_sql.lake.parts import PartWriter
from dbt_like_sql.lake.table import Table
from dbt_like_sql.lake.views import Session
from dbt_like_sql.quoting import identifier, identifiers

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    Rows: TypeAlias = pd.DataFrame | pa.Table | pa.RecordBatchReader


class Lake:
    """Every write is atomic, and a reader in any process sees the last commit. Use one `Lake` a thread.

    Writers return whether the table changed. A table gains any new columns of its declaration.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._manifest_path = self.folder / "manifest.json"
        self._manifest, self._manifest_text = Manifest(), ""
        self._in_transaction = False

    def __reduce__(self) -> tuple[type[Lake], tuple[Path]]:
        return Lake, (self.folder,)

    def __contains__(self, name: str) -> bool:
        return name in self.manifest.entries

    @property
    def manifest(self) -> Manifest:
        if not self._in_transaction and self._manifest_path.exists():
            text = self._manifest_path.read_text(encoding="utf-8")
            if text != self._manifest_text:
                self._manifest, self._manifest_text = Manifest.parse(text, self._manifest_path), text
        return self._manifest

    def query(self, sql: str, parameters: Sequence[Any] = (), **frames: Rows) -> pd.DataFrame:
        """Run a SELECT over the tables and views, and over `frames` by their names. Values go in as `?`."""
        return self.query_arrow(sql, parameters, **frames).to_pandas()

    def query_arrow(self, sql: str, parameters: Sequence[Any] = (), **frames: Rows) -> pa.Table:
        with self._registered(frames):
            return self.session.prepare(sql, self.manifest.entries).sql(sql, params=parameters).to_arrow_table()

    def read(self, table: Table, where: str = "true", parameters: Sequence[Any] = ()) -> pd.DataFrame:
        """The matching rows in key order; an empty frame with the right columns if the table was never written."""
        entries = self.manifest.entries
        order = f"order by {identifiers(table.key)}" if table.key else ""
        sql = f"select * from {identifier(table.name)} where {where} {order}"
        connection = self.session.prepare(sql, {table.name: Entry(table)} | entries)
        return connection.sql(sql, params=parameters).to_arrow_table().to_pandas()

    def row_count(self, name: str) -> int:
        """Of a stored table, without reading it."""
        return sum(part.rows for part in self.manifest.entries[name].parts) if name in self else 0

    def declare(self, table: Table) -> None:
        """Make the table exist, empty if it is new."""
        with self.transaction():
            self._entry(table)

    def append(self, table: Table, rows: Rows) -> bool:
        return self.replace(table, rows, where="false")

    def upsert(self, table: Table, rows: Rows, on: Sequence[str] | None = None) -> bool:
        """Add `rows` in place of stored ones that share their values of `on`, which is the key unless given."""
        with self.transaction():
            writer, new = self._write(table, rows)
            columns = identifiers(on or table.key)
            return bool(new) and self._swap(
                table.name, writer, new, f"({columns}) in (select {columns} from ({writer.select(new)}))", ()
            )

    def replace(self, table: Table, rows: Rows, where: str = "true", parameters: Sequence[Any] = ()) -> bool:
        """Add `rows` in place of the stored ones that match `where`; by default, of them all."""
        with self.transaction():
            stored = self._manifest.entries.get(table.name)
            if where == "true" and stored and (stored.sql or _schema(stored.table) != _schema(table)):
                self._reset(table)
            writer, new = self._write(table, rows)
            return self._swap(table.name, writer, new, where, parameters)

    def delete(self, table: Table, where: str, parameters: Sequence[Any] = (), **frames: Rows) -> bool:
        with self.transaction(), self._registered(frames):
            return self._swap(table.name, self._writer(table), [], where, parameters)

    def define_view(self, table: Table, sql: str) -> None:
        with self.transaction():
            stored = self._manifest.entries.get(table.name)
            if stored is None or stored.sql != sql:
                self._reset(table).sql = sql
            self._manifest.entries[table.name].table = table

    def drop(self, name: str) -> None:
        with self.transaction():
            self._retire(self._manifest.entries.pop(name).parts)

    def bookmark(self, name: str) -> Any:
        """What a writer noted about its progress, or None."""
        return self.manifest.bookmarks.get(name)

    def set_bookmark(self, name: str, value: Any) -> None:
        """`value` is anything that JSON holds. Set it in the transaction whose writes it describes."""
        with self.transaction():
            self._manifest.bookmarks[name] = value

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit all the writes inside together, or none. Transactions of other processes wait."""
        if self._in_transaction:
            yield
            return
        from filelock import FileLock

        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".commit.lock"):
            manifest = self.manifest
            self._in_transaction = True
            try:
                yield
                if manifest.to_json() != self._manifest_text:
                    manifest.save(self._manifest_path)
            finally:
                self._in_transaction = False
                self._manifest, self._manifest_text = Manifest(), ""

    @cached_property
    def session(self) -> Session:
        return Session(self.folder)

    @contextmanager
    def _registered(self, frames: Mapping[str, Rows]) -> Iterator[None]:
        import pyarrow as pa

        for name, rows in frames.items():
            is_arrow = isinstance(rows, pa.Table | pa.RecordBatchReader)
            self.session.connection.register(
                name, rows if is_arrow else pa.Table.from_pandas(rows, preserve_index=False)
            )
        try:
            yield
        finally:
            for name in frames:
                self.session.connection.unregister(name)

    def _entry(self, table: Table) -> Entry:
        entry = self._manifest.entries.setdefault(table.name, Entry(table))
        if entry.sql:
            raise LakeError(f"{table.name} is a SQL model and a table of the pipeline. Rename the model.")
        # Stored columns keep their order, so that an older file's columns are always the first ones.
        columns = {column.name: column for column in (*entry.table.columns, *table.columns)}
        entry.table = replace(table, columns=tuple(columns.values()))
        return entry

    def _reset(self, table: Table) -> Entry:
        entry = self._manifest.entries.setdefault(table.name, Entry(table))
        self._retire(entry.parts)
        entry.table, entry.parts, entry.sql = table, [], None
        entry.record(Change())
        return entry

    def _writer(self, table: Table) -> PartWriter:
        return PartWriter(self.session.connection, self.folder, self._entry(table))

    def _write(self, table: Table, rows: Rows) -> tuple[PartWriter, list[Part]]:
        writer = self._writer(table)
        if hasattr(rows, "__len__") and len(rows) == 0:
            return writer, []
        undeclared = [name for name in self._entry(table).table.column_names if name not in table.column_names]
        columns = ", ".join([identifiers(table.column_names), *(f"null as {identifier(name)}" for name in undeclared)])
        with self._registered({"rows_to_write": rows}):
            return writer, writer.write(f"select {columns} from rows_to_write")

    def _swap(self, name: str, writer: PartWriter, new: list[Part], where: str, parameters: Sequence[Any]) -> bool:
        entry = self._manifest.entries[name]
        matches = {} if where == "false" else writer.matches(where, parameters)
        change = writer.difference(new, list(matches), where, parameters) if new or matches else None
        if change is None:
            writer.discard(new)
            return False
        for part, matching_rows in matches.items():
            if matching_rows < part.rows:
                new = new + writer.write(
                    f"select * from ({writer.select([part])}) where ({where}) is not true", parameters
                )
        self._exchange(entry, list(matches), new)
        entry.record(change)
        while crowded := writer.crowded():
            self._exchange(entry, crowded, writer.write(writer.select(crowded)))
        return True

    def _exchange(self, entry: Entry, old: list[Part], new: list[Part]) -> None:
        entry.parts = [part for part in entry.parts if part not in old] + new
        self._retire(old)

    def _retire(self, parts: list[Part]) -> None:
        self._manifest.retired.update(dict.fromkeys(part.path for part in parts))


def _schema(table: Table) -> dict[str, str]:
    return {column.name: column.type for column in table.columns}
