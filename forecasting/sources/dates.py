"""A column of dates and times, as what the clock showed and, where a cell says so, its offset from UTC."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from forecasting.sources.date_grammar import Spelling, spelling_of
from forecasting.sources.day_order import NO_DAY, day_numbers, days_in_order, first_swapped, likely_orders, stated_order
from forecasting.sources.reading import Reading
from forecasting.sources.shapes import BATCH_ROWS, Shape, shape_of, shapes_in
from forecasting.sources.table import Table, as_text, quoted
from forecasting.sources.zones import abbreviation_seconds

SECOND = 1_000_000
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86_400 * SECOND
NO_TIME = np.iinfo(np.int64).min
NO_OFFSET = np.iinfo(np.int32).min

_COUNT = re.compile(r"\s*(?P<whole>0{5}|0{9,10}|0{13}|0{16}|0{19})(?:[.,](?P<fraction>0{1,9})0*(?:e0)?)?\s*")
_SERIAL_OF_1970 = 25_569
_COUNTED_DAY = 1970_01_01  # serials and epochs are kept whole, as a time since this day
_BEYOND_THE_GRAMMAR = re.compile(r"%[jUWV]|%[yY]\W*%d|%d\W*%[yY]\W*%m|%[dy]%m|%m%d%[yY]")


@dataclass(frozen=True)
class Stamps:
    """One entry a row. `wall` counts microseconds since 1970 on the clock's face, and `offset` seconds east of UTC.

    `timed` is False for a date alone. `marks` is the end of the interval that the spelling itself shows.
    """

    wall: np.ndarray
    offset: np.ndarray
    timed: np.ndarray
    format: str | None = None
    marks: str | None = None

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return replace(self, wall=self.wall[rows], offset=self.offset[rows], timed=self.timed[rows])


def read_stamps(table: Table, column: pa.ChunkedArray, reading: Reading, is_series: bool = True) -> Stamps:
    """Unreadable cells get NO_TIME. Raises InputError if day and month cannot be told apart."""
    if pa.types.is_timestamp(column.type):
        wall = column.cast(pa.timestamp("us", column.type.tz), safe=False).cast(pa.int64()).fill_null(NO_TIME)
        offset = np.full(len(column), 0 if column.type.tz else NO_OFFSET, np.int32)
        return Stamps(wall.to_numpy(), offset, np.ones(len(column), bool))
    if reading.date_format and _needs_strptime(column, reading.date_format):
        return replace(
            read_stamps(table, _by_strptime(table, as_text(column), reading.date_format), reading), format=None
        )

    fields = _Fields(len(column), reading.clock or reading.timezone)
    for shape in shapes_in(column):
        fields.add(shape)
    if fields.has_serial_times:
        fields.timed |= fields.date == _COUNTED_DAY  # among them, a whole number is midnight and not a whole day
    dates = pd.unique(fields.date)
    days = day_numbers(dates // 10_000, dates // 100 % 100, dates % 100)
    order: str | None = "ymd"
    if (is_open := dates < 0).any():
        written = np.array([-dates // 1_000_000, -dates // 10_000 % 100, -dates % 10_000])[:, is_open]
        several_a_day = len(np.unique(fields.clock[:2000])) if is_series else None
        stated = stated_order(reading.date_format)
        orders = [stated] if stated else likely_orders(written, fields.dotted, several_a_day)
        days[is_open] = days_in_order(written, orders[0])
        if len(differing := np.flatnonzero(days[is_open] != days_in_order(written, orders[-1]))):
            position = int(np.argmax(fields.date == dates[is_open][differing[0]]))
            options = " or ".join(f"--date-format '{fields.format(order)}'" for order in orders)
            cell = quoted(str(column[position].as_py()))
            raise table.error(f"{cell} could have the day or the month first. Give {options}.", position)
        order = orders[0] if len(orders) == 1 else None
    real = np.flatnonzero(days != NO_DAY)
    if is_series and (swapped := first_swapped(days[real])) is not None:
        position = int(np.argmax(fields.date == dates[real[swapped]]))
        raise table.error(
            f"day and month have changed places in {quoted(str(column[position].as_py()))} but not after the 12th, "
            "as happens in a spreadsheet set to another country. Use the export as it was before that saved it.",
            position,
        )

    has_24, has_0 = (((fields.clock == hour) & (fields.date != 0)).any() for hour in (DAY, 0))
    marks = "range" if fields.is_range else "end" if has_24 and not has_0 else None
    wall, day_of = fields.clock, pd.Index(dates)
    for first in range(0, len(wall), BATCH_ROWS):  # in place, since whole copies would double the memory
        rows = slice(first, first + BATCH_ROWS)
        day = days[day_of.get_indexer(fields.date[rows])]
        wall[rows] = np.where(day == NO_DAY, NO_TIME, wall[rows] + day * DAY)
    return Stamps(wall, fields.offset, fields.timed, fields.format(order) if order else None, marks)


def spelled_serial(cell: str) -> str:
    """A spreadsheet's serial day as an ISO date. Any other cell stays as it is."""
    return str(np.datetime64(int(cell) - _SERIAL_OF_1970, "D")) if re.fullmatch("[0-9]{5}", cell) else cell


class _Fields:
    """Collects each row's date and time of day. A date is yyyymmdd, or -aabbcccc while its order is open."""

    def __init__(self, rows: int, zone: str | None) -> None:
        self.date = np.zeros(rows, np.int32)
        self.clock = np.zeros(rows, np.int64)
        self.offset = np.full(rows, NO_OFFSET, np.int32)
        self.timed = np.zeros(rows, bool)
        self.is_range = self.has_serial_times = False
        self._zone = zone
        self._example: Spelling | None = None

    @property
    def dotted(self) -> bool:
        return self._example is not None and self._example["mark"] == "."

    def format(self, order: str) -> str | None:
        return self._example.format(order) if self._example else None

    def add(self, shape: Shape) -> None:
        count = _COUNT.fullmatch(shape.pattern)
        if count and not (len(count["whole"]) == 10 and _is_year_to_hour(shape.integers(count.span("whole")))):
            self._add_count(shape, count)
        elif spelling := spelling_of(shape.pattern):
            self._add_spelled(shape, spelling)

    def _add_count(self, shape: Shape, count: re.Match[str]) -> None:
        """A spreadsheet's serial day, or an epoch in seconds or thousandths, millionths or billionths of one."""
        digits, (start, _) = len(count["whole"]), count.span("whole")
        whole = shape.integers((start, start + min(digits, 16)))
        fraction = shape.integers(count.span("fraction")) / 10 ** len(count["fraction"] or "")
        if digits == 5:
            # Serials are often saved with five decimals, which is up to half a second off.
            self.clock[shape.positions] = (whole - _SERIAL_OF_1970) * DAY + np.rint(fraction * 86_400).astype(
                int
            ) * SECOND
        else:
            scale = 10 ** (16 - min(max(digits, 10), 16))
            self.clock[shape.positions] = whole * scale + np.rint(fraction * scale).astype(int)
            self.offset[shape.positions] = 0
        self.date[shape.positions] = _COUNTED_DAY
        self.timed[shape.positions] = digits > 5
        self.has_serial_times |= digits == 5 and bool(fraction.any())

    def _add_spelled(self, shape: Shape, spelling: Spelling) -> None:
        def field(name: str) -> np.ndarray:
            return shape.integers(spelling.span(name))

        if spelling["first"]:
            date = -(field("first") * 1_000_000 + field("middle") * 10_000 + field("last"))
        else:
            day = field("day") if spelling["day"] else 1
            date = field("year") * 10_000 + (spelling.named_month or field("month")) * 100 + day
        if self._example is None or (spelling["first"] and not self._example["first"]):
            self._example = spelling

        hour, minute, second = field("hour"), field("minute"), field("second")
        if spelling.afternoon is not None:
            hour = np.where(hour > 12, hour, hour % 12 + 12 * spelling.afternoon)
        clock = hour * HOUR + minute * MINUTE + second * SECOND
        if spelling["fraction"]:
            start, end = spelling.span("fraction")
            clock += shape.integers((start, min(end, start + 6))) * 10 ** max(6 - (end - start), 0)
        readable = (clock <= DAY) & (minute < 60) & (second <= 60)

        self.is_range |= bool(spelling["range"])
        if spelling["sign"]:
            size = field("zone_hour") * 3600 + field("zone_minute") * 60
            if spelling["sign"] == "-" and _is_end_of_range(size * SECOND, clock):
                self.is_range = True
            else:
                self.offset[shape.positions] = size if spelling["sign"] == "+" else -size
                readable &= size <= 14 * 3600
        elif abbreviation := spelling["zone"]:
            seconds = abbreviation_seconds(abbreviation, self._zone)
            self.offset[shape.positions] = seconds or 0
            readable &= seconds is not None
        self.date[shape.positions] = np.where(readable, date, 0)
        self.clock[shape.positions] = clock
        self.timed[shape.positions] = bool(spelling["hour"])


def _is_year_to_hour(number: np.ndarray) -> bool:
    """2024013123 is an hour of January 2024 rather than an epoch in 2034."""
    return bool((day_numbers(number // 10**6, number // 10**4 % 100, number // 100 % 100) != NO_DAY).all())


def _is_end_of_range(after_dash: np.ndarray, clock: np.ndarray) -> bool:
    """In 04:00-05:00, what follows the dash is an offset unless it moves along with the time."""
    ahead = (after_dash - clock) % DAY
    return len(np.unique(after_dash)) > 2 and bool(np.median(np.abs(ahead - np.median(ahead))) == 0)


def _needs_strptime(column: pa.ChunkedArray, date_format: str) -> bool:
    patterns = [shape_of(cell) for cell in as_text(column.slice(0, 20)).to_pylist() if cell.strip()]
    understood = any(spelling_of(pattern) or _COUNT.fullmatch(pattern) for pattern in patterns)
    return bool(_BEYOND_THE_GRAMMAR.search(date_format)) or (bool(patterns) and not understood)


def _by_strptime(table: Table, text: pa.ChunkedArray, date_format: str) -> pa.ChunkedArray:
    try:
        times = pd.to_datetime(
            text.to_pandas().str.strip(), format=date_format, errors="coerce", utc="%z" in date_format
        )
    except (ValueError, re.error) as error:
        raise table.error(
            f"the date format {date_format!r} is not valid ({error}). Use one such as %d/%m/%Y."
        ) from None
    return pa.chunked_array([pa.array(times)])
