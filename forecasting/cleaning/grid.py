"""Find a series' own step, and put the newest version of each reading on that grid."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from forecasting.cleaning.runs import Runs
from forecasting.errors import InputError, TooLittleHistoryError
from forecasting.intervals import microseconds
from forecasting.track import from_wall, to_wall

DAY = pd.Timedelta(days=1)
MONTH = pd.Timedelta(days=31)
MAX_INTERVALS = 20_000_000
RUN_THAT_CHANGES_THE_STEP = 12

_MICROSECOND = pd.Timedelta(1, "us")
_ROUND_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400, 604800)
_SAMPLE_SIZE = 4096
# A clock that runs a little fast stamps 00:14:58 on the reading of 00:15.
_EARLY_SHARE = 10


@dataclass(frozen=True)
class Grid:
    """One value for every interval from the first reading to the last; NaN where there is none.

    A reading of a coarser step is repeated over its intervals. `repeats` are the positions of those after its first.
    """

    times: pd.DatetimeIndex
    readings: np.ndarray
    flagged: np.ndarray
    step: pd.Timedelta
    repeats: np.ndarray = field(default_factory=lambda: np.empty(0, "int64"))


def native_step(times: pd.Series | pd.DatetimeIndex) -> pd.Timedelta:
    """The usual distance between readings, or a round step that irregular ones fill. `MONTH` stands for monthly."""
    stamps = microseconds(times)
    return _step_of(stamps if _ascending(stamps) else np.unique(stamps))


def refuse_step_over_a_month(step: pd.Timedelta) -> None:
    if step > MONTH:
        raise TooLittleHistoryError(
            f"The readings come about every {step.days} days, and the longest step is a month. Export them monthly."
        )


def interval_ends(starts: pd.DatetimeIndex, step: pd.Timedelta, timezone: str) -> pd.DatetimeIndex:
    """Days and months end by the local calendar, so they vary in length."""
    if step < DAY:
        return starts + step.as_unit("us")
    return from_wall(to_wall(starts, timezone) + (pd.DateOffset(months=1) if step == MONTH else step), timezone)


def end_of_readings(times: pd.Series | pd.DatetimeIndex, timezone: str) -> pd.Timestamp:
    """When the last interval of one series ends, to the minute. A single reading shows no step, and ends at once."""
    step = native_step(times) if len(times) > 1 else pd.Timedelta(0)
    return interval_ends(pd.DatetimeIndex([times.max()]), step, timezone)[0].floor("min")


def reading_ends(starts: pd.DatetimeIndex, step: pd.Timedelta, timezone: str) -> pd.DatetimeIndex:
    """Of one series in order. Where its meter was set to a coarser step, the readings end later."""
    if not pd.Timedelta(0) < step < DAY:
        return interval_ends(starts, step, timezone)
    stamps, size = microseconds(starts), step // _MICROSECOND
    return utc_times(stamps + np.maximum(interval_lengths(stamps, size), size))


def interval_lengths(stamps: np.ndarray, step: int, are_ends: bool = False) -> np.ndarray | int:
    """In microseconds, like `stamps` and `step`. They follow a meter that is set to another step partway through."""
    gaps = np.diff(stamps)
    firsts = np.flatnonzero(np.diff(gaps, prepend=gaps[:1] - 1))
    lasting = firsts[(np.diff(firsts, append=len(gaps)) >= RUN_THAT_CHANGES_THE_STEP) & (gaps[firsts] > 0)]
    lasting = lasting[gaps[lasting] < DAY // _MICROSECOND]
    if (gaps[lasting] == step).all():
        return step
    run = np.maximum(np.searchsorted(lasting, np.arange(len(stamps)) - are_ends, side="right") - 1, 0)
    return gaps[lasting][run]


def to_grid(readings: pd.DataFrame, timezone: str, is_energy: bool) -> Grid:
    stamps, values, flagged = _newest_versions(readings)
    if len(stamps) < 2:
        return Grid(utc_times(stamps), values, flagged, DAY)
    step = _step_of(stamps)
    refuse_step_over_a_month(step)
    size = step // _MICROSECOND
    lengths = interval_lengths(stamps, size) if step < DAY else size
    if is_energy:
        # Four quarter hours are averaged into an hour below, so each must count as an hour's worth.
        values = values * (size / lengths)
    slots, times = _clock_slots(stamps, step, timezone) if step < DAY else _calendar_slots(stamps, step, timezone)
    repeats, firsts = _repeats(slots, lengths // size)
    if len(repeats) and repeats[-1] >= len(times):
        times = pd.date_range(times[0], periods=repeats[-1] + 1, freq=step, unit="us")
    if not _ascending(slots):
        slots, values, flagged = _average_shared_slots(slots, values, flagged)
    if len(slots) == len(times):
        return Grid(times, values, flagged, step)
    grid = Grid(times, np.full(len(times), np.nan), np.zeros(len(times), dtype=bool), step, repeats)
    for column, given in ((grid.readings, values), (grid.flagged, flagged)):
        column[slots] = given
        column[repeats] = column[firsts]
    return grid


def thinned(values: np.ndarray) -> np.ndarray:
    """An even sample of a long series. The stride is coprime to the steps in a day or week, so it meets every hour."""
    stride = len(values) // _SAMPLE_SIZE
    while stride > 1 and np.gcd(stride, 2 * 3 * 5 * 7) > 1:
        stride -= 1
    return values[:: max(stride, 1)]


def utc_times(stamps: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(stamps, dtype="datetime64[us, UTC]", copy=False)


def _ascending(values: np.ndarray) -> bool:
    return bool((values[1:] > values[:-1]).all())


def _most_common(values: np.ndarray) -> tuple[int, float]:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()]), counts.max() / len(values)


def _newest_versions(readings: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    stamps = microseconds(readings["time"])
    values, flagged = readings["reading"].to_numpy(dtype="float64"), readings["flagged"].to_numpy(dtype=bool)
    if not _ascending(stamps):
        order = np.lexsort((microseconds(readings["available_at"]), stamps))
        newest = order[np.append(np.diff(stamps[order]) > 0, True)]
        stamps, values, flagged = stamps[newest], values[newest], flagged[newest]
    present = np.isfinite(values)
    return (stamps, values, flagged) if present.all() else (stamps[present], values[present], flagged[present])


def _step_of(stamps: np.ndarray) -> pd.Timedelta:
    if len(stamps) < 2:
        raise TooLittleHistoryError("At least two readings are needed to tell their step.")
    distances = thinned(np.diff(stamps))
    if (days := np.median(distances) / (DAY // _MICROSECOND)) >= 27:
        return MONTH if days <= 32 else round(days) * DAY
    usual, share = _most_common(distances)
    if share >= 0.6 or (share >= 0.25 and np.mean(distances % usual == 0) >= 0.9):
        step = usual * _MICROSECOND
        return step.round("D") if step >= pd.Timedelta(hours=23) else step
    wide_seconds = 0.9 * np.quantile(distances, 0.9) / 1e6
    return pd.Timedelta(seconds=next((size for size in _ROUND_SECONDS if size >= wide_seconds), _ROUND_SECONDS[-1]))


def _slots(stamps: np.ndarray, size: int, default_phase: int) -> tuple[np.ndarray, np.ndarray]:
    """The position of each stamp on an even grid, and that grid."""
    phase, share = _most_common(thinned(stamps) % size)
    phase = phase if share >= 0.3 else default_phase
    slots = (stamps + (min(size, DAY // _MICROSECOND) // _EARLY_SHARE - phase)) // size
    if slots[-1] - slots[0] >= MAX_INTERVALS:
        first, last = utc_times(stamps[[0, -1]])
        raise InputError(
            f"Readings from {first:%Y-%m-%d} to {last:%Y-%m-%d} at a step of {size / 1e6:g} s make more than "
            f"{MAX_INTERVALS:,} intervals. Look for a mistyped date, or export at a longer step."
        )
    return slots - slots[0], np.arange(slots[0] * size + phase, slots[-1] * size + phase + 1, size)


def _clock_slots(stamps: np.ndarray, step: pd.Timedelta, timezone: str) -> tuple[np.ndarray, pd.DatetimeIndex]:
    size = step // _MICROSECOND
    utc_offset = pd.Timestamp(stamps[0], unit="us", tz="UTC").tz_convert(timezone).utcoffset()
    slots, grid = _slots(stamps, size, -(utc_offset // _MICROSECOND) % size)
    return slots, utc_times(grid)


def _calendar_slots(stamps: np.ndarray, step: pd.Timedelta, timezone: str) -> tuple[np.ndarray, pd.DatetimeIndex]:
    local = to_wall(utc_times(stamps), timezone).to_numpy()
    if step == MONTH:
        months = local.astype("datetime64[M]")
        slots, grid = (months - months[0]).astype("int64"), np.arange(months[0], months[-1] + 1)
    else:
        slots, grid = _slots(local.view("int64"), step // _MICROSECOND, 0)
    return slots, from_wall(pd.DatetimeIndex(grid.astype("datetime64[us]")), timezone)


def _repeats(slots: np.ndarray, widths: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
    """The further slots that readings of these widths cover, short of the next reading, and the first slot of each."""
    if not isinstance(widths, np.ndarray):
        return slots[:0], slots[:0]
    stops = np.minimum(slots + widths, np.append(slots[1:], slots[-1] + widths[-1]))
    further = Runs(slots + 1, stops)[stops > slots + 1]
    return further.positions(), np.repeat(further.starts - 1, further.lengths)


def _average_shared_slots(
    slots: np.ndarray, values: np.ndarray, flagged: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An interval with several readings gets the mean of the sound ones, and is flagged only if none is sound."""
    starts = np.flatnonzero(np.diff(slots, prepend=-1))
    all_flagged = np.logical_and.reduceat(flagged, starts)
    counted = ~flagged | np.repeat(all_flagged, np.diff(starts, append=len(slots)))
    means = np.add.reduceat(values * counted, starts) / np.add.reduceat(counted.astype("int64"), starts)
    return slots[starts], means, all_flagged
