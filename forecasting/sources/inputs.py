"""Weather and production plans: named series at their own step, with issue times where the file has them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from forecasting.sources import description, roles
from forecasting.sources.clock import utc_times
from forecasting.sources.dates import HOUR, NO_TIME
from forecasting.sources.files import open_table
from forecasting.sources.names import ISSUED, find_column, listed, named, words_of
from forecasting.sources.numbers import find_decimal_mark, read_numbers
from forecasting.sources.reading import Reading
from forecasting.sources.table import Table
from forecasting.sources.time_columns import find_time_columns, holds_dates, stamps_from
from forecasting.sources.timeline import dated_rows, latest_rows, moments, place
from forecasting.sources.units import bracketed_unit
from forecasting.sources.weather_names import describes_the_past_hour, in_usual_unit, input_name

_VARIABLE_NAMES = "variable name parameter element tag"


@dataclass(frozen=True)
class InputFile:
    """`inputs` has site (null: every site), name, time, value and issued_at (NaT if not stated)."""

    source: str
    inputs: pd.DataFrame
    reading: Reading
    notes: tuple[str, ...] = ()

    def describe(self) -> str:
        return description.of_inputs(self.source, self.reading, self.inputs, self.notes)


def read_inputs(path: Path | str, reading: Reading | None = None) -> InputFile:
    """Every column of numbers, or those in `reading.known`. Common weather quantities get their usual names."""
    reading = reading or Reading()
    return inputs_from_table(open_table(Path(path), reading), reading)


def inputs_from_frame(frame: pd.DataFrame, reading: Reading | None = None) -> InputFile:
    return inputs_from_table(Table.from_frame("the data frame", frame), reading or Reading())


def inputs_from_table(table: Table, reading: Reading) -> InputFile:
    if not len(table):
        raise table.error("there are no rows of data. Export it again.")
    times = find_time_columns(table, reading)
    site, issued = roles.find_site_column(table, reading, "site"), _find_issued_column(table, times, reading)
    chosen = [find_column(table, name, "--known") for name in reading.known]
    columns = chosen or roles.quantities(roles.numeric_columns(table, {*times, site, issued}))
    if not columns:
        raise table.error(f"found no column of numbers among {listed(table.names)}. Export it again.")
    variable = named(table, _VARIABLE_NAMES) if columns == [named(table, "value")] else None

    table, stamps = dated_rows(table, stamps_from(table, times, reading), times, columns)
    keys = pd.DataFrame({"site": roles.row_labels(table, site) if site else None}, index=range(len(table)))
    keys["issued_at"] = utc_times(
        moments(table, issued, reading, at_day_end=True) if issued else np.full(len(table), NO_TIME)
    )
    keys["variable"] = roles.row_labels(table, variable) if variable else ""
    series = keys.groupby(list(keys), dropna=False).ngroup().to_numpy()
    if unexplained := roles.column_that_tells_apart(table, stamps.wall, series, {*times, *columns, site, issued}):
        raise table.error(
            f"each time comes once for each {unexplained!r}. Keep one of them, or set --site or --issued."
        )

    decimal = reading.decimal or find_decimal_mark(table, columns)
    numbers = {name: read_numbers(table, name, decimal) for name in columns}
    timeline = place(table, times, stamps, series, reading, numbers[columns[0]].values)
    from_open_meteo = any("utc_offset_seconds" in row for row in table.preamble) and timeline.reading.interval == "1h"
    usual_names = [input_name(column) for column in columns]
    parts = []
    for column, name in zip(columns, usual_names, strict=True):
        values = numbers[column].values
        rows = latest_rows(timeline.time, series, ~np.isnan(values))
        time = timeline.time[rows] - HOUR * (from_open_meteo and describes_the_past_hour(column))
        part = keys.iloc[rows].assign(time=utc_times(time), value=values[rows])
        for label, rows_of_label in part.groupby("variable") if variable else [(column, part)]:
            name = input_name(label) if variable else name if usual_names.count(name) == 1 else column
            unit = numbers[column].unit or bracketed_unit(label)
            parts.append(
                rows_of_label.assign(name=name, value=in_usual_unit(name, rows_of_label["value"].to_numpy(), unit))
            )
    if not any(map(len, parts)):
        raise table.error(f"there are no numbers in {listed(columns)}. Export it again.")
    inputs = pd.concat(parts, ignore_index=True)[["site", "name", "time", "value", "issued_at"]].astype({"site": "str"})
    understood = timeline.reading.completed(
        time=",".join(times), site=site, issued=issued, known=tuple(chosen), decimal=decimal, encoding=table.encoding
    )
    return InputFile(table.source, inputs, understood, (*timeline.notes, *description.words_for_missing(numbers)))


def _find_issued_column(table: Table, times: list[str], reading: Reading) -> str | None:
    if reading.issued:
        return find_column(table, reading.issued, "--issued")
    others = (name for name in table.names if name not in times and ISSUED.search(words_of(name)))
    return next((name for name in others if holds_dates(table, name)), None)
