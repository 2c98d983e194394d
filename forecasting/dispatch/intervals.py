"""A run of equal intervals, and values that repeat by the local clock."""

from dataclasses import dataclass
from datetime import time
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

MINUTE = pd.Timedelta(minutes=1)

# Each value holds from its local time until the next one's, and the last runs on past midnight.
DailyProfile = Annotated[dict[time, float], Field(min_length=1)]


@dataclass(frozen=True)
class Intervals:
    """`count` intervals of `minutes` each, from `start`, whose time zone is the local one."""

    start: pd.Timestamp
    minutes: int
    count: int

    @property
    def hours(self) -> float:
        return self.minutes / 60

    @property
    def end(self) -> pd.Timestamp:
        return self.start + self.count * self.minutes * MINUTE

    @property
    def times(self) -> pd.DatetimeIndex:
        return pd.date_range(self.start, periods=self.count, freq=self.minutes * MINUTE, unit="us")

    def __contains__(self, moment: pd.Timestamp) -> bool:
        return self.start <= moment < self.end

    def edges_after(self, moment: pd.Timestamp) -> np.ndarray:
        """The `count` + 1 boundaries, in minutes after `moment`."""
        return (self.start - moment) / MINUTE + self.minutes * np.arange(self.count + 1.0)

    def sample(self, profile: DailyProfile) -> np.ndarray:
        """The profile's mean over each interval."""
        clock = Intervals(self.start, 1, self.count * self.minutes).times
        changes = sorted(profile)
        change_minutes = [60 * change.hour + change.minute for change in changes]
        in_force = np.searchsorted(change_minutes, 60 * clock.hour + clock.minute, side="right") - 1
        return np.array([profile[change] for change in changes])[in_force].reshape(self.count, -1).mean(axis=1)
