"""From one series' stamps, in the file's order, to the instants at which its intervals start."""

from dataclasses import dataclass
from datetime import tzinfo

import numpy as np
import pandas as pd

from forecasting.cleaning import native_step, utc_times
from forecasting.cleaning.grid import RUN_THAT_CHANGES_THE_STEP, interval_lengths
from forecasting.sources.clock import Clock
from forecasting.sources.dates import DAY, HOUR, MINUTE, NO_OFFSET, NO_TIME, SECOND, Stamps

_SHORTEST_MONTH = 28 * DAY
_ROWS_THAT_SHOW_A_STEP = 100_000


def in_microseconds(duration: pd.Timedelta | None) -> int | None:
    return None if duration is None else duration // pd.Timedelta(microseconds=1)


def step_of(times: np.ndarray, stated: int | None) -> int | None:
    """In microseconds. A few times with gaps between them say less about the step than a `stated` one does."""
    times = times[:_ROWS_THAT_SHOW_A_STEP]
    if (stated and len(times) < RUN_THAT_CHANGES_THE_STEP) or times.min() == times.max():
        return stated
    return in_microseconds(native_step(utc_times(times)))


def runs_backwards(wall: np.ndarray) -> bool:
    return bool((wall[1:] < wall[:-1]).sum() > (wall[1:] > wall[:-1]).sum())


def day_totals(stamps: Stamps) -> np.ndarray:
    """The rows that have a date alone although their midnight has a row of its own."""
    alone = np.flatnonzero(~stamps.timed)
    if len(alone) in (0, len(stamps.timed)):
        return alone[:0]
    return alone if np.isin(stamps.wall[alone], stamps.wall[stamps.timed]).mean() >= 0.5 else alone[:0]


def late_midnights(wall: np.ndarray) -> np.ndarray:
    """The rows that say 00:00 at the end of the day they are dated, and so mean 24:00."""
    rows = np.flatnonzero(wall[1:] < wall[:-1]) + 1
    if len(rows) > len(wall) / 4:
        return rows[:0]  # the file is in no order
    behind = wall[rows - 1] - wall[rows]
    following = np.append(wall[rows[rows < len(wall) - 1] + 1], np.iinfo(np.int64).max)[: len(rows)]
    return rows[(wall[rows] % DAY == 0) & (behind >= 12 * HOUR) & (behind < DAY) & (following >= wall[rows] + DAY)]


@dataclass(frozen=True)
class Placing:
    """`written` is the clock that the stamps follow, and `local` the site's, whose midnights begin days and months."""

    written: Clock
    local: Clock
    ends: bool

    @classmethod
    def around(cls, wall: np.ndarray, written: tzinfo, local: tzinfo, ends: bool) -> "Placing":
        clock = Clock(written, wall)
        return cls(clock, clock if local == written else Clock(local, wall), ends)

    def starts(self, stamps: Stamps, step: int | None) -> np.ndarray:
        """NO_TIME where the clock skipped the time. `step` is needed only for stamps that mark ends."""
        wall = _rounded_ends(stamps.wall, step) if self.ends and step else stamps.wall
        has_offset = stamps.offset != NO_OFFSET
        is_long = step is not None and step >= DAY
        if has_offset.all():
            instants = wall - stamps.offset.astype(np.int64) * SECOND
        else:
            # Where the clock changes at midnight, a date stands for the day's first instant.
            instants = self.written.first_instants(wall) if is_long else self.written.instants(wall, self.ends)
            instants[has_offset] = wall[has_offset] - stamps.offset[has_offset].astype(np.int64) * SECOND
        if step is None:
            return instants
        if is_long:
            # A week "ending on the 7th" includes the 7th.
            return self._calendar_starts(
                instants, step - DAY * (DAY < step < _SHORTEST_MONTH and not stamps.timed.any())
            )
        if self.ends:
            exists = instants != NO_TIME
            instants[exists] -= interval_lengths(instants[exists], step, are_ends=True)
        return instants

    def _calendar_starts(self, instants: np.ndarray, step: int) -> np.ndarray:
        local = instants + self.local.offset_at(instants)
        if _SHORTEST_MONTH <= step <= 32 * DAY:
            months = local.view("datetime64[us]").astype("datetime64[M]")
            first, following = (month.astype("datetime64[us]").view(np.int64) for month in (months, months + 1))
            if (following - local <= DAY).all():  # a month's last day stands for that month
                return self.local.first_instants(first)
            if self.ends:
                earlier = (months - 1).astype("datetime64[us]").view(np.int64)
                return self.local.first_instants(np.minimum(earlier + local - first, first - DAY))
        return self.local.first_instants(local - step) if self.ends else instants


def _rounded_ends(wall: np.ndarray, step: int) -> np.ndarray:
    """Intervals that end at 00:14:59, or at 23:59 for want of 24:00."""
    if step >= MINUTE:
        wall = np.where(wall % MINUTE >= 59 * SECOND, wall - wall % MINUTE + MINUTE, wall)
    if step >= 5 * MINUTE:
        wall = np.where((wall + MINUTE) % min(step, DAY) == 0, wall + MINUTE, wall)
    return wall
