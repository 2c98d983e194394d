"""The steps of a track, numbered along the local clock.

Load follows the clock, so models see every day with the same number of steps: the hour that spring skips is
missing, and of the hour that autumn repeats they see the first pass. Forecasts are mapped back to real intervals.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from forecasting.cleaning import refuse_step_over_a_month, spell_step
from forecasting.errors import InputError
from forecasting.track import DAY_MINUTES, NEXT_DAY, WEEK_MINUTES, WEEKDAYS, Span, Track, from_wall, to_wall

MAX_HORIZON_STEPS = 5_000
_EPOCH_WEEKDAY = 3


@dataclass(frozen=True)
class Grid:
    """A track with its step settled. `phase` is the minutes by which steps start after the round local time."""

    track: Track
    timezone: str
    phase: int = 0

    @classmethod
    def for_readings(cls, track: Track, timezone: str, native: pd.Timedelta, stamp: pd.Timestamp) -> "Grid":
        """The grid for readings of step `native`, of which one starts at `stamp`."""
        refuse_step_over_a_month(native)
        minutes, wall = native / pd.Timedelta(minutes=1), to_wall(stamp, timezone)
        own = spell_step(pd.Timedelta(minutes=max(5, round(minutes))))
        track = replace(track, step=track.step or own)
        if minutes == WEEK_MINUTES:
            track = replace(track, week_start=WEEKDAYS[wall.day_of_week])
        grid = cls(track, timezone)
        if grid.step.longest_minutes < minutes:
            raise InputError(f"The step {track.step} is finer than the readings, which come every {own}.")
        if grid.step.longest_minutes * MAX_HORIZON_STEPS < track.horizon_span.longest_minutes:
            raise InputError(
                f"The horizon {track.horizon} holds more than {MAX_HORIZON_STEPS:,} steps of {track.step}. "
                "Shorten it, or choose a longer step."
            )
        if grid.is_intraday:
            return replace(grid, phase=int(wall.minute % minutes))
        # Daily readings may count their day from another hour than midnight.
        phase = (60 * wall.hour + wall.minute) * (minutes >= DAY_MINUTES)
        if grid.step.minutes == WEEK_MINUTES:
            phase += (WEEKDAYS.index(track.week_start) - _EPOCH_WEEKDAY) % 7 * DAY_MINUTES
        return replace(grid, phase=phase)

    @cached_property
    def step(self) -> Span:
        return Span.parse(self.track.step or "", "step")

    @property
    def is_intraday(self) -> bool:
        return self.step.longest_minutes < DAY_MINUTES

    @property
    def has_days(self) -> bool:
        """Whether the cycle is a day. For weekly and monthly steps it is a year."""
        return self.step.longest_minutes <= DAY_MINUTES

    @property
    def cycle(self) -> int:
        """Steps in one cycle."""
        return DAY_MINUTES // self.step.minutes if self.has_days else 12 if self.step.months else 52

    @property
    def season(self) -> int:
        """Steps after which the load repeats best: a week, or a year."""
        return 7 * self.cycle if self.has_days else self.cycle

    def steps_in(self, hours: float) -> int:
        return max(1, round(60 * hours / self.step.longest_minutes))

    def positions(self, wall: pd.DatetimeIndex) -> np.ndarray:
        """The number of the step that holds each local clock time."""
        if self.step.months:
            return wall.to_numpy().astype("datetime64[M]").astype(np.int64)
        return (wall.to_numpy().astype("datetime64[m]").astype(np.int64) - self.phase) // self.step.minutes

    def wall(self, positions: np.ndarray) -> np.ndarray:
        """The local clock time at which each step starts."""
        if self.step.months:
            return positions.astype("datetime64[M]").astype("datetime64[m]")
        return (positions * self.step.minutes + self.phase).astype("datetime64[m]")

    def local(self, instants: pd.DatetimeIndex) -> pd.DatetimeIndex:
        return to_wall(instants, self.timezone)

    def starts(self, positions: np.ndarray) -> pd.DatetimeIndex:
        return from_wall(pd.DatetimeIndex(self.wall(positions)), self.timezone)

    def ends(self, starts: pd.DatetimeIndex) -> pd.DatetimeIndex:
        if self.step.longest_minutes <= 60:
            return starts + pd.Timedelta(minutes=self.step.minutes)
        return self.starts(self.positions(self.local(starts)) + 1)

    def first_targets(self, origins: pd.DatetimeIndex) -> np.ndarray:
        wall = self.local(origins)
        if self.track.horizon == NEXT_DAY:
            wall = wall.normalize() + pd.Timedelta(days=1)
        return self.positions(wall - pd.Timedelta(microseconds=1)) + 1

    def first_unseen(self, origins: pd.DatetimeIndex) -> np.ndarray:
        """The first step that has not usually arrived whole at each origin."""
        return self.positions(self.local(origins) - self.track.delay_span.offset)

    @cached_property
    def horizon(self) -> int:
        """Steps that a model forecasts: enough for the longest month, and for the day that clocks go forward."""
        span = self.track.horizon_span
        if self.step.months:
            return span.months or max(1, round(span.minutes / DAY_MINUTES / 30.4))
        clocks_change = self.is_intraday and not span.on_calendar and _clocks_change(self.timezone)
        return -(-(span.longest_minutes + 60 * clocks_change) // self.step.minutes)

    def targets(self, origin: pd.Timestamp) -> tuple[pd.DatetimeIndex, np.ndarray]:
        """The real intervals that are forecast from `origin`, and the model's lead for each."""
        first, span = self.first_targets(pd.DatetimeIndex([origin]))[0], self.track.horizon_span
        times = self.starts(first + np.arange(self.horizon)).unique()
        if span.on_calendar or not self.is_intraday:
            end = from_wall(pd.DatetimeIndex([self.wall(first)]) + span.offset, self.timezone)[0]
        else:
            end = times[0] + pd.Timedelta(minutes=span.minutes)
        if self.step.longest_minutes <= 60:
            times = pd.date_range(times[0], end, freq=f"{self.step.minutes}min", unit="us")
        times = times[times < end]
        return times, np.clip(self.positions(self.local(times)) - first, 0, self.horizon - 1)


def _clocks_change(timezone: str) -> bool:
    # Fixed years, so that a stored model's horizon does not depend on the day that it is loaded.
    seasons = pd.date_range("2010-01-15", "2030-01-15", freq="91D", tz="UTC")
    return (to_wall(seasons, timezone) - seasons.tz_localize(None)).nunique() > 1
