"""Give each row of a table its series and the instant at which its interval starts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from forecasting.cleaning import spell_step
from forecasting.errors import InputError
from forecasting.sources.clock import Clock
from forecasting.sources.dates import DAY, NO_OFFSET, NO_TIME, SECOND, Stamps, read_stamps
from forecasting.sources.intervals import Placing, day_totals, in_microseconds, late_midnights, runs_backwards, step_of
from forecasting.sources.names import END, START, words_of
from forecasting.sources.reading import Reading
from forecasting.sources.repeats import rows_by_series
from forecasting.sources.stated_zones import settle_hinted_clock, stated_clock
from forecasting.sources.table import Table, counted, quoted
from forecasting.sources.zones import find_zone

_SUMMARY = re.compile(
    r"(\w+ ?)?total|(sum(me)?|avg|average|mean|m(ax|in)(imum)?)\b|gesamt|mittel|[合总]计|平均|#", re.IGNORECASE
)
_MOST_TOTALS = 6
_FIRST_DAYS_OF_CLOCKS = np.array(["1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01"], "datetime64[D]").astype(int)
_NOT_STATED = re.compile(r"|-+|#?n/?a|na[nt]|null|none|tb[ad]|unknown", re.IGNORECASE)


@dataclass(frozen=True)
class Timeline:
    """`time` has an entry for each row of the table: microseconds since 1970, or NO_TIME for a row to leave out."""

    time: np.ndarray
    reading: Reading
    notes: tuple[str, ...]


def dated_rows(table: Table, stamps: Stamps, times: Sequence[str], values: Sequence[str]) -> tuple[Table, Stamps]:
    """Leave out empty rows, totals, footers and repeated headers. Any other row without a date is an error."""
    dated = stamps.wall != NO_TIME
    dated[_dated_totals(table, stamps.wall)] = False
    if len(dated) and dated.all():
        return table, stamps
    undated = np.flatnonzero(~dated)
    last_dated = len(dated) - 1 - int(np.argmax(dated[::-1])) if dated.any() else len(dated)
    doubtful = replace(table, cells=table.cells.take(undated))
    cells = {name: [cell.strip() for cell in doubtful.text(name).to_pylist()] for name in table.names}
    summaries = []
    for at, position in enumerate(undated.tolist()):
        row = {name: column[at] for name, column in cells.items()}
        stamp = " ".join(row[name] for name in times).strip()
        if all(name.lower().startswith(cell.lower().lstrip("\ufeff")) for name, cell in row.items()):
            continue  # empty, or the header again
        if position < last_dated and row[times[0]].lower() == times[0].lower():
            raise table.error("another table begins here, with other columns. Keep one table in a file.", position)
        is_summary = not stamp.startswith("##") and any(map(_SUMMARY.match, (stamp, *list(row.values())[:2])))
        is_footer = position > last_dated and not stamp[:1].isdigit()
        if any(re.search(r"\d", row[name]) for name in values):
            if not is_summary and not is_footer:
                raise _unreadable_date(table, times[0], stamp, position, "--date-format or --time")
            summaries.append(f"row {table.rows[position]}, {quoted(stamp)}")
    if summaries:
        note = f"Left out as totals or footers: {counted(len(summaries), 'row')} without a date ({summaries[0]})."
        table = replace(table, notes=(*table.notes, note))
    if not dated.any():
        raise table.error("there are no rows with a date. Export it again, or set --time.")
    return table.keep(dated), stamps[dated]


def _dated_totals(table: Table, wall: np.ndarray) -> list[int]:
    """Rows at the end that are labelled Total or Max, and carry the time of a reading above them."""
    label, last = table.names[0], range(max(len(table) - _MOST_TOTALS, 0), len(table))
    rows = [row for row in last if wall[row] != NO_TIME and _SUMMARY.match(table.cell(label, row))]
    if not rows or any(map(_SUMMARY.match, table.labels(label)[: rows[0]].dropna().unique())):
        return []  # a site called Total
    return [row for row in rows if wall[row] in wall[: rows[0]]]


def _unreadable_date(table: Table, column: str, cell: str, position: int, options: str) -> InputError:
    if not cell:
        return table.error(f"column {column!r} is empty. Fill in the date, or delete the row.", position)
    return table.error(
        f"cannot read {quoted(cell)} in column {column!r} as a date. Correct it, or set {options}.", position
    )


def _with_zone(table: Table, times: Sequence[str], stamps: Stamps, reading: Reading) -> tuple[Reading, str]:
    """The reading with a time zone, and the zone in which the column's plain stamps are written."""
    column = times[0]
    written = reading.clock or stated_clock(table, times) or reading.timezone
    if written is None and (is_plain := stamps.offset == NO_OFFSET).any():
        position = int(np.argmax(is_plain))
        raise table.error(
            f"the time in column {column!r} does not say which time zone it is in. "
            "Give the site's with --timezone, such as --timezone Europe/Berlin.",
            position,
        )
    kind = table.cells[column].type
    typed = kind.tz if pa.types.is_timestamp(kind) and re.match(r"[A-Z]\w+/", kind.tz or "") else "UTC"
    return reading.completed(timezone=reading.timezone or typed), written or "UTC"


def place(
    table: Table, times: Sequence[str], stamps: Stamps, series: np.ndarray, reading: Reading, values: np.ndarray
) -> Timeline:
    """`values` shows which rows only hold a skipped hour's place."""
    notes = list(table.notes)
    zoned, written = _with_zone(table, times, stamps, reading)
    if reading.timezone is None and zoned.timezone == "UTC":
        if (has_offset := ~np.isin(stamps.offset, (0, NO_OFFSET))).any():
            raise table.error(
                "an offset from UTC does not say when the site's days begin all year. "
                "Give its zone with --timezone, such as --timezone Europe/Berlin.",
                int(np.argmax(has_offset)),
            )
        notes.append("No time zone was given, so days and holidays follow UTC. Give the site's with --timezone.")
    elif written != zoned.timezone and (stamps.offset == NO_OFFSET).any():
        notes.append(f"The stamps are written in {written}.")

    everything = np.arange(len(table), dtype=np.int32)
    groups = [everything[rows][::-1] if runs_backwards(stamps.wall[rows]) else rows for rows in rows_by_series(series)]
    subtotals = np.concatenate([everything[rows][day_totals(stamps[rows])] for rows in groups])
    if len(subtotals):
        groups = [everything[rows][~np.isin(everything[rows], subtotals)] for rows in groups]
        notes.append(
            f"Left out as daily totals: {counted(len(subtotals), 'row')} with a date alone "
            f"(row {table.rows[subtotals[0]]})."
        )
    if late := [row for rows in groups for row in everything[rows][late_midnights(stamps.wall[rows])]]:
        stamps = replace(stamps, wall=stamps.wall.copy(), marks=stamps.marks or "end")
        stamps.wall[late] += DAY
        notes.append("00:00 at the end of a day is read as 24:00.")

    steps = [step_of(stamps.wall[rows], in_microseconds(reading.duration)) for rows in groups]
    usual = max(set(steps) - {None}, key=steps.count, default=None)
    marks = _marked_edge(times, stamps, reading, usual)
    ends = marks == "end" and not reading.cumulative
    if usual is None and ends:
        raise table.error(
            "one stamp does not show how long its interval is. Give --interval, such as --interval 15min."
        )

    is_local = not reading.clock and written == reading.timezone and (stamps.offset == NO_OFFSET).any()
    if is_local and stamps.timed.any() and (usual or 0) < DAY and not stated_clock(table, times):
        zoned = zoned.completed(clock=settle_hinted_clock(table, times, stamps.wall, written))

    placing = Placing.around(stamps.wall, find_zone(written), find_zone(zoned.timezone or "UTC"), ends)
    time = np.full(len(table), NO_TIME)
    for rows, step in zip(groups, steps, strict=True):
        time[rows] = placing.starts(stamps[rows], step or usual)
    if len(skipped := np.setdiff1d(np.flatnonzero(time == NO_TIME), subtotals)):
        _check_skipped(table, stamps, skipped, values, written)
    if len(unset := _unset_clocks(stamps.wall)):
        time[unset] = NO_TIME
        notes.append(
            f"Left out: {counted(len(unset), 'row')} dated by a clock that was not set (row {table.rows[unset[0]]})."
        )
    step_name = reading.interval or (spell_step(pd.Timedelta(microseconds=usual)) if usual else None)
    understood = zoned.completed(stamps=marks, interval=step_name, date_format=reading.date_format or stamps.format)
    return Timeline(time, understood, tuple(notes))


def _marked_edge(times: Sequence[str], stamps: Stamps, reading: Reading, step: int | None) -> str:
    """A range or a count from 1 leaves no choice. Otherwise the setting decides, and then the file's hints."""
    if stamps.marks in ("range", "count"):
        return "start" if stamps.marks == "range" else "end"
    words = words_of(" ".join(times))
    is_one_day = step == DAY and not stamps.timed.any()  # its "end date" is that day itself
    is_named_end = END.search(words) and not START.search(words) and not is_one_day
    return reading.stamps or ("end" if stamps.marks == "end" or is_named_end else "start")


def _unset_clocks(wall: np.ndarray) -> np.ndarray:
    """The rows dated 1900 or 1970 by a logger whose clock was not set, years before any other row."""
    early = np.flatnonzero(wall < 2 * DAY)
    is_unset = np.isin(wall[early] // DAY, _FIRST_DAYS_OF_CLOCKS)
    if is_unset.all() and 0 < len(early) < len(wall) and np.delete(wall, early).min() > 10 * 365 * DAY:
        return early
    return early[:0]


def _check_skipped(table: Table, stamps: Stamps, skipped: np.ndarray, values: np.ndarray, zone: str) -> None:
    """The hour that the clock skips may have rows, but no readings. A zero is none where zeros are rare."""
    is_empty = np.isnan(values[skipped]) | ((values[skipped] == 0) & ((values == 0).mean() < 0.1))
    if is_empty.all():
        return
    position = skipped[np.argmin(is_empty)]
    stamp = pd.Timestamp(stamps.wall[position], unit="us")
    winter = f"{(stamp - pd.Timedelta(days=2)).to_pydatetime().replace(tzinfo=find_zone(zone)):%z}"
    raise table.error(
        f"the clocks of {zone} skipped {stamp:%Y-%m-%d %H:%M}. If the stamps ignore summer time, say which clock they "
        f"follow, with --clock={winter[:3]}:{winter[3:]} or --clock=UTC. "
        "If they mark the ends of intervals, give --stamps end.",
        position,
    )


def moments(table: Table, column: str, reading: Reading, at_day_end: bool, is_required: bool) -> np.ndarray:
    """A column of instants that form no series, such as times of issue. NO_TIME where none is stated."""
    stamps = read_stamps(table, table.cells[column], reading, is_series=False)
    dated = stamps.wall != NO_TIME
    if not dated.all():
        cells = table.text(column).filter(~dated).to_pylist()
        for position, cell in zip(np.flatnonzero(~dated).tolist(), cells, strict=True):
            if is_required or not _NOT_STATED.fullmatch(cell.strip()):
                raise _unreadable_date(table, column, cell.strip(), position, "--date-format")
    instants = stamps.wall.copy()
    if dated.any():
        stamps = stamps[dated]
        is_plain = pa.types.is_timestamp(table.cells[column].type) and (stamps.offset == NO_OFFSET).all()
        if is_plain and not (stamps.wall % DAY).any():  # dates, which pandas and parquet keep as midnights
            stamps = replace(stamps, timed=~stamps.timed)
        stamps = replace(stamps, wall=stamps.wall + DAY * (at_day_end & ~stamps.timed))
        instants[dated] = first_instants(table.keep(dated), [column], stamps, reading)
    return instants


def first_instants(table: Table, times: Sequence[str], stamps: Stamps, reading: Reading) -> np.ndarray:
    """For stamps that all have a date. A time that the clock shows twice is its first."""
    plain = Clock(find_zone(_with_zone(table, times, stamps, reading)[1]), stamps.wall).first_instants(stamps.wall)
    return np.where(stamps.offset == NO_OFFSET, plain, stamps.wall - stamps.offset.astype(np.int64) * SECOND)
