"""The DuckDB file that analysts open: views over the lake, rebuilt whole and swapped in.

Even a read-only client locks a writer out of a database file, so the file in use is never written to.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from dbt_like_sql.atomic import DRAFT_SUFFIX, replacing
from dbt_like_sql.errors import LakeError
from dbt_like_sql.lake.lake import Lake
from dbt_like_sql.lake.views import OFFLINE, definition, in_dependency_order
from dbt_like_sql.quoting import identifier, literal

_SECONDS_A_DAY = 86_400


def publish_catalog(lake: Lake, path: Path) -> list[str]:
    """Show the lake as it is now. Returns the views left out because what they read has changed under them."""
    with lake.transaction():
        with replacing(path) as draft:
            config = OFFLINE | {"storage_compatibility_version": "v1.0.0"}
            with duckdb.connect(draft, config=config) as connection:
                broken: list[str] = []
                while failed := _create_views(connection, lake, without=broken):
                    broken.append(failed)
            # A client that wrote to the catalog would leave a log that makes the next one unopenable.
            draft.chmod(0o444)
            path.with_name(f"{path.name}.wal").unlink(missing_ok=True)
        retired = lake.manifest.retired
        retired.update({file: time.time() for file, since in retired.items() if since is None})
    return broken


@contextmanager
def open_catalog(lake: Lake, path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """A read-only connection. The views hold absolute paths, so a moved or copied catalog is first rebuilt."""
    if not lake.manifest.entries:
        raise LakeError(f"{path.parent} has no tables yet. Name a project with -p, and run `wattcast run` in it first.")
    connection = _open_if_current(lake, path)
    if connection is None:
        publish_catalog(lake, path)
        connection = duckdb.connect(path, read_only=True, config=OFFLINE)
    with connection:
        yield connection


def delete_unused_files(lake: Lake, catalog: Path, keep_days: float) -> int:
    """Delete what a killed writer left, and files that no catalog has listed for `keep_days`. Returns how many."""
    with lake.transaction():
        manifest = lake.manifest
        expired = time.time() - keep_days * _SECONDS_A_DAY
        manifest.retired = {file: since for file, since in manifest.retired.items() if since is None or since > expired}
        needed = {*manifest.retired, *(part.path for entry in manifest.entries.values() for part in entry.parts)}
        unused = [file for file in lake.folder.glob("*/*.parquet") if f"{file.parent.name}/{file.name}" not in needed]
        unused += [*lake.folder.rglob(f".*{DRAFT_SUFFIX}"), *catalog.parent.glob(f".{catalog.name}.*{DRAFT_SUFFIX}*")]
        for file in unused:
            file.unlink()
        for spill in lake.folder.glob(".spill-*"):
            if spill.stat().st_mtime < time.time() - _SECONDS_A_DAY:
                shutil.rmtree(spill)
    return len(unused)


def _open_if_current(lake: Lake, path: Path) -> duckdb.DuckDBPyConnection | None:
    try:
        connection = duckdb.connect(path, read_only=True, config=OFFLINE)
    except duckdb.IOException:
        return None
    if connection.execute("select lake_folder()").fetchall() == [(str(lake.folder),)]:
        return connection
    connection.close()
    return None


def _create_views(connection: duckdb.DuckDBPyConnection, lake: Lake, without: list[str]) -> str | None:
    """Create them all in one transaction, or none and name the first that does not bind."""
    entries = lake.manifest.entries
    connection.execute("begin")
    connection.execute(f"create macro lake_folder() as {literal(lake.folder)}")
    for name in in_dependency_order(entries, entries):
        if name in without:
            continue
        table, view = entries[name].table, identifier(name)
        statements = [
            f"create view {view} as {definition(lake.folder, entries[name])}\n",
            f"comment on view {view} is {literal(table.description)}",
            *(
                f"comment on column {view}.{identifier(column.name)} is {literal(column.description)}"
                for column in table.columns
                if column.description
            ),
        ]
        try:
            connection.execute(";".join(statements))
        except (duckdb.BinderException, duckdb.CatalogException):
            connection.execute("rollback")
            return name
    connection.execute("commit")
    return None
