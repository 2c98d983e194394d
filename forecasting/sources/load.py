"""Load files: readings by site, and the inputs that stand beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from forecasting.errors import InputError
from forecasting.sources import description, registers, roles
from forecasting.sources.clock import utc_times
from forecasting.sources.dates import NO_TIME
from forecasting.sources.files import open_table
from forecasting.sources.intervals import runs_backwards
from forecasting.sources.names import find_column, named
from forecasting.sources.numbers import Numbers, find_decimal_mark, read_numbers, unit_factor
from forecasting.sources.reading import Reading
from forecasting.sources.source_flags import find_quality_column, flagged_rows
from forecasting.sources.table import Table
from forecasting.sources.time_columns import find_time_columns, one_row_an_interval, stamps_from
from forecasting.sources.timeline import dated_rows, latest_rows, place, rows_by_series
from forecasting.sources.units import conversion, electrical_unit, unit_in_header

ONLY_SITE = "load"

LastRegisters = Mapping[str, tuple[pd.Timestamp, float]]


@dataclass(frozen=True)
class LoadFile:
    """`readings` has site, time, reading, flagged; `inputs` has site, name, time, value, known.

    Both are in time order within a site, without missing values or repeats, and `site` and `name` are categorical.
    `reading` is completed with all that was understood. `last_registers` lets the next file go on from this one.
    """

    source: str
    readings: pd.DataFrame
    inputs: pd.DataFrame
    reading: Reading
    notes: tuple[str, ...] = ()
    last_registers: LastRegisters = field(default_factory=dict)

    def describe(self) -> str:
        return description.of_load(self.source, self.reading, self.readings, self.inputs, self.notes)


def read_load(
    path: Path | str, reading: Reading | None = None, last_registers: LastRegisters | None = None
) -> LoadFile:
    """With the previous file's `last_registers`, the interval between two files of a register is not lost."""
    reading = reading or Reading()
    return load_from_table(open_table(Path(path), reading), reading, last_registers)


def load_from_frame(frame: pd.DataFrame, reading: Reading | None = None) -> LoadFile:
    return load_from_table(Table.from_frame("the data frame", frame), reading or Reading())


def load_from_table(table: Table, reading: Reading, last_registers: LastRegisters | None = None) -> LoadFile:
    if not len(table):
        raise table.error("there are no rows of data. Export it again.")
    if reading.load in (None, ONLY_SITE) and ONLY_SITE not in table.names:
        table = one_row_an_interval(table, ONLY_SITE)
    times = find_time_columns(table, reading)
    site, quality = roles.find_site_column(table, reading), find_quality_column(table, reading)
    known = [find_column(table, name, "--known") for name in reading.known]
    numeric = roles.numeric_columns(table, {*times, site, quality, *known})
    loads = roles.find_load_columns(table, numeric, reading)
    if both := set(loads) & set(known):
        raise table.error(f"the load, {both.pop()!r}, cannot be known ahead. Take it out of --known.")

    table, stamps = dated_rows(table, stamps_from(table, times, reading), times, loads)
    if site is None and reading.name is None:
        site = roles.column_that_tells_apart(
            table, stamps.wall, np.zeros(len(table), np.int8), {*times, *loads, quality}
        )
    sites = roles.row_labels(table, site) if site else _one_label(reading.name or ONLY_SITE, len(table))
    observed = [name for name in roles.quantities(numeric) if name not in (*loads, site)]

    decimal = reading.decimal or find_decimal_mark(table, [*loads, *known, *observed])
    columns = _in_one_unit(table, loads, decimal, reading.unit)
    first = columns[loads[0]]
    if reading.cumulative is None:
        rows = next(rows_by_series(sites.codes))
        ordered = first.values[rows][:: -1 if runs_backwards(stamps.wall[rows]) else 1]
        reading = reading.completed(cumulative=registers.counts_up(loads[0], first.unit, ordered))
    timeline = place(table, times, stamps, sites.codes, reading, first.values)
    del stamps
    flagged, good = flagged_rows(table, quality, reading) if quality else (np.zeros(len(table), bool), ())
    notes = [*timeline.notes, *description.words_for_missing(columns)]

    parts, repeats = [], 0
    site_names = {
        name: _site_names(sites, name, site is not None, len(loads) > 1 or "*" in (reading.load or ""))
        for name in loads
    }
    for name, column in columns.items():
        present = ~np.isnan(column.values)
        rows = latest_rows(timeline.time, sites.codes, present)
        repeats += int((present & (timeline.time != NO_TIME)).sum()) - len(rows)
        part = {"time": utc_times(timeline.time[rows]), "reading": column.values[rows], "flagged": flagged[rows]}
        parts.append(pd.DataFrame({"site": site_names[name][rows]} | part, copy=False))
    readings = _stacked(parts, "site")
    if readings.empty:
        raise table.error(f"column {loads[0]!r} holds no numbers. Export it again, or set --load.")
    if repeats:
        notes.append(f"{repeats:,} rows repeat an earlier row's time; the last in the file counts.")
    last: LastRegisters = {}
    if reading.cumulative:
        readings, last = _differenced(readings, last_registers or {})

    inputs = []
    for name in (*known, *observed):
        values = _input_values(table, name, decimal, name in known, notes)
        rows = latest_rows(timeline.time, sites.codes, ~np.isnan(values))
        part = {"time": utc_times(timeline.time[rows]), "value": values[rows], "known": name in known}
        for names in site_names.values():
            inputs.append(pd.DataFrame({"site": names[rows], "name": _one_label(name, len(rows))} | part, copy=False))

    understood = timeline.reading.completed(
        time=",".join(times),
        load=reading.load if len(loads) > 1 or "*" in (reading.load or "") else loads[0],
        site=site,
        known=tuple(known),
        quality=quality,
        good=good,
        unit=first.unit,
        decimal=decimal,
        encoding=table.encoding,
    )
    return LoadFile(
        table.source, readings, _stacked(inputs or [_no_inputs()], "site", "name"), understood, tuple(notes), last
    )


def _one_label(label: str, count: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(count, np.int8), [label])


def _site_names(sites: pd.Categorical, column: str, is_long: bool, is_wide: bool) -> pd.Categorical:
    return sites.rename_categories(lambda site: f"{site} {column}" if is_long else column) if is_wide else sites


def _in_one_unit(table: Table, loads: Sequence[str], decimal: str | None, stated: str | None) -> dict[str, Numbers]:
    """A unit may stand in the header, in the cells or in a column of its own. Values take the first one met."""
    columns, unit = {}, stated and (electrical_unit(stated) or stated)
    for name in loads:
        own = None if stated else unit_in_header(name)
        numbers = read_numbers(table, name, decimal, own or unit)
        unit = unit or numbers.unit
        values = numbers.values * unit_factor(table, own, unit, 0) if own and unit and own != unit else numbers.values
        columns[name] = Numbers(values, unit, numbers.words)
    if (unit_column := named(table, "unit units uom einheit 单位")) and len(loads) == 1:
        labels, numbers = table.labels(unit_column), columns[loads[0]]
        units = [electrical_unit(label) for label in labels.categories]
        if unit := unit or next(filter(None, units), None):
            # A historian's other tags, such as temperatures, keep their own units.
            factors = np.array([*(conversion(own or unit, unit) or 1.0 for own in units), 1.0])
            columns[loads[0]] = Numbers(numbers.values * factors[labels.codes], unit, numbers.words)
    return columns


def _input_values(table: Table, name: str, decimal: str | None, is_known: bool, notes: list[str]) -> np.ndarray:
    """A fault in a column that nobody asked for costs that column, not the file."""
    try:
        numbers = read_numbers(table, name, decimal)
    except InputError as error:
        if is_known:
            raise
        notes.append(f"Column {name!r} is left out. {error}")
        return np.full(len(table), np.nan)
    if is_known and numbers.words and np.isnan(numbers.values).all() and len(numbers.words) > 1:
        raise table.error(f"column {name!r} holds words, and --known needs numbers. Give each word a number.")
    return numbers.values


def _differenced(readings: pd.DataFrame, earlier: LastRegisters) -> tuple[pd.DataFrame, LastRegisters]:
    parts, last = [], dict(earlier)
    for site, rows in readings[~readings["flagged"]].groupby("site"):
        time, register = rows["time"].array.asi8, rows["reading"].to_numpy()
        if site in earlier and earlier[site][0] < rows["time"].iloc[0]:
            time, register = np.append(earlier[site][0].value // 1000, time), np.append(earlier[site][1], register)
        if site not in earlier or earlier[site][0] <= rows["time"].iloc[-1]:
            last[site] = rows["time"].iloc[-1], float(register[-1])
        starts, energy = registers.interval_energy(time, register)
        part = {"site": _one_label(site, len(starts)), "time": utc_times(starts), "reading": energy, "flagged": False}
        parts.append(pd.DataFrame(part))
    return _stacked(parts or [readings.iloc[:0]], "site"), last


def _no_inputs() -> pd.DataFrame:
    none = _one_label("", 0)
    columns = {"time": utc_times(np.zeros(0, np.int64)), "value": np.zeros(0), "known": np.zeros(0, bool)}
    return pd.DataFrame({"site": none, "name": none} | columns)


def _stacked(parts: Sequence[pd.DataFrame], *labels: str) -> pd.DataFrame:
    """One frame whose `labels` are categorical, with only the categories that it uses."""
    frame = pd.concat([part.drop(columns=list(labels)) for part in parts], ignore_index=True)
    for at, label in enumerate(labels):
        joined = pd.api.types.union_categoricals([part[label] for part in parts])
        is_used = np.bincount(joined.codes, minlength=len(joined.categories)) > 0
        frame.insert(at, label, joined.remove_categories(joined.categories[~is_used]))
    return frame
