"""A track: what is forecast, at which step, and when."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import time, tzinfo
from typing import Any, Literal, TypeVar, get_args

import pandas as pd

from forecasting.errors import InputError

DAY_MINUTES = 1440
WEEK_MINUTES = 7 * DAY_MINUTES
NEXT_DAY = "next-day"
TRACK_OPTIONS = ("horizon", "step", "issue_time", "delay")
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
_Times = TypeVar("_Times", pd.Timestamp, pd.DatetimeIndex)
_UNITS = {
    "mins?|minutes?": (1, 0),
    "h|hours?": (60, 0),
    "d|days?": (DAY_MINUTES, 0),
    "w|weeks?": (WEEK_MINUTES, 0),
    "mo|months?": (0, 1),
    "y|years?": (0, 12),
}


@dataclass(frozen=True)
class Span:
    """A length of time. Days and months follow the local calendar; hours and minutes are elapsed time."""

    minutes: int
    months: int
    on_calendar: bool

    @classmethod
    def parse(cls, text: str, role: str) -> "Span":
        for unit, (minutes, months) in _UNITS.items():
            # A bare m is refused: it is minutes to some and months to others.
            if found := re.fullmatch(rf"\s*(\d{{1,6}})\s*(?:{unit})\s*", str(text).lower()):
                count = int(found[1])
                return cls(count * minutes, count * months, on_calendar=minutes not in (1, 60))
        raise InputError(f"The {role} {text!r} is not a length of time. Write it like 15min, 24h, 6d, 1w or 6mo.")

    @property
    def longest_minutes(self) -> int:
        return self.minutes + self.months * 31 * DAY_MINUTES

    @property
    def offset(self) -> pd.DateOffset | pd.Timedelta:
        return pd.DateOffset(months=self.months) if self.months else pd.Timedelta(minutes=self.minutes)


_LONGEST_DELAY = Span.parse("12mo", "delay")


def to_wall(instants: _Times, timezone: str | tzinfo) -> _Times:
    return instants.tz_convert(timezone).tz_localize(None)


def local_text(instant: pd.Timestamp, timezone: str) -> str:
    """As messages show a time: 2024-03-01 10:00."""
    return f"{to_wall(instant, timezone):%Y-%m-%d %H:%M}"


def from_wall(wall: pd.DatetimeIndex, timezone: str) -> pd.DatetimeIndex:
    """Local clock times as UTC. A time that occurs twice means its first occurrence."""
    return wall.as_unit("us").tz_localize(timezone, ambiguous=True, nonexistent="shift_forward").tz_convert("UTC")


def local_time(typed: str | pd.Timestamp, timezone: str) -> pd.Timestamp:
    """A date or time as typed, which is local unless it has an offset."""
    try:
        instant = pd.to_datetime(typed, format="ISO8601")
    except ValueError:
        instant = pd.NaT
    if pd.isna(instant):
        raise InputError(f"{typed!r} is not a date. Write it like 2024-03-01 or 2024-03-01T10:00.")
    return instant.tz_convert("UTC") if instant.tz else from_wall(pd.DatetimeIndex([instant]), timezone)[0]


@dataclass(frozen=True)
class Track:
    """Forecasts are issued every day or, for weekly and monthly steps, on a step's first day."""

    name: str = field(default="day-ahead", metadata={"description": "The track's name in every table."})
    horizon: str = field(default="24h", metadata={"description": "How far ahead: 24h, 6d, 6mo, or next-day."})
    step: str | None = field(default=None, metadata={"description": "From 5min to 1mo; by default the readings' own."})
    issue_time: str = field(default="00:00", metadata={"description": "The local time at which a forecast is made."})
    delay: str = field(default="0h", metadata={"description": "How late readings usually arrive."})
    week_start: str = field(default="monday", metadata={"description": "The first day of a weekly step."})

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Track":
        """From those of `TRACK_OPTIONS` that are given."""
        return cls(**{name: options[name] for name in TRACK_OPTIONS if options.get(name) is not None})

    def __post_init__(self) -> None:
        _ = self.clock
        if self.delay_span.longest_minutes > _LONGEST_DELAY.longest_minutes:
            raise InputError(f"The delay {self.delay!r} is too long. Give at most 12mo.")
        if self.week_start not in WEEKDAYS:
            raise InputError(f"The week start {self.week_start!r} is not one of {', '.join(WEEKDAYS)}.")
        if not self.horizon_span.longest_minutes:
            raise InputError(f"The horizon {self.horizon!r} is empty. Give one such as 24h.")
        if (step := self.step_span) is None:
            return
        divides_day = step.minutes >= 5 and DAY_MINUTES % step.minutes == 0
        if not (divides_day or step.minutes == WEEK_MINUTES or step.months == 1):
            raise InputError(f"The step {self.step!r} must be 5min or more and divide a day, or be 1d, 1w or 1mo.")
        if self.horizon == NEXT_DAY and not divides_day:
            raise InputError(f"The horizon next-day needs a step of a day or less, not {self.step}.")

    @property
    def clock(self) -> time:
        if not (found := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", str(self.issue_time).strip())):
            raise InputError(f"The issue time {self.issue_time!r} is not a time of day. Write it like 10:00.")
        return time(int(found[1]), int(found[2]))

    @property
    def step_span(self) -> Span | None:
        return None if self.step is None else Span.parse(self.step, "step")

    @property
    def horizon_span(self) -> Span:
        return Span.parse("1d" if self.horizon == NEXT_DAY else self.horizon, "horizon")

    @property
    def delay_span(self) -> Span:
        return Span.parse("0h" if str(self.delay) == "0" else self.delay, "delay")

    def arrivals(self, ends: pd.DatetimeIndex, timezone: str) -> pd.DatetimeIndex:
        """When readings that end at these times usually arrive. Like the grid, the delay follows the local clock."""
        if not self.delay_span.longest_minutes:
            return ends
        delayed = from_wall(to_wall(ends, timezone) + self.delay_span.offset, timezone)
        return delayed.where(delayed > ends, ends)

    def arrival(self, end: pd.Timestamp, timezone: str) -> pd.Timestamp:
        return self.arrivals(pd.DatetimeIndex([end]), timezone)[0]

    def origins(self, start: pd.Timestamp, end: pd.Timestamp, timezone: str) -> pd.DatetimeIndex:
        """The issue times from `start` up to, but without, `end`."""
        days = pd.date_range(to_wall(start, timezone).normalize(), to_wall(end, timezone).normalize())
        if (step := self.step_span) and step.months:
            days = days[days.day == 1]
        elif step and step.minutes == WEEK_MINUTES:
            days = days[days.day_of_week == WEEKDAYS.index(self.week_start)]
        origins = from_wall(days + pd.Timedelta(hours=self.clock.hour, minutes=self.clock.minute), timezone)
        return origins[(origins >= start) & (origins < end)]

    def latest_origin(self, now: pd.Timestamp, timezone: str) -> pd.Timestamp:
        """The last issue time at or before `now`."""
        return self.origins(now - pd.Timedelta(days=33), now + pd.Timedelta(microseconds=1), timezone)[-1]
