"""A time of day written as a number: an hour, a period of the day, hhmm, 14.30 or a fraction of a day."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from forecasting.sources.clock import Clock
from forecasting.sources.dates import DAY, HOUR, MINUTE, NO_OFFSET, NO_TIME, SECOND, Stamps
from forecasting.sources.intervals import in_microseconds
from forecasting.sources.names import bare, named
from forecasting.sources.numbers import read_numbers
from forecasting.sources.reading import Reading
from forecasting.sources.table import Table
from forecasting.sources.zones import find_zone

INTERVAL = "interval"
COUNTED = re.compile(r"(?:[^\W\d_]{1,10}[ _]?)?(\d{1,4})(?:\.0)?\*?")
_DECIMAL = re.compile(r"\d\d?(?:[.,]\d+)?(?:e0)?")
_HOURS = (
    "hour hr hh he hourending hourbeginning hrend hourofday hournumber deliveryhour oprhr stunde heure hora 小时 时"
)
_COUNTERS = (
    f"{_HOURS} period settlementperiod tradingperiod {INTERVAL} halfhour slot time hhmm "
    "zeit uhrzeit 时段 时间 時刻 시간"
)
_MINUTES = "minute min"
_PARTS_OF_AN_HOUR = f"{INTERVAL} deliveryinterval oprinterval quarter"


def numbered_columns(table: Table, date: str) -> list[str]:
    """The column that numbers the times of a day and, if it counts hours, one that divides them."""
    numbered = (
        name for name in table.names if name != date and (holds_counts(table, name) or holds_decimals(table, name))
    )
    if (counter := named(table, _COUNTERS, numbered)) is None:
        return []
    if bare(counter) not in _HOURS.split() or holds_decimals(table, counter):
        return [counter]
    if minute := named(table, _MINUTES):
        return [counter, minute]
    part = named(table, _PARTS_OF_AN_HOUR)
    return [counter, part] if part and _parts_of_an_hour(table, part) else [counter]


def holds_counts(table: Table, name: str) -> bool:
    cells = table.words(name, 60)
    return 2 * sum(bool(COUNTED.fullmatch(cell)) for cell in cells) > len(cells)


def holds_decimals(table: Table, name: str) -> bool:
    cells = [cell for cell in table.words(name, 60) if cell[0].isdigit()]
    return all(map(_DECIMAL.fullmatch, cells)) and not all(map(COUNTED.fullmatch, cells))


def decimals_as_clocks(table: Table, name: str) -> pa.ChunkedArray:
    """Of hours with minutes (14.30) and decimal hours (14.5), the one that gives even steps."""
    labels = table.labels(name)
    written = [label for label in labels.categories if _DECIMAL.fullmatch(label)]
    numbers = np.array([float(label.replace(",", ".")) for label in written])
    hundredths = np.round(numbers % 1 * 100, 6)
    may_be_minutes = (hundredths % 1 == 0).all() and hundredths.max() < 60
    if numbers.max() <= 1 and not may_be_minutes:
        seconds = numbers * 86_400
    else:
        choices = [numbers // 1 * 3600 + hundredths * 60] * bool(may_be_minutes) + [numbers * 3600]
        seconds = min(choices, key=lambda choice: len(np.unique(np.diff(np.unique(choice.round())))))
    minutes = np.rint(seconds / 60).astype(int)
    clocks = {label: f"{minute // 60:02}:{minute % 60:02}" for label, minute in zip(written, minutes, strict=True)}
    spelled = np.array([*(clocks.get(label, label) for label in labels.categories), ""], object)
    return pa.chunked_array([pa.array(spelled[labels.codes], pa.string())])


def _parts_of_an_hour(table: Table, name: str) -> int | None:
    """How many there are, if the column numbers them from 1."""
    numbers = {int(label) for label in table.labels(name).categories if label.isdecimal()}
    return len(numbers) if len(numbers) in (2, 4, 6, 12) and numbers == set(range(1, len(numbers) + 1)) else None


def with_counts(table: Table, dates: Stamps, counters: list[str], reading: Reading) -> Stamps:
    """Add an hour, a period of the day or a time written as hhmm. Counting from 1 marks the interval's end."""
    labels = table.labels(counters[0])
    numbers = [int(found[1]) if (found := COUNTED.fullmatch(label)) else -1 for label in labels.categories]
    count = np.array([*numbers, -1])[labels.codes]
    readable = (dates.wall != NO_TIME) & (count >= 0)
    if not readable.any():
        return replace(dates, wall=np.full(len(count), NO_TIME))
    lowest, highest = count[readable].min(), count[readable].max()
    offset = dates.offset
    if highest > 300 or bare(counters[0]) == "hhmm":
        clock, ends = count // 100 * HOUR + count % 100 * MINUTE, highest == 2400
        readable &= count % 100 < 60
    elif (
        len(counters) > 1
        and bare(counters[1]) not in _MINUTES.split()
        and (parts := _parts_of_an_hour(table, counters[1]))
    ):
        part = read_numbers(table, counters[1], ".").values
        readable &= ~np.isnan(part)
        clock, ends = (count - (lowest > 0)) * HOUR + np.nan_to_num(part).astype(int) * (HOUR // parts), True
    elif len(counters) > 1:
        minutes = read_numbers(table, counters[1], ".").values
        readable &= ~np.isnan(minutes)
        clock, ends = count * HOUR + np.nan_to_num(minutes).astype(int) * MINUTE, False
        if lowest > 0 and highest >= 24 and np.nanmax(np.where(count == 24, minutes, 0)) > 0:
            clock, ends = clock - HOUR, np.nanmin(minutes) > 0  # minutes within the hour ending
    else:
        step = _counted_step(table, counters[0], highest, reading)
        clock, ends = count * step, lowest > 0 and (highest * step >= DAY or reading.stamps != "start")
        if zone := reading.clock or reading.timezone:
            offset = _offsets_of_elapsed_days(dates.wall, clock + (not ends) * step, readable, zone)
    readable &= clock <= DAY + HOUR
    wall = np.where(readable, dates.wall + clock, NO_TIME)
    return Stamps(wall, offset, np.ones(len(wall), bool), dates.format, "count" if ends else None)


def _counted_step(table: Table, name: str, highest: int, reading: Reading) -> int:
    if bare(name) in _HOURS.split():
        return HOUR
    if stated := in_microseconds(reading.duration):
        return stated
    for step in (HOUR, 30 * MINUTE, 15 * MINUTE, 10 * MINUTE, 5 * MINUTE):
        if DAY - HOUR <= highest * step <= DAY + HOUR:
            return step
    raise table.error(
        f"column {name!r} counts up to {highest}, which does not show how long each lasts. Give --interval."
    )


def _offsets_of_elapsed_days(midnight: np.ndarray, elapsed: np.ndarray, readable: np.ndarray, zone: str) -> np.ndarray:
    """A day that counts to 23 or 25 hours counts time since midnight, whatever the clock shows meanwhile."""
    offset = np.full(len(midnight), NO_OFFSET, np.int32)
    length = pd.Series(np.where(readable, elapsed, 0)).groupby(midnight).transform("max").to_numpy()
    days = midnight[uneven := readable & (length != DAY)]
    if len(days):
        offset[uneven] = (days - Clock(find_zone(zone), days).first_instants(days)) // SECOND
    return offset
