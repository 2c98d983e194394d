"""Load files: readings by site, and the inputs that stand beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from forecasting.cleaning import utc_times
from forecasting.errors import InputError
from forecasting.sources import description, registers, roles
from forecasting.sources.dates import Stamps
from forecasting.sources.day_rows import one_row_an_interval
from forecasting.sources.files import open_table
from forecasting.sources.load_values import read_load_values
from forecasting.sources.long_frames import one_label, stacked
from forecasting.sources.numbers import Numbers, find_decimal_mark, read_numbers
from forecasting.sources.reading import Reading
from forecasting.sources.registers import LastRegisters
from forecasting.sources.repeats import latest_rows, note_on_repeats
from forecasting.sources.source_flags import flagged_rows
from forecasting.sources.table import Table
from forecasting.sources.time_columns import stamps_from
from forecasting.sources.timeline import dated_rows, place

ONLY_SITE = "load"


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


@dataclass(frozen=True)
class _Rows:
    """A table's dated rows once their cells are read: one entry a row in each array."""

    table: Table
    columns: roles.LoadColumns
    stamps: Stamps
    sites: pd.Categorical
    loads: Mapping[str, Numbers]
    inputs: Mapping[str, np.ndarray]
    flagged: np.ndarray
    reading: Reading
    notes: Sequence[str]

    def site_names(self, load: str) -> pd.Categorical:
        if not self.columns.are_sites:
            return self.sites
        return self.sites.rename_categories(lambda site: f"{site} {load}" if self.columns.site else load)


def read_load(
    path: Path | str, reading: Reading | None = None, last_registers: LastRegisters | None = None
) -> LoadFile:
    """With the previous file's `last_registers`, the interval between two files of a register is not lost."""
    reading = reading or Reading()
    # Nothing here holds on to the table, so its text is freed as soon as it is read.
    return _load_file(_read_cells(open_table(Path(path), reading), reading), last_registers or {})


def load_from_frame(frame: pd.DataFrame, reading: Reading | None = None) -> LoadFile:
    return load_from_table(Table.from_frame("the data frame", frame), reading or Reading())


def load_from_table(table: Table, reading: Reading, last_registers: LastRegisters | None = None) -> LoadFile:
    return _load_file(_read_cells(table, reading), last_registers or {})


def _read_cells(table: Table, reading: Reading) -> _Rows:
    table.require_rows()
    may_be_across = reading.load in (None, ONLY_SITE) and ONLY_SITE not in table.names
    if may_be_across and (long := one_row_an_interval(table, ONLY_SITE)) is not None:
        # A day's own total or peak, repeated on each of its intervals, would give its later readings away.
        table, columns = long, replace(roles.find_load_columns(long, reading), observed=())
    else:
        columns = roles.find_load_columns(table, reading)
    table, stamps = dated_rows(table, stamps_from(table, columns.times, reading), columns.times, columns.loads)
    if columns.site is None and reading.name is None:
        columns = columns.with_site_of_repeats(table, stamps.wall)
    sites = roles.row_labels(table, columns.site) if columns.site else one_label(reading.name or ONLY_SITE, len(table))

    decimal = reading.decimal or find_decimal_mark(
        table, columns.loads + columns.known, columns.observed, stamps.format
    )
    loads = read_load_values(table, columns.loads, decimal, reading.unit)
    notes = description.words_for_missing(loads)
    inputs = {name: _known_values(table, name, decimal) for name in columns.known}
    for name in columns.observed:
        try:
            inputs[name] = read_numbers(table, name, decimal).values
        except InputError as error:  # a fault in a column that nobody asked for costs that column, not the file
            notes.append(f"Column {name!r} is left out. {error}")
    flagged, good = flagged_rows(table, columns.quality, reading)

    understood = reading.completed(
        time=",".join(columns.times),
        load=reading.load if columns.are_sites else columns.loads[0],
        site=columns.site,
        known=columns.known,
        quality=columns.quality,
        good=good,
        unit=loads[columns.loads[0]].unit,
        decimal=decimal,
    )
    return _Rows(table.emptied(), columns, stamps, sites, loads, inputs, flagged, understood, notes)


def _known_values(table: Table, name: str, decimal: str | None) -> np.ndarray:
    numbers = read_numbers(table, name, decimal)
    if len(numbers.words) > 1 and np.isnan(numbers.values).all():
        raise table.error(f"column {name!r} holds words, and --known needs numbers. Give each word a number.")
    return numbers.values


def _load_file(rows: _Rows, last_registers: LastRegisters) -> LoadFile:
    pa.default_memory_pool().release_unused()
    table, reading, series = rows.table, rows.reading, rows.sites.codes
    if reading.cumulative is None:
        # A night's file may be too short to show it, so a meter that was a register stays one.
        were_registers = all(site in last_registers for name in rows.loads for site in rows.site_names(name).categories)
        cumulative = were_registers or registers.are_registers(table, rows.loads, rows.sites, rows.stamps.wall)
        reading = reading.completed(cumulative=cumulative)
    timeline = place(table, rows.columns.times, rows.stamps, series, reading, rows.loads[rows.columns.loads[0]].values)
    notes = [*timeline.notes, *rows.notes]

    parts: list[pd.DataFrame] = []
    for name, numbers in rows.loads.items():
        kept = latest_rows(timeline.time, series, numbers.values)
        if not parts:
            notes += note_on_repeats(table, timeline.time, series, numbers.values, kept)
        part = {"time": utc_times(timeline.time[kept]), "reading": numbers.values[kept], "flagged": rows.flagged[kept]}
        parts.append(pd.DataFrame({"site": rows.site_names(name)[kept]} | part, copy=False))
    readings = stacked(parts, "site")
    inputs = _inputs(rows, timeline.time)
    if readings.empty and not inputs["known"].any():
        raise table.error(f"column {rows.columns.loads[0]!r} holds no numbers. Export it again, or set --load.")
    last: LastRegisters = {}
    if reading.cumulative:
        readings, last = registers.differenced(readings, last_registers, reading.duration)
    return LoadFile(table.source, readings, inputs, timeline.reading, tuple(notes), last)


def _inputs(rows: _Rows, time: np.ndarray) -> pd.DataFrame:
    parts = []
    for name, values in (rows.inputs or {"": np.zeros(0)}).items():
        kept = latest_rows(time, rows.sites.codes, values) if len(values) else slice(0)
        part = {"time": utc_times(time[kept]), "value": values[kept], "known": name in rows.columns.known}
        for load in rows.loads:
            sites = rows.site_names(load)[kept]
            parts.append(pd.DataFrame({"site": sites, "name": one_label(name, len(sites))} | part, copy=False))
    return stacked(parts, "site", "name")
