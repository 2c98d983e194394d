"""Dagster's home in a project's folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from sqlalchemy import Engine, event

from dbt_like_sql.atomic import replacing

_MOST_HELD = 4  # each run has a database of its own, and a long backfill would run out of file handles
# Dagster would divert stdout and stderr to files, and fail to hand them back when the disk is full.
_OUTPUT_STAYS_HERE = {
    "compute_logs": {"module": "dagster.core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}
}
_SETTINGS = """\
# Dagster's instance settings. Wattcast writes this file once: change it freely, for instance to use PostgreSQL.
telemetry:
  enabled: false
nux:
  enabled: false
retention:
  schedule:
    purge_after_days: 90
  sensor:
    purge_after_days:
      skipped: 1
      failure: 30
      success: 90
run_monitoring:
  enabled: true
  # A hung run would hold the project's lock for ever.
  max_runtime_seconds: 43200
"""


def prepare_home(project_folder: Path) -> Path:
    home = project_folder / "dagster"
    if not (settings := home / "dagster.yaml").exists():
        with replacing(settings) as draft:
            draft.write_text(_SETTINGS)
    return home


@contextmanager
def open_instance(project_folder: Path) -> Iterator[dg.DagsterInstance]:
    home = prepare_home(project_folder)
    with _quick_event_log(home), dg.DagsterInstance.local_temp(str(home), _OUTPUT_STAYS_HERE) as instance:
        yield instance


@contextmanager
def _quick_event_log(home: Path) -> Iterator[None]:
    """Dagster opens SQLite anew for each event, and waits for the disk on commit and on close: most of a short run.

    With a second connection held open and write-ahead logging, a power cut can lose the last events but harms nothing.
    """
    held: dict[str, sqlite3.Connection] = {}

    def on_connect(connection: object, _: object) -> None:
        if isinstance(connection, sqlite3.Connection):
            path = connection.execute("pragma database_list").fetchone()[2]
            if Path(path).is_relative_to(home):
                connection.execute("pragma synchronous = normal")
                if (second := held.pop(path, None)) is None:
                    second = sqlite3.connect(path, check_same_thread=False)
                    second.execute("pragma journal_mode = wal").fetchall()
                    second.execute("pragma schema_version").fetchall()
                held[path] = second
                if len(held) > _MOST_HELD:
                    held.pop(next(iter(held))).close()

    event.listen(Engine, "connect", on_connect)
    try:
        yield
    finally:
        event.remove(Engine, "connect", on_connect)
        for connection in held.values():
            connection.close()
