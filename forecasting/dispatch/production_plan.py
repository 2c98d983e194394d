"""Read the planned heats from a table with the columns furnace, start and, optionally, max_delay_minutes."""

from pathlib import Path

import numpy as np
import pandas as pd

from forecasting.cleaning import utc_times
from forecasting.dispatch.furnace import LONGEST_DELAY_MINUTES, Heat
from forecasting.dispatch.intervals import MINUTE, Intervals
from forecasting.dispatch.plant import Plant
from forecasting.errors import InputError
from forecasting.sources.dates import NO_TIME
from forecasting.sources.files import open_table
from forecasting.sources.names import listed, named, words_of
from forecasting.sources.numbers import find_decimal_mark, read_numbers
from forecasting.sources.reading import Reading, with_keys_for_flags
from forecasting.sources.table import Table
from forecasting.sources.time_columns import holds_dates, stamps_from
from forecasting.sources.timeline import dated_rows, first_instants


def read_heats(path: Path, plant: Plant, intervals: Intervals, **options: str | None) -> tuple[Heat, ...]:
    """The heats that bear on these intervals, sorted. Times without an offset are local."""
    try:
        reading = Reading.of(timezone=str(intervals.start.tz), **options)
        return _heats(open_table(path, reading), reading, plant, intervals)
    except InputError as error:
        raise InputError(with_keys_for_flags(error)) from None


def bears_on(starts: pd.DatetimeIndex, plant: Plant, intervals: Intervals) -> np.ndarray:
    """Heats that run in the intervals, or whose rest times reach those that do."""
    reach = plant.longest_cycle_minutes * MINUTE
    return np.asarray((starts > intervals.start - reach) & (starts < intervals.end + reach))


def _heats(table: Table, reading: Reading, plant: Plant, intervals: Intervals) -> tuple[Heat, ...]:
    furnace, start = named(table, "furnace"), named(table, "start starttime plannedstart")
    if furnace is None or start is None:
        raise table.error(f"a production plan needs the columns furnace and start, but has {listed(table.names)}.")
    if not len(table):
        return ()
    table, starts = _starts(table, start, pd.notna(_furnaces(table, furnace, plant)), reading)
    starts, names, delays = starts.tz_convert(intervals.start.tz), _furnaces(table, furnace, plant), _delays(table)

    heats: dict[tuple[str, pd.Timestamp], Heat] = {}
    for row in np.flatnonzero(bears_on(starts, plant, intervals)).tolist():
        if (name := names[row]) is None:
            raise table.error(
                f"there is no furnace {table.cell(furnace, row)!r}. Use one of {listed(plant.furnaces)}.", row
            )
        heat = Heat(name, starts[row], None if np.isnan(delays[row]) else float(delays[row]))
        if not 0 <= (heat.max_delay_minutes or 0) <= LONGEST_DELAY_MINUTES:
            raise table.error(f"max_delay_minutes must be from 0 to {LONGEST_DELAY_MINUTES}, or empty.", row)
        if heats.setdefault((name, heat.start), heat) is not heat:
            raise table.error(f"{name!r} already has a heat at this time. Delete one of them.", row)
    return tuple(heats[key] for key in sorted(heats))


def _furnaces(table: Table, column: str, plant: Plant) -> np.ndarray:
    """Each row's furnace or None, whatever its letter case and punctuation."""
    labels, alike = table.labels(column), {words_of(name): name for name in plant.furnaces}
    names = [label if label in plant.furnaces else alike.get(words_of(label)) for label in labels.categories]
    return np.array([*names, None])[labels.codes]


def _starts(table: Table, start: str, is_heat: np.ndarray, reading: Reading) -> tuple[Table, pd.DatetimeIndex]:
    """The table without its empty rows and footers. `start` may be a time of day beside a column of dates."""
    columns = [start]
    if not holds_dates(table, start) and (date := named(table, "startdate date day")):
        columns = [date, start]
    stamps = stamps_from(table, columns, reading)
    # Among times of day, a date alone is how spreadsheets write midnight.
    is_timed = stamps.timed | (len(columns) == 1 and stamps.timed.any())
    if (is_unclear := is_heat & ((stamps.wall == NO_TIME) | ~is_timed)).any():
        row = int(is_unclear.argmax())
        written = " ".join(table.cell(name, row) for name in columns).strip()
        raise table.error(f"cannot read {written!r} as a heat's start. Write it like 2025-03-01 06:30.", row)
    table, stamps = dated_rows(table, stamps, columns, [start])
    return table, utc_times(first_instants(table, columns, stamps, reading)).round("s")


def _delays(table: Table) -> np.ndarray:
    """NaN where the furnace's own limit applies. A word such as "none" could mean that, or no delay at all."""
    if (column := named(table, "maxdelayminutes maxdelaymin maxdelay alloweddelay")) is None:
        return np.full(len(table), np.nan)
    numbers = read_numbers(table, column, find_decimal_mark(table, [column]))
    units = {numbers.unit.lower()} - {"min", "mins", "minutes"} if numbers.unit else set()
    if word := min({*units, *numbers.words} - {"-"}, default=None):
        raise table.error(f"column {column!r} holds {word!r}. Give minutes, or leave the cell empty.")
    return numbers.values
