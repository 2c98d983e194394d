"""Show a manifest's tables to DuckDB."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

from dbt_like_sql.lake.manifest import Entry, Part
from dbt_like_sql.lake.table import Table
from dbt_like_sql.quoting import identifier, identifiers, literals

# Only built-in extensions are needed, and nothing may be downloaded behind the user's back.
OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}
_MEMORY_LIMIT = "1GB"


def connect(lake_folder: Path) -> duckdb.DuckDBPyConnection:
    """An in-memory database that works in UTC, spills into the lake, and keeps to a worker's thread budget."""
    config = OFFLINE | {"memory_limit": _MEMORY_LIMIT, "temp_directory": str(lake_folder / f".spill-{os.getpid()}")}
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        config["threads"] = max(int(threads), 1)
    connection = duckdb.connect(config=config)
    connection.execute(
        "set TimeZone = 'UTC'; set parquet_metadata_cache = true; set enable_progress_bar = false;"
        "set enable_external_file_cache = false; set python_enable_replacements = false"
    )
    return connection


def read_parts(lake_folder: Path, table: Table, parts: Sequence[Part], with_filename: bool = False) -> str:
    """A SELECT of the table's columns. Files are listed by absolute path: a glob would pick up retired ones."""
    width = max((part.width for part in parts), default=0)
    absent = [f"null::{column.type} as {identifier(column.name)}" for column in table.columns[width:]]
    if not parts:
        return f"select {', '.join(absent)} where false"
    columns = [identifiers(table.column_names[:width]), *absent]
    options = ["hive_partitioning = false"]
    if any(part.width < width for part in parts):
        options.append("union_by_name = true")
    if with_filename:
        columns.append("filename")
        options.append("filename = true")
    paths = literals(lake_folder / part.path for part in parts)
    return f"select {', '.join(columns)} from read_parquet([{paths}], {', '.join(options)})"


def definition(lake_folder: Path, entry: Entry) -> str:
    return entry.sql or read_parts(lake_folder, entry.table, entry.parts)


def needed_by(sql: str, entries: Mapping[str, Entry]) -> list[str]:
    """Every entry that a query may read, each after those that it reads. A spare one costs only a view."""
    return in_dependency_order(_mentioned(sql, entries), entries)


def in_dependency_order(names: Iterable[str], entries: Mapping[str, Entry]) -> list[str]:
    seen: set[str] = set()
    ordered: list[str] = []

    def visit(name: str) -> None:
        if name not in seen:
            seen.add(name)
            for upstream in _referenced(entries[name].sql or "", entries):
                visit(upstream)
            ordered.append(name)

    for name in names:
        visit(name)
    return ordered


def reference(name: str) -> str:
    """How a stored view names another entry, so that its dependencies can be read back exactly."""
    return f"main.{identifier(name)}"


class Session:
    """A connection whose views are made when a query first names them, and remade when their files change."""

    def __init__(self, lake_folder: Path, narrow: Callable[[Table], str] | None = None) -> None:
        self.connection = connect(lake_folder)
        self._folder, self._narrow = lake_folder, narrow
        self._defined: dict[str, str] = {}

    def prepare(self, sql: str, entries: Mapping[str, Entry]) -> duckdb.DuckDBPyConnection:
        for name in needed_by(sql, entries):
            entry = entries[name]
            select = definition(self._folder, entry)
            if self._narrow and not entry.sql:
                select = f"select * from ({select}) where {self._narrow(entry.table)}"
            if self._defined.get(name) != select:
                self.connection.execute(f"create or replace view {identifier(name)} as {select}")
                self._defined[name] = select
        return self.connection


def _mentioned(sql: str, entries: Mapping[str, Entry]) -> list[str]:
    return [word for word in dict.fromkeys(re.findall(r"\w+", sql.lower())) if word in entries]


def _referenced(sql: str, entries: Mapping[str, Entry]) -> list[str]:
    return [name for name in re.findall(r'main\."(\w+)"', sql) if name in entries]
