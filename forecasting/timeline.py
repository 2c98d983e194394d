"""A site's history as it stood at one moment: cleaned, and laid on a track's grid."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecasting.cleaning import clean, native_step
from forecasting.errors import TooLittleHistoryError
from forecasting.grid import Grid
from forecasting.history import History
from forecasting.intervals import DAY_MICROSECONDS, LONGEST_HOLE, align_input, interval_means, microseconds
from forecasting.site import Site
from forecasting.track import Track

_MIN_COVERAGE = 0.8
_ALWAYS = np.iinfo(np.int64).min


@dataclass(frozen=True)
class Input:
    """Every version of one input, by time and then by arrival. Times are microseconds since the epoch."""

    name: str
    known: bool
    width: int
    times: np.ndarray
    available: np.ndarray
    values: np.ndarray

    @property
    def always_available(self) -> bool:
        return bool((self.available == _ALWAYS).all())

    def values_before(self, instant: pd.Timestamp) -> np.ndarray:
        return self.values[self.times < microseconds(pd.DatetimeIndex([instant]))[0]]

    def aligned(self, starts: np.ndarray, ends: np.ndarray, as_of: int) -> np.ndarray:
        """The input on the given intervals, from the newest version that had arrived by `as_of`."""
        reach = self.width + LONGEST_HOLE
        low, high = np.searchsorted(self.times, [starts[0] - self.width - reach, ends[-1] + reach])
        rows = low + np.flatnonzero(self.available[low:high] <= as_of)
        rows = rows[np.diff(self.times[rows], append=np.iinfo(np.int64).max // 2) != 0]
        return align_input(self.times[rows], self.values[rows], self.width, starts, ends)


@dataclass(frozen=True)
class Timeline:
    """`load[i]` is step `start + i` of the grid, NaN without good readings. It holds nothing from `origin` on."""

    site: Site
    grid: Grid
    origin: pd.Timestamp
    as_of: pd.Timestamp
    start: int
    load: np.ndarray
    arrived: np.ndarray  # when each step's first reading came, in microseconds; the least integer without one
    data_through: pd.Timestamp
    latest_fault: str | None
    inputs: tuple[Input, ...]
    documents: pd.DataFrame
    companions: tuple["Timeline", ...]


def lay_out(history: History, track: Track, origin: pd.Timestamp, as_of: pd.Timestamp) -> Timeline:
    """Everything that a forecast from `origin`, issued at `as_of`, may use."""
    seen, site = history.seen_from(origin, as_of), history.site
    cleaned, native = _clean(seen)
    grid = Grid.for_readings(track, site.timezone, native, cleaned["time"].iloc[-1])
    bounds = grid.positions(grid.local(pd.DatetimeIndex([cleaned["time"].iloc[0], origin])))
    positions = np.arange(*bounds)
    starts = grid.starts(positions)
    ends = grid.ends(starts)
    load = _resample(cleaned, native, site, starts, ends, _MIN_COVERAGE)
    if grid.step.longest_minutes <= 60:
        load[grid.positions(grid.local(starts)) != positions] = np.nan  # skipped by the clock
    if not len(good := np.flatnonzero(~np.isnan(load))):
        raise TooLittleHistoryError(f"Site {site.name!r} has no whole step of good readings before {origin}.")
    faults = cleaned["quality"][cleaned["time"] >= min(ends[good[-1]], origin - pd.Timedelta(days=1))]
    faults = faults[faults != "ok"]
    inputs = (_input(str(name), rows) for name, rows in seen.inputs.groupby("name", observed=True))
    return Timeline(
        site=site,
        grid=grid,
        origin=origin,
        as_of=as_of,
        start=int(bounds[0]),
        load=load.astype(np.float32),
        arrived=_first_arrivals(seen.readings, ends),
        data_through=ends[good[-1]],
        latest_fault=str(faults.mode().iloc[0]) if len(faults) else None,
        inputs=tuple(sorted(inputs, key=lambda source: source.name)),
        documents=seen.documents.sort_values(["published_at", "document_id"], ignore_index=True),
        companions=tuple(_companions(seen, grid.track, origin, as_of)),
    )


def _companions(history: History, track: Track, origin: pd.Timestamp, as_of: pd.Timestamp) -> Iterator[Timeline]:
    """One without readings yet is left out, and stops no other site."""
    for companion in history.companions:
        with suppress(TooLittleHistoryError):
            yield lay_out(companion, track, origin, as_of)


def grid_of(history: History, track: Track) -> Grid:
    """Its `track` has the step, and for weekly readings the week start, settled from the readings."""
    cleaned, native = _clean(history)
    return Grid.for_readings(track, history.site.timezone, native, cleaned["time"].iloc[-1])


def actual_load(history: History, grid: Grid, starts: pd.DatetimeIndex) -> np.ndarray:
    """What happened in each step, for scoring: NaN unless every reading in it is good."""
    return _resample(*_clean(history), history.site, starts, grid.ends(starts), coverage=1.0)


def _clean(history: History) -> tuple[pd.DataFrame, pd.Timedelta]:
    times = history.readings["time"]
    if not len(times) or times.min() == times.max():
        raise TooLittleHistoryError(f"Site {history.site.name!r} has fewer than two readings to forecast from.")
    cleaned = clean(history.readings, history.site.timezone, history.cleaning, history.site.is_energy)
    return cleaned, native_step(cleaned["time"])


def _resample(
    cleaned: pd.DataFrame,
    native: pd.Timedelta,
    site: Site,
    starts: pd.DatetimeIndex,
    ends: pd.DatetimeIndex,
    coverage: float,
) -> np.ndarray:
    width, low, high = native // pd.Timedelta(microseconds=1), microseconds(starts), microseconds(ends)
    good = np.where(cleaned["quality"] == "ok", cleaned["load"], np.nan)
    means = interval_means(microseconds(cleaned["time"]), good, width, low, high, coverage)
    if not site.is_energy:
        return means
    lengths = high - low if width < DAY_MICROSECONDS else ((high - low) / DAY_MICROSECONDS).round() * DAY_MICROSECONDS
    return means * (lengths / width if native < pd.Timedelta(days=28) else (lengths / width).round())


def _first_arrivals(readings: pd.DataFrame, ends: pd.DatetimeIndex) -> np.ndarray:
    never = np.iinfo(np.int64).max
    steps = np.searchsorted(microseconds(ends), microseconds(readings["time"]), side="right")
    arrived = np.full(len(ends) + 1, never)
    np.minimum.at(arrived, steps, microseconds(readings["available_at"]))
    return np.where(arrived == never, _ALWAYS, arrived)[:-1]


def _input(name: str, rows: pd.DataFrame) -> Input:
    times, available, values = microseconds(rows["time"]), microseconds(rows["available_at"]), rows["value"].to_numpy()
    order = np.lexsort((available, times))
    order = order[np.isfinite(values[order])]
    spacing = np.diff(times[order])
    spacing = spacing[spacing > 0]
    width = int(np.median(spacing)) if len(spacing) else 3_600_000_000
    return Input(name, bool(rows["known"].iloc[-1]), width, times[order], available[order], values[order])
