"""Give each row of a table its series and the instant at which its interval starts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from forecasting.sources.clock import Clock
from forecasting.sources.dates import DAY, NO_OFFSET, NO_TIME, SECOND, Stamps, read_stamps
from forecasting.sources.intervals import Placing, late_midnights, runs_backwards, step_of
from forecasting.sources.names import END, START, words_of
from forecasting.sources.reading import Reading, spell_step
from forecasting.sources.table import Table, quoted
from forecasting.sources.time_columns import stated_clock
from forecasting.sources.zones import find_zone

_SUMMARY = re.compile(r"(sub ?|grand )?total|sum|av(era)?g|mean|m(ax|in)|gesamt|mittel|合计|总计|平均|#", re.IGNORECASE)
_NOT_STATED = re.compile(r"|-+|#?n/?a|na[nt]|null|none|tb[ad]|unknown", re.IGNORECASE)

Rows = np.ndarray | slice


@dataclass(frozen=True)
class Timeline:
    """`time` has an entry for each row of the table: microseconds since 1970, or NO_TIME for a row to leave out."""

    time: np.ndarray
    reading: Reading
    notes: tuple[str, ...]


def dated_rows(table: Table, stamps: Stamps, times: Sequence[str], values: Sequence[str]) -> tuple[Table, Stamps]:
    """Leave out empty rows, totals, footers and repeated headers. Any other row without a date is an error."""
    dated = stamps.wall != NO_TIME
    if len(dated) and dated.all():
        return table, stamps
    undated = np.flatnonzero(~dated)
    last_dated = len(dated) - 1 - int(np.argmax(dated[::-1])) if dated.any() else len(dated)
    doubtful = replace(table, cells=table.cells.take(undated))
    written = zip(*(doubtful.text(name).to_pylist() for name in times), strict=True)
    filled = zip(*(doubtful.text(name).to_pylist() for name in values), strict=True)
    rows = zip(*(doubtful.text(name).to_pylist() for name in table.names[:3]), strict=True)
    for position, parts, cells, first_cells in zip(undated, written, filled, rows, strict=True):
        stamp = " ".join(parts).strip()
        has_value = any(
            re.search(r"\d", cell) and cell.strip() not in name for cell, name in zip(cells, values, strict=True)
        )
        is_summary = any(
            _SUMMARY.match(cell.strip()) for cell in (*parts, first_cells[0], *first_cells[: not stamp and 3])
        )
        is_footer = position > last_dated and not stamp[:1].isdigit()
        if has_value and not (is_summary and not stamp.startswith("##")) and not is_footer:
            raise unreadable_date(table, times[0], stamp, position)
    if not dated.any():
        raise table.error("there are no rows with a date. Export it again, or set --time.")
    return table.keep(dated), stamps[dated]


def unreadable_date(table: Table, column: str, cell: str, position: int) -> Exception:
    if not cell:
        return table.error(f"column {column!r} is empty. Fill in the date, or delete the row.", position)
    return table.error(
        f"cannot read {quoted(cell)} in column {column!r} as a date. Correct it, or set --date-format or --time.",
        position,
    )


def rows_by_series(series: np.ndarray) -> Iterator[Rows]:
    """Each series' rows in the file's order, given a small whole number for each row's series."""
    if series.min() == series.max():
        yield slice(None)
        return
    order = np.argsort(series, kind="stable")
    yield from np.split(order, np.flatnonzero(np.diff(series[order])) + 1)


def _with_zone(table: Table, times: Sequence[str], stamps: Stamps, reading: Reading) -> tuple[Reading, str]:
    """The reading with a time zone, and the zone in which the column's plain stamps are written."""
    column = times[0]
    written = reading.clock or stated_clock(table, " ".join(times)) or reading.timezone
    if written is None and (is_plain := stamps.offset == NO_OFFSET).any():
        position = int(np.argmax(is_plain))
        raise table.error(
            f"{quoted(table.cell(column, position))} does not say which time zone it is in. "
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
    notes = []
    zoned, written = _with_zone(table, times, stamps, reading)
    if reading.timezone is None and zoned.timezone == "UTC":
        notes.append("No time zone was given, so days and holidays follow UTC. Give the site's with --timezone.")
    elif written != zoned.timezone and (stamps.offset == NO_OFFSET).any():
        notes.append(f"The stamps are written in {written}.")

    everything = np.arange(len(table), dtype=np.int32)
    groups = [everything[rows][::-1] if runs_backwards(stamps.wall[rows]) else rows for rows in rows_by_series(series)]
    if late := [row for rows in groups for row in everything[rows][late_midnights(stamps.wall[rows])]]:
        stamps = replace(stamps, wall=stamps.wall.copy(), marks=stamps.marks or "end")
        stamps.wall[late] += DAY
        notes.append("00:00 at the end of a day is read as 24:00.")

    words = words_of(" ".join(times))
    suggested = (
        "end" if stamps.marks in ("end", "count") or (END.search(words) and not START.search(words)) else "start"
    )
    marks = {"range": "start", "count": "end"}.get(stamps.marks or "", reading.stamps or suggested)
    ends = marks == "end" and not reading.cumulative
    steps = [step_of(stamps.wall[rows]) for rows in groups]
    shown = [step for step in steps if step]
    stated = None if reading.duration is None else reading.duration // pd.Timedelta(microseconds=1)
    usual = max(set(shown), key=shown.count) if shown else stated
    if usual is None and ends:
        raise table.error(
            "one stamp does not show how long its interval is. Give --interval, such as --interval 15min."
        )

    placing = Placing.around(stamps.wall, find_zone(written), find_zone(zoned.timezone or "UTC"), ends)
    time = np.empty(len(table), np.int64)
    for rows, step in zip(groups, steps, strict=True):
        part = stamps[rows]
        # A few rows with gaps between them say less about the step than the setting does.
        time[rows] = placing.starts(part, (stated if len(part.wall) < 12 else None) or step or usual)
    if len(skipped := np.flatnonzero(time == NO_TIME)):
        _check_skipped(table, stamps, skipped, values, written)
    step_name = reading.interval or (spell_step(pd.Timedelta(microseconds=usual)) if usual else None)
    understood = zoned.completed(stamps=marks, interval=step_name, date_format=reading.date_format or stamps.format)
    return Timeline(time, understood, tuple(notes))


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
        f"follow, with --clock={winter[:3]}:{winter[3:]} or --clock=UTC. If they mark ends of intervals, give --stamps end.",
        position,
    )


def moments(table: Table, column: str, reading: Reading, at_day_end: bool) -> np.ndarray:
    """A column of instants that form no series, such as times of issue. NO_TIME where a cell is empty."""
    stamps = read_stamps(table, table.cells[column], reading, is_series=False)
    dated = stamps.wall != NO_TIME
    if not dated.all():
        for position, cell in zip(np.flatnonzero(~dated), table.text(column).filter(~dated).to_pylist(), strict=True):
            if not _NOT_STATED.fullmatch(cell.strip()):
                raise unreadable_date(table, column, cell, position)
    instants = stamps.wall.copy()
    if dated.any():
        table, stamps = table.keep(dated), stamps[dated]
        wall = stamps.wall + DAY * (at_day_end & ~stamps.timed)
        plain = Clock(find_zone(_with_zone(table, [column], stamps, reading)[1]), wall).first_instants(wall)
        instants[dated] = np.where(stamps.offset == NO_OFFSET, plain, wall - stamps.offset.astype(np.int64) * SECOND)
    return instants


def latest_rows(time: np.ndarray, series: np.ndarray, present: np.ndarray) -> np.ndarray:
    """The rows that are `present`, by series and time. Of several for one time, the last in the file counts."""
    kept, everything = [], np.arange(len(time), dtype=np.int32)
    for group in rows_by_series(series):
        rows = everything[group][present[group] & (time[group] != NO_TIME)]
        if not ((times := time[rows])[1:] > times[:-1]).all():
            order = np.argsort(times, kind="stable")
            rows = rows[order][np.diff(times[order], append=times.max() + 1) > 0]
        kept.append(rows)
    return np.concatenate(kept)
