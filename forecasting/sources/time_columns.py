"""Which columns hold the time, and the stamps that they make together."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecasting.sources.date_grammar import looks_like_clock, looks_like_date, spelling_of
from forecasting.sources.dates import NO_TIME, Stamps, read_stamps, spelled_serial
from forecasting.sources.names import END, ISSUED, START, TIME, bare, find_columns, listed, named, words_of
from forecasting.sources.numbered_times import (
    decimals_as_clocks,
    holds_counts,
    holds_decimals,
    numbered_columns,
    with_counts,
)
from forecasting.sources.reading import Reading
from forecasting.sources.shapes import shape_of
from forecasting.sources.stated_zones import UTC_IN_NAME, ZONE_NAMES, stated_clock
from forecasting.sources.table import Table, as_text, is_number, is_text
from forecasting.sources.zones import abbreviation_seconds

_DATE_PARTS = ("year yr yyyy jahr 年", "month mo mm monat 月", "day dd tag 日")
_MIDNIGHT = re.compile(r"0?0:00(:00)?|12:00(:00)? ?a", re.IGNORECASE)
_OFFSET = re.compile(r"(UTC|GMT)?[-+]\d\d?(:?\d\d)?")


def find_time_columns(table: Table, reading: Reading) -> list[str]:
    if reading.time:
        columns = find_columns(table, reading.time, "--time")
        return columns + _completing(table, columns[0]) if len(columns) == 1 else columns
    free = [name for name in table.names if name not in (reading.load, reading.site, reading.issued)]
    dated = [name for name in free if holds_dates(table, name)]
    parts = [named(table, choices) for choices in _DATE_PARTS]
    if dated:
        columns = [min(dated, key=partial(_preference, table))]
    elif parts[0] and parts[1]:
        columns = [part for part in parts if part]
    else:
        counted = [name for name in free if holds_counted_times(table, name, reading)]
        columns = sorted(counted, key=partial(_preference, table))[:1]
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


def _preference(table: Table, name: str) -> tuple[bool, ...]:
    """The lowest is best. A column with one time on every row gives the span of the export."""
    words, is_constant = words_of(name), len(set(table.words(name, 60))) == 1
    is_issue, is_end = bool(ISSUED.search(words)), bool(END.search(words))
    return is_issue, is_end, is_constant, not UTC_IN_NAME.search(name), not START.search(words)


def holds_counted_times(table: Table, name: str, reading: Reading) -> bool:
    """Epochs, serial days and yyyymmdd look like any number, so the column must be first or be named as a time."""
    is_named = TIME.search(words_of(name)) or ISSUED.search(words_of(name))
    if name != table.names[0] and not is_named:
        return False
    sample = table.sample(name, 60)
    wall = read_stamps(table, sample, reading).wall
    moves = np.sign(np.diff(wall[wall != NO_TIME]))
    # A day comes again for each of its intervals, but so does a meter's number of any other length.
    are_days = all(len(cell) == 8 for cell in table.words(name, 60))
    is_ordered = is_named or set(moves) - ({0} if are_days else set()) in ({1}, {-1})
    return bool(is_ordered) and 2 * (wall != NO_TIME).sum() > len(sample)


def _completing(table: Table, date: str) -> list[str]:
    """The columns that add a time of day, its AM or PM, or a zone, to this one."""
    added, others = [], [name for name in table.names if name != date]
    if not has_time_of_day(table, date):
        if not (clocks := [name for name in others if _holds_clocks(table, name)]):
            return numbered_columns(table, date)
        added.append(min(clocks, key=partial(_preference, table)))
    if not re.search("[ap]m", " ".join(table.words([date, *added][-1], 5)), re.IGNORECASE):
        added += [name for name in others if _holds_halves(table, name)][:1]
    zone = named(table, ZONE_NAMES)
    is_plain = _spells(table, date, "day", "first") and not _spells(table, date, "sign", "zone")
    if zone and is_plain and not UTC_IN_NAME.search(" ".join([date, *added])) and _holds_offsets(table, zone):
        added.append(zone)
    return added


def _spells(table: Table, name: str, *fields: str) -> bool:
    spellings = (
        [spelling_of(shape_of(cell)) for cell in table.words(name, 10)] if is_text(table.cells[name].type) else []
    )
    return any(spelling[field] for spelling in spellings if spelling for field in fields)


def _holds_halves(table: Table, name: str) -> bool:
    cells = table.words(name, 20) if is_text(table.cells[name].type) else []
    return 2 * sum(cell.lower() in ("am", "pm") for cell in cells) > len(cells)


def _holds_offsets(table: Table, name: str) -> bool:
    cells = table.words(name)
    return bool(cells) and all(
        _OFFSET.fullmatch(cell) or abbreviation_seconds(cell, None) is not None for cell in cells
    )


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
    decimals = [name for name in others[:1] if holds_decimals(table, name)]
    counters = [
        name for name in others if name not in decimals and holds_counts(table, name) and not _holds_clocks(table, name)
    ]
    spelled = [
        decimals_as_clocks(table, name) if name in decimals else table.text(name)
        for name in others
        if name not in counters
    ]
    if counters or decimals or (spelled and _holds_clocks(table, others[0])):
        text = _each_row_dated(text, table.text(others[0]))
    stamps = read_stamps(table, _joined([text, *spelled], " "), reading)
    if not counters:
        return stamps
    return with_counts(table, stamps, counters, reading.completed(clock=reading.clock or stated_clock(table, columns)))


def _joined(columns: list[pa.ChunkedArray], separator: str) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(*map(pc.utf8_trim_whitespace, columns), separator)


def _each_row_dated(dates: pa.ChunkedArray, times: pa.ChunkedArray) -> pa.ChunkedArray:
    """Dates spelled out, without any midnight of their own, and repeated where only a day's first row has one."""
    encoded = dates.dictionary_encode().unify_dictionaries().combine_chunks()
    alone = pc.replace_substring_regex(encoded.dictionary, r"[ T](0?0:00(:00(\.0+)?)?|12:00(:00)? AM)\s*$", "")
    alone = pa.array([spelled_serial(cell) for cell in alone.to_pylist()], pa.string())
    dates = pa.chunked_array([alone.take(encoded.indices)])
    is_blank = pc.and_(pc.equal(dates, ""), pc.not_equal(times, ""))
    return as_text(pc.fill_null_forward(pc.if_else(is_blank, None, dates)))
