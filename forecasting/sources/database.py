"""Load from a SQL database, reading only the rows that are new since the last time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ConfigDict, Field, model_validator

from forecasting.errors import InputError
from forecasting.sources.load import LoadFile, load_from_table
from forecasting.sources.names import find_column
from forecasting.sources.reading import Reading
from forecasting.sources.registers import LastRegisters
from forecasting.sources.remote import SourceUnavailableError, secret_from
from forecasting.sources.table import Table, as_text, chained, column_of, is_number
from forecasting.sources.time_columns import find_time_columns
from forecasting.track import Span

if TYPE_CHECKING:
    from sqlalchemy import Connection, Select

_BATCH_ROWS = 50_000
_CONNECT_SECONDS = 10
_SORTABLE_DATE = r"^\d{4}[-/]\d\d[-/]\d\d"


class Database(BaseModel):
    """A table or query whose rows are read like a file's."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    url_variable: str = Field(description="The environment variable that holds the SQLAlchemy URL, password included.")
    table: str | None = Field(default=None, description="The table or view, as in readings or scada.readings.")
    query: str | None = Field(default=None, description="A SELECT statement, in place of a table.")
    watermark: str | None = Field(
        default=None,
        description="A column that grows with each new or changed row, such as updated_at. By default, the time.",
    )
    lookback: str = Field(
        default="2d",
        pattern=r"^\d{1,4}(min|h|d)$",
        description="How far behind a watermark in time to look for late rows.",
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.table is None) == (self.query is None):
            raise InputError("Give either a table or a query.")
        return self

    @property
    def source(self) -> str:
        return f"database {self.url_variable}, " + (f"table {self.table}" if self.table else "query")


@dataclass(frozen=True)
class DatabaseRows:
    """`load` is None if there were no rows. Pass `watermark` as `since` next time."""

    load: LoadFile | None
    watermark: str | None


def read_database(
    database: Database, reading: Reading, since: str | None = None, last_registers: LastRegisters | None = None
) -> DatabaseRows:
    """Rows within the lookback of `since` are read again, so that late and corrected ones are not missed."""
    from sqlalchemy import column

    rows = _select(database)
    with _connected(database) as connection:
        sample = _fetch(connection, rows.limit(100), database)
        if not len(sample):
            return DatabaseRows(None, since)
        times = find_time_columns(sample, reading)
        mark = find_column(sample, database.watermark or times[0], "watermark")
        if since is not None:
            lookback = Span.parse(database.lookback, "lookback").offset
            bound = _lower_bound(since, sample.cells[mark].type, mark in times, lookback)
            rows = rows.where(column(mark) >= bound)
        table = _fetch(connection, rows.order_by(column(mark)), database)
    if not len(table):
        return DatabaseRows(None, since)
    watermark = _highest(table, mark, mark in times) or since
    table = table if mark in times else table.without(mark)
    return DatabaseRows(load_from_table(table, reading, last_registers), watermark)


def _select(database: Database) -> "Select[Any]":
    from sqlalchemy import literal_column, select, table, text

    if database.query is not None:
        # A colon, as in '06:00' or ::date, is not the start of a parameter here.
        statement = database.query.strip().rstrip(";").replace(":", r"\:")
        return select(literal_column("*")).select_from(text(f"({statement}\n) AS source"))
    schema, _, name = (database.table or "").rpartition(".")
    return select(literal_column("*")).select_from(table(name, schema=schema or None))


@contextmanager
def _connected(database: Database) -> Iterator["Connection"]:
    """No message holds the URL, and nothing is ever committed."""
    from sqlalchemy import NullPool, create_engine, exc, make_url

    variable = database.url_variable
    if not re.fullmatch(r"\w+", variable):
        raise InputError("url_variable is the name of an environment variable that holds the URL, not the URL itself.")
    secret = secret_from(variable, "the database's URL, such as postgresql://user:password@host/name")
    try:
        url = make_url(secret)
    except (exc.ArgumentError, ValueError):
        raise InputError(
            f"{variable} is not a database URL. Use one such as postgresql://user:password@host/name."
        ) from None
    if "@" in (url.host or ""):
        raise InputError(f"{variable} has an @ in its password. Write it as %40.")
    if url.get_backend_name() == "sqlite" and "uri" not in url.query and not Path(url.database or "").is_file():
        raise InputError(f"{database.source}: there is no file {url.database}. Check the URL in {variable}.")
    if url.get_backend_name() in ("postgresql", "mysql", "mariadb") and "connect_timeout" not in url.query:
        url = url.update_query_dict({"connect_timeout": str(_CONNECT_SECONDS)})

    def cause(error: exc.DBAPIError) -> str:
        line = str(error.orig).strip().partition("\n")[0]
        return line.replace(url.password, "***") if url.password else line

    try:
        connection = create_engine(url, poolclass=NullPool).connect()
    except (exc.NoSuchModuleError, ImportError) as error:
        raise InputError(f"{database.source}: no driver for {url.drivername} ({error}). Install one.") from None
    except exc.DBAPIError as error:
        raise SourceUnavailableError(
            f"{database.source}: cannot connect ({cause(error)}). Check the server, and the URL in {variable}."
        ) from None
    with connection:
        try:
            yield connection
        except exc.DBAPIError as error:
            if error.connection_invalidated:
                raise SourceUnavailableError(f"{database.source}: the connection was lost. Run again.") from None
            raise InputError(
                f"{database.source}: {cause(error)}. Check the table or query, and the user's rights."
            ) from None


def _fetch(connection: "Connection", statement: "Select[Any]", database: Database) -> Table:
    result = connection.execution_options(yield_per=_BATCH_ROWS).execute(statement)
    names = list(result.keys())
    batches = [[_column(values) for values in zip(*rows, strict=True)] for rows in result.partitions()]
    columns = [chained(chunks) for chunks in zip(*batches, strict=True)] or [pa.nulls(0)] * len(names)
    return Table.from_cells(database.source, pa.table(columns, names=names))


def _column(values: tuple[Any, ...]) -> pa.Array:
    first = next((value for value in values if value is not None), None)
    if isinstance(first, datetime):
        return pa.array(values, pa.timestamp("us", "UTC" if first.tzinfo else None))
    if isinstance(first, date):
        return pa.array(values, pa.date32())
    return column_of(
        [None if value is None else float(value) for value in values] if isinstance(first, Decimal) else values
    )


def _highest(table: Table, mark: str, is_time: bool) -> str | None:
    """The watermark. A row dated in the future, by a meter's wrong clock, must not hide the rows to come."""
    values, now = table.cells[mark].drop_null(), pd.Timestamp.now("UTC")
    if not len(values):
        return None
    if is_number(values.type):
        number = pc.max(values).as_py()
        return str(min(number, int(now.timestamp()) * rate) if (rate := is_time and _epoch_rate(number)) else number)
    if pa.types.is_timestamp(values.type):
        highest = pd.Timestamp(pc.max(values).as_py())
        return min(highest, now if highest.tzinfo else now.tz_localize(None)).isoformat()
    text = as_text(values)
    if not pc.all(pc.match_substring_regex(text, _SORTABLE_DATE)).as_py():
        raise table.error(f"column {mark!r} does not sort by time. Set watermark to a timestamp or a row number.")
    day = pc.max(text).as_py()[:10]
    return min(day, f"{now:%Y-%m-%d}".replace("-", day[4]))


def _lower_bound(since: str, kind: pa.DataType, is_time: bool, lookback: pd.Timedelta) -> object:
    """The watermark less the lookback, in the column's own type."""
    if is_number(kind):
        number = int(since) if since.lstrip("-").isdigit() else float(since)
        return number - int(lookback.total_seconds()) * (is_time and _epoch_rate(number))
    moment = (pd.Timestamp(since) - lookback).to_pydatetime()
    if pa.types.is_timestamp(kind):
        return moment
    return moment.date() if pa.types.is_date(kind) else f"{moment:%Y-%m-%d}".replace("-", since[4])


def _epoch_rate(number: float) -> int:
    """How many of an epoch's units make a second; 0 for a number that is no epoch."""
    return {10: 1, 13: 10**3, 16: 10**6, 19: 10**9}.get(len(str(int(number))), 0)
