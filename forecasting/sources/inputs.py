"""Weather and production plans: named series at their own step, with issue times where the file has them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from forecasting.cleaning import utc_times
from forecasting.history import INSTANT
from forecasting.sources import description, roles
from forecasting.sources.dates import NO_TIME
from forecasting.sources.files import open_table
from forecasting.sources.names import ISSUED, find_column, listed, named, words_of
from forecasting.sources.numbers import find_decimal_mark, read_numbers
from forecasting.sources.reading import Reading
from forecasting.sources.repeats import latest_rows, note_on_repeats
from forecasting.sources.stated_zones import OFFSET_KEY
from forecasting.sources.table import Table
from forecasting.sources.time_columns import (
    find_time_columns,
    has_time_of_day,
    holds_counted_times,
    holds_dates,
    stamps_from,
)
from forecasting.sources.timeline import dated_rows, moments, place
from forecasting.sources.units import bracketed_unit, without_brackets
from forecasting.sources.weather_names import TEMPERATURES, describes_the_past_hour, in_usual_unit, input_name

INPUT_COLUMNS = {"site": "str", "name": "str", "time": INSTANT, "value": "float64", "issued_at": INSTANT}
_VARIABLE_NAMES = "variable name parameter element tag"
_HOTTEST_AIR, _STRAY_SHARE = 60, 0.05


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
    return _inputs_from_table(open_table(Path(path), reading), reading)


def inputs_from_frame(frame: pd.DataFrame, reading: Reading | None = None) -> InputFile:
    return _inputs_from_table(Table.from_frame("the data frame", frame), reading or Reading())


def _inputs_from_table(table: Table, reading: Reading) -> InputFile:
    table.require_rows()
    times = find_time_columns(table, reading)
    site, issued = roles.find_site_column(table, reading, "site"), _find_issued_column(table, times, reading)
    chosen = tuple(find_column(table, name, "--known") for name in reading.known)
    columns = list(chosen) or roles.quantities(roles.numeric_columns(table, {*times, site, issued}))
    if not columns:
        raise table.error(f"found no column of numbers among {listed(table.names)}. Export it again.")
    variable = named(table, _VARIABLE_NAMES) if columns == [named(table, "value")] else None

    table, stamps = dated_rows(table, stamps_from(table, times, reading), times, columns)
    issued_at = _issue_times(table, issued, reading) if issued else np.full(len(table), NO_TIME)
    keys = pd.DataFrame({"site": table.labels(site) if site else None, "issued_at": utc_times(issued_at)})
    keys["label"] = roles.row_labels(table, variable) if variable else ""
    series = keys.groupby(list(keys), dropna=False).ngroup().to_numpy()
    if other := roles.column_that_tells_apart(table, stamps.wall, series, {*times, *columns, site, issued}):
        raise table.error(f"each time comes once for each {other!r}. Keep one of them, or set --site or --issued.")

    decimal = reading.decimal or find_decimal_mark(table, columns, date_format=stamps.format)
    numbers = {name: read_numbers(table, name, decimal) for name in columns}
    timeline = place(table, times, stamps, series, reading, numbers[columns[0]].values)
    notes = [*timeline.notes, *description.words_for_missing(numbers)]
    found: dict[str, tuple[pd.DataFrame, str | None]] = {}
    for column, read in numbers.items():
        kept = latest_rows(timeline.time, series, read.values)
        if not found:
            notes += note_on_repeats(table, timeline.time, series, read.values, kept)
        rows = keys.iloc[kept].assign(time=utc_times(timeline.time[kept]), value=read.values[kept])
        found |= {label or column: (part, read.unit) for label, part in rows.groupby("label")}
    if not found:
        raise table.error(f"there are no numbers in {listed(columns)}. Export it again.")

    understood = timeline.reading.completed(
        time=",".join(times), site=site, issued=issued, known=chosen, decimal=decimal
    )
    is_open_meteo = any(OFFSET_KEY in row for row in table.preamble) and understood.interval == "1h"
    return InputFile(table.source, _named_as_usual(table, found, reading.unit, is_open_meteo), understood, tuple(notes))


def _issue_times(table: Table, column: str, reading: Reading) -> np.ndarray:
    """A blank would count as always known. Among times of day, a date alone is a spreadsheet's midnight."""
    return moments(table, column, reading, at_day_end=not has_time_of_day(table, column), is_required=True)


def _named_as_usual(
    table: Table,
    found: Mapping[str, tuple[pd.DataFrame, str | None]],
    temperature_unit: str | None,
    is_open_meteo: bool,
) -> pd.DataFrame:
    """`found` has each series' rows, and the unit in its cells, under the name that the file gives it."""
    usual_names = Counter(map(input_name, found))
    parts = []
    for label, (rows, unit) in found.items():
        name = input_name(label) if usual_names[input_name(label)] == 1 else label
        unit = unit or bracketed_unit(label) or (temperature_unit if name in TEMPERATURES else None)
        values = in_usual_unit(name, rows["value"].to_numpy(), unit or "")
        if name in TEMPERATURES and np.mean(values > _HOTTEST_AIR) > _STRAY_SHARE:
            raise table.error(
                f"{label!r} reaches {values.max():g}, too hot for air in °C. Give its unit in its heading, as in "
                f"'{without_brackets(label)} (°F)' or '(K)', or with --unit. If it is not the air's, rename it."
            )
        early = pd.Timedelta(hours=int(is_open_meteo and describes_the_past_hour(label)))
        parts.append(rows.assign(name=name, time=rows["time"] - early, value=values))
    inputs = pd.concat(parts)[list(INPUT_COLUMNS)].astype(INPUT_COLUMNS)
    return inputs.sort_values("name", kind="stable", ignore_index=True)


def _find_issued_column(table: Table, times: list[str], reading: Reading) -> str | None:
    if reading.issued:
        return find_column(table, reading.issued, "--issued")
    others = [name for name in table.names if name not in times and holds_dates(table, name)]
    likely = (name for name in table.names if name not in times and ISSUED.search(words_of(name)))
    issued = next((name for name in likely if name in others or holds_counted_times(table, name, reading)), None)
    dated = [times[0], *others]
    # "Forecast date" is the day on which it was made in some files, and the day that it is for in others.
    if not issued and not reading.time and others and sum("forecast" in name.lower() for name in dated) == 1:
        raise table.error(
            f"cannot tell which of {listed(dated)} is the time of issue. Say so with --time and --issued."
        )
    if (
        not issued
        and ISSUED.search(words_of(times[0]))
        and (lead := named(table, "lead leadtime leadhours horizon step"))
    ):
        raise table.error(
            f"the times are given as {times[0]!r} plus {lead!r}. Add a column with their sum, valid_time."
        )
    return issued
