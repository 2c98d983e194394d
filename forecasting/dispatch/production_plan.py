"""Read the planned heats from a table with the columns furnace, start and, optionally, max_delay_minutes."""

from pathlib import Path

import numpy as np
import pandas as pd

from forecasting.dispatch.furnace import LONGEST_DELAY_MINUTES, Heat
from forecasting.dispatch.intervals import Intervals
from forecasting.dispatch.plant import Plant
from forecasting.sources.clock import utc_times
from forecasting.sources.files import open_table
from forecasting.sources.names import listed, named
from forecasting.sources.numbers import find_decimal_mark, read_numbers
from forecasting.sources.reading import Reading
from forecasting.sources.timeline import moments


def read_heats(path: Path, plant: Plant, intervals: Intervals, date_format: str | None = None) -> tuple[Heat, ...]:
    """The heats that bear on these intervals, sorted. Times without an offset are local."""
    reading = Reading.of(timezone=str(intervals.start.tz), date_format=date_format)
    table = open_table(path, reading)
    furnace, start, delay = (named(table, name) for name in ("furnace", "start", "maxdelayminutes"))
    if furnace is None or start is None:
        raise table.error(f"a production plan needs the columns furnace and start, but has {listed(table.names)}.")
    names = table.labels(furnace)
    starts = utc_times(moments(table, start, reading, at_day_end=False)).tz_convert(intervals.start.tz)
    if (is_half := names.isna() != starts.isna()).any():
        raise table.error("a heat needs both a furnace and a start. Fill it in, or delete it.", int(is_half.argmax()))
    delays = (
        read_numbers(table, delay, find_decimal_mark(table, [delay])).values if delay else np.full(len(table), np.nan)
    )

    heats: dict[tuple[str, pd.Timestamp], Heat] = {}
    for row in np.flatnonzero(bears_on(starts, plant, intervals)).tolist():
        heat = Heat(names[row], starts[row], None if np.isnan(delays[row]) else float(delays[row]))
        if heat.furnace not in plant.furnaces:
            raise table.error(f"there is no furnace {heat.furnace!r}. Use one of {listed(plant.furnaces)}.", row)
        if not 0 <= (heat.max_delay_minutes or 0) <= LONGEST_DELAY_MINUTES:
            raise table.error(f"max_delay_minutes must be from 0 to {LONGEST_DELAY_MINUTES}, or empty.", row)
        if heats.setdefault((heat.furnace, heat.start), heat) is not heat:
            raise table.error(f"{heat.furnace!r} already has a heat at this time. Delete one of them.", row)
    return tuple(heats[key] for key in sorted(heats))


def bears_on(starts: pd.DatetimeIndex, plant: Plant, intervals: Intervals) -> np.ndarray:
    """Heats that run in the intervals, or whose rest times reach those that do."""
    reach = pd.Timedelta(minutes=max(one.heat_minutes + one.rest_minutes for one in plant.furnaces.values()))
    return np.asarray((starts > intervals.start - reach) & (starts < intervals.end + reach))
