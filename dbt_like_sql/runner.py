"""Build a SQL model in the lake, and run its tests."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TYPE_CHECKING

import duckdb
import pyarrow as pa

from dbt_like_sql.errors import LakeError
from dbt_like_sql.lake import Column, Lake, Table
from dbt_like_sql.lake.manifest import Change
from dbt_like_sql.lake.views import Session, needed_by, reference
from dbt_like_sql.model import Model
from dbt_like_sql.scope import Scope, scopes_of

if TYPE_CHECKING:
    import pandas as pd

PREVIEW_ROWS = 5
_PROGRESS = "models"
_ROWS_AT_A_TIME = 3_000_000


@dataclass(frozen=True)
class Built:
    """`failures` counts the rows at fault, by test. An incremental view is tested where its inputs changed:
    it then has no `rows`, and no `preview` if nothing did."""

    failures: dict[str, int]
    rows: int | None = None
    preview: pd.DataFrame | None = None


def build(lake: Lake, model: Model, longest_step: timedelta = timedelta(0)) -> Built:
    """`longest_step` is how far back a change in one row can reach, as a reading does to the start of its month."""
    with lake.transaction(), _blaming(model):
        progress = lake.bookmark(_PROGRESS) or {}
        if model.name in lake and model.name not in progress:
            raise LakeError(f"{model.path}: the pipeline has a table {model.name}. Rename the model.")
        table, before = _describe(lake, model), progress.get(model.name)
        state = _state(lake, model, table)
        scopes = scopes_of(_changes(lake, before, state), longest_step) if model.twin.incremental else [Scope()]
        is_whole = scopes == [Scope()]
        if model.twin.incremental:
            scopes = [piece for scope in scopes for piece in _pieces(lake, scope, state["versions"])]
        if model.twin.materialized == "table":
            if is_whole and scopes != [Scope()]:
                lake.replace(table, pa.table({}))
            _fill(lake, model, table, scopes)
            built = _test(lake, model, [Scope()])
        else:
            lake.define_view(table, model.sql)
            built = Built(before["failures"]) if before and not scopes else _test(lake, model, scopes)
        lake.set_bookmark(_PROGRESS, progress | {model.name: state | {"failures": built.failures}})
    return built


def drop_removed(lake: Lake, models: Iterable[Model]) -> None:
    """Drop what was built from a model whose file is gone."""
    with lake.transaction():
        progress = lake.bookmark(_PROGRESS) or {}
        for name in set(progress) - {model.name for model in models}:
            lake.drop(name)
            del progress[name]


@contextmanager
def _blaming(model: Model) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        cause = str(error).partition("\n\n")[0]
        if "Table with name" in cause:
            cause = cause.partition("\n")[0] + " Name every table with ref() or source()."
        raise LakeError(f"{model.path}: {cause}") from error


def _describe(lake: Lake, model: Model) -> Table:
    if missing := [name for name in model.upstream if name not in lake]:
        raise LakeError(
            f"{model.path}: there is no table {missing[0]!r}. Choose from {', '.join(lake.manifest.entries)}."
        )
    # A session of its own, so that a table named without ref() or source() is missed now, and not in some later run.
    with Session(lake.folder).prepare(" ".join(model.upstream), lake.manifest.entries) as connection:
        described = connection.execute(f"describe select * from ({model.sql})").fetchall()
    types, twin = {name: kind for name, kind, *_ in described}, model.twin
    required = ("site", "local_date") if twin.incremental and twin.materialized == "table" else ()
    if absent := [name for name in (*twin.columns, *twin.grain, *required) if name not in types]:
        raise LakeError(f"{model.path}: its YAML needs a column {absent[0]!r}, but it has only {', '.join(types)}.")
    inherited = {
        column.name: column.description
        for name in model.upstream
        for column in lake.manifest.entries[name].table.columns
    }
    descriptions = inherited | {name: column.description for name, column in twin.columns.items() if column.description}
    columns = tuple(Column(name, kind, descriptions.get(name, "")) for name, kind in types.items())
    return Table(model.name, twin.description, columns, twin.grain)


def _state(lake: Lake, model: Model, table: Table) -> dict:
    entries = lake.manifest.entries
    upstream = {name: entries[name] for name in needed_by(" ".join(model.upstream), entries)}
    code = repr((model.sql, model.twin, table, [entry.sql for entry in upstream.values()]))
    return {
        "code": hashlib.sha256(code.encode()).hexdigest()[:16],
        "versions": {name: entry.version for name, entry in upstream.items() if not entry.sql},
    }


def _changes(lake: Lake, before: dict | None, state: dict) -> list[Change]:
    if before is None or before["code"] != state["code"]:
        return [Change()]
    entries = lake.manifest.entries
    return [change for name, version in before["versions"].items() for change in entries[name].changes_after(version)]


def _pieces(lake: Lake, scope: Scope, inputs: Iterable[str]) -> list[Scope]:
    """A fleet's whole history is taken a few sites at a time, so that memory does not grow with the fleet."""
    entries = lake.manifest.entries
    sliced = [name for name in inputs if {"site", "time"} <= set(entries[name].table.column_names)]
    if sum(map(lake.row_count, sliced)) <= _ROWS_AT_A_TIME:
        return [scope]
    sites = " union all ".join(
        f"select site from {reference(name)} where {scope.input_rows(entries[name].table)}" for name in sliced
    )
    counts = lake.query(f"select site, count(*) as rows from ({sites}) where site is not null group by site")
    # A changed site with no rows left must still lose its old results.
    rows = counts.set_index("site")["rows"].reindex(list(scope.sites or counts["site"]), fill_value=0).sort_index()
    if rows.sum() <= _ROWS_AT_A_TIME:
        return [scope]
    return [replace(scope, sites=tuple(piece.index)) for _, piece in rows.groupby(rows.cumsum() // _ROWS_AT_A_TIME)]


def _fill(lake: Lake, model: Model, table: Table, scopes: list[Scope]) -> None:
    for scope in scopes:
        select = f"select * from ({model.sql}) where {scope.result_rows}"
        with Session(lake.folder, scope.input_rows).prepare(select, lake.manifest.entries) as connection:
            lake.replace(table, connection.sql(select).to_arrow_table(), where=scope.result_rows)


def _test(lake: Lake, model: Model, scopes: list[Scope]) -> Built:
    tests, source = model.twin.data_tests(), reference(model.name)
    counts = f"select {', '.join(['count(*)', *(test.failures for test in tests)])} from {source}"
    failures: Counter[str] = Counter()
    for scope in scopes:
        session = lake.session if scope == Scope() else Session(lake.folder, scope.input_rows)
        connection = session.prepare(counts, lake.manifest.entries)
        [(rows, *faults)] = connection.execute(counts).fetchall()
        failures.update({test.name: count for test, count in zip(tests, faults, strict=True)})
    preview = connection.sql(f"select * from {source} limit {PREVIEW_ROWS}").to_arrow_table().to_pandas()
    return Built(dict(failures), rows if scopes == [Scope()] else None, preview)
