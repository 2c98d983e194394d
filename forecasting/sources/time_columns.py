"""Which columns hold the time, and the stamps that they make together."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from forecasting.sources.clock import Clock
from forecasting.sources.date_grammar import looks_like_clock, looks_like_date
from forecasting.sources.dates import DAY, HOUR, MINUTE, NO_OFFSET, NO_TIME, Stamps, read_stamps
from forecasting.sources.names import END, ISSUED, START, TIME, bare, find_columns, listed, named, words_of
from forecasting.sources.numbers import holds_numbers, read_numbers
from forecasting.sources.reading import Reading
from forecasting.sources.table import Table, as_text, is_number, is_text
from forecasting.sources.zones import abbreviation_seconds, find_zone

INTERVAL = "interval"
OFFSET_KEY = "utc_offset_seconds"  # as in the rows above the header of a file from Open-Meteo
_DATE_PARTS = ("year yr yyyy jahr 年", "month mo mm monat 月", "day dd tag 日")
_HOURS = "hour hr hh he hourending hourbeginning hrend hourofday stunde heure hora 小时 时"
_COUNTERS = f"{_HOURS} period settlementperiod tradingperiod {INTERVAL} halfhour slot time hhmm zeit uhrzeit 时段"
_MINUTES = "minute min"
_ZONES = "timezone tz zone"
COUNTED = re.compile(r"(?:[^\W\d_]{1,10}[ _]?)?(\d{1,4})(?:\.0)?\*?")
_MIDNIGHT = re.compile(r"0?0:00(:00)?|12:00(:00)? ?a", re.IGNORECASE)
_HEADER_ZONE = re.compile(r"(?<![a-z/])(?:UTC|GMT)(?: ?([+-]\d\d?(?::?\d\d)?))?(?![a-z/+-])", re.IGNORECASE)


def find_time_columns(table: Table, reading: Reading) -> list[str]:
    if reading.time:
        columns = find_columns(table, reading.time, "--time")
        return columns + _completing(table, columns[0]) if len(columns) == 1 else columns
    free = [name for name in table.names if name not in (reading.load, reading.site, reading.issued)]
    dated = [name for name in free if holds_dates(table, name)]
    parts = [named(table, choices) for choices in _DATE_PARTS]
    if dated:
        columns = [min(dated, key=_preference)]
    elif parts[0] and parts[1]:
        columns = [part for part in parts if part]
    else:
        columns = [name for name in free if _holds_counted_times(table, name, reading)][:1]
    if not columns:
        raise table.error(
            f"found no column of dates among {listed(table.names)}. "
            "Name it with --time and, if its spelling is unusual, give --date-format."
        )
    return columns + _completing(table, columns[0])


def holds_dates(table: Table, name: str) -> bool:
    kind = table.cells[name].type
    if not is_text(kind):
        return pa.types.is_timestamp(kind) or pa.types.is_date(kind)
    cells = table.words(name, 60)
    return 2 * sum(map(looks_like_date, cells)) >= max(len(cells), 1)


def _preference(name: str) -> tuple[bool, ...]:
    words = words_of(name)
    return bool(ISSUED.search(words)), bool(END.search(words)), not _HEADER_ZONE.search(name), not START.search(words)


def _holds_counted_times(table: Table, name: str, reading: Reading) -> bool:
    """Epochs, serial days and yyyymmdd look like any number, so the column must be first or be named as a time."""
    if name != table.names[0] and not TIME.search(words_of(name)):
        return False
    sample = table.sample(name, 60)
    wall = read_stamps(table, sample, reading).wall
    is_ordered = TIME.search(words_of(name)) or len(np.unique(np.sign(np.diff(wall[wall != NO_TIME])))) == 1
    return bool(is_ordered) and 2 * (wall != NO_TIME).sum() > len(sample)


def _completing(table: Table, date: str) -> list[str]:
    """The columns that add a time of day, or a zone, to this one."""
    added = []
    if not has_time_of_day(table, date):
        clocks = [name for name in table.names if name != date and _holds_clocks(table, name)]
        counter = named(table, _COUNTERS, (name for name in table.names if name != date and _holds_counts(table, name)))
        if clocks:
            added.append(min(clocks, key=_preference))
        elif counter:
            minute = named(table, _MINUTES) if bare(counter) in _HOURS.split() else None
            return [counter, minute] if minute else [counter]
    zone = named(table, _ZONES) if is_text(table.cells[date].type) else None
    if zone and (cells := table.words(zone)) and all(abbreviation_seconds(cell, None) is not None for cell in cells):
        added.append(zone)
    return added


def has_time_of_day(table: Table, name: str) -> bool:
    """Whether any cell is later than midnight, or is a number that holds more than a day."""
    for cell in table.words(name, 60):
        clock = re.search(r"(?<![\d+])\d\d?:\d\d(:\d\d)?( ?[ap])?", cell, re.IGNORECASE)
        if re.fullmatch(r"\d{9,}|\d+[.,]\d*[1-9]\d*", cell) or (clock and not _MIDNIGHT.fullmatch(clock[0])):
            return True
    return False


def _holds_clocks(table: Table, name: str) -> bool:
    if is_number(table.cells[name].type):
        return False
    cells = table.words(name, 60)
    return 2 * sum(map(looks_like_clock, cells)) > len(cells)


def _holds_counts(table: Table, name: str) -> bool:
    cells = table.words(name, 60)
    return 2 * sum(bool(COUNTED.fullmatch(cell)) for cell in cells) > len(cells)


def stated_clock(table: Table, name: str) -> str | None:
    """The zone that the file itself gives for a column: in its name, or in a row above the header."""
    if found := _HEADER_ZONE.search(name):
        return None if "local" in name.lower() else found[1] or "UTC"
    for keys, values in zip(table.preamble, table.preamble[1:], strict=False):
        seconds = dict(zip(keys, values, strict=False)).get(OFFSET_KEY, "")
        if re.fullmatch(r"-?\d{1,5}", seconds):
            hours, minutes = divmod(abs(int(seconds)) // 60, 60)
            return f"{'-' if int(seconds) < 0 else '+'}{hours:02}:{minutes:02}"
    return None


def stamps_from(table: Table, columns: Sequence[str], reading: Reading) -> Stamps:
    date, *others = columns
    if len(columns) == 1:
        return read_stamps(table, table.cells[date], reading)
    if bare(date) in _DATE_PARTS[0].split():
        parts = [name for name in others if bare(name) in " ".join(_DATE_PARTS).split()]
        others = [name for name in others if name not in parts]
        text = _joined([table.text(name) for name in (date, *parts)], "-")
    else:
        text = table.text(date)
    counters = [name for name in others if _holds_counts(table, name) and not _holds_clocks(table, name)]
    spelled = [table.text(name) for name in others if name not in counters]
    if counters or (spelled and _holds_clocks(table, others[0])):
        text = _each_row_dated(text, table.text(others[0]))
    stamps = read_stamps(table, _joined([text, *spelled], " "), reading)
    return _with_counts(table, stamps, counters, reading) if counters else stamps


def _joined(columns: list[pa.ChunkedArray], separator: str) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(*map(pc.utf8_trim_whitespace, columns), separator)


def _each_row_dated(dates: pa.ChunkedArray, times: pa.ChunkedArray) -> pa.ChunkedArray:
    """Dates without any midnight of their own, and repeated where only a day's first row has one."""
    encoded = dates.dictionary_encode().unify_dictionaries().combine_chunks()
    alone = pc.replace_substring_regex(encoded.dictionary, r"[ T](0?0:00(:00(\.0+)?)?|12:00(:00)? AM)\s*$", "")
    dates = pa.chunked_array([alone.take(encoded.indices)])
    is_blank = pc.and_(pc.equal(dates, ""), pc.not_equal(times, ""))
    return as_text(pc.fill_null_forward(pc.if_else(is_blank, None, dates)))


def _with_counts(table: Table, dates: Stamps, counters: list[str], reading: Reading) -> Stamps:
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
    elif len(counters) > 1 and holds_numbers(table, counters[1]):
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
    if reading.duration is not None:
        return reading.duration // pd.Timedelta(microseconds=1)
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
        offset[uneven] = (days - Clock(find_zone(zone), days).first_instants(days)) // 1_000_000
    return offset
