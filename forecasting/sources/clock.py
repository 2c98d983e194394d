"""From what a local clock showed to instants, across both clock changes."""

from datetime import tzinfo

import numpy as np
import pandas as pd

from forecasting.cleaning import utc_times
from forecasting.sources.dates import DAY, MINUTE, NO_TIME
from forecasting.track import to_wall


class Clock:
    """One zone's clock changes around the given times. All times are microseconds since 1970."""

    def __init__(self, zone: tzinfo, times: np.ndarray) -> None:
        days = np.arange(times.min() // DAY - 40, times.max() // DAY + 3) * DAY
        daily = _offsets(zone, days)
        changing = np.flatnonzero(np.diff(daily))
        quarters = days[changing, None] + np.arange(97) * 15 * MINUTE
        has_changed = _offsets(zone, quarters.ravel()).reshape(quarters.shape) != daily[changing, None]
        self._changes = quarters[np.arange(len(changing)), has_changed.argmax(axis=1)]
        self._offsets = np.append(daily[0], daily[changing + 1])

    def offset_at(self, instants: np.ndarray) -> np.ndarray:
        return self._offsets[np.searchsorted(self._changes, instants, side="right")]

    def first_instants(self, wall: np.ndarray) -> np.ndarray:
        """A repeated or skipped time is read as if the clock had not yet changed."""
        passed = self._changes + np.maximum(self._offsets[:-1], self._offsets[1:])
        return wall - self._offsets[np.searchsorted(passed, wall, side="right")]

    def instants(self, wall: np.ndarray, ends: bool) -> np.ndarray:
        """For one series in the order in which it was recorded. A time that was skipped gets NO_TIME.

        An interval that `ends` at a clock change may be stamped with the time before or after it.
        """
        instants = self.first_instants(wall)
        earliest, latest = wall.min(), wall.max()
        for change, before, after in zip(self._changes, self._offsets[:-1], self._offsets[1:], strict=True):
            low, high = change + min(before, after), change + max(before, after)
            if high < earliest or low > latest:
                continue
            if after > before:
                instants[(wall >= low + ends) & (wall < high)] = NO_TIME
                continue
            rows = np.flatnonzero((wall >= low) & (wall < high + ends))
            instants[rows] = wall[rows] - np.where(_is_second_pass(wall[rows], high), after, before)
        return instants


def _is_second_pass(wall: np.ndarray, end_of_repeat: int) -> np.ndarray:
    """Either the clock visibly goes back, or the file was sorted and only has each time twice."""
    goes_back = np.diff(wall, prepend=wall[:1]) < 0
    if goes_back.sum() == 1:
        return np.cumsum(goes_back) == 1
    alike = pd.Series(wall).groupby(wall)
    earlier, count = alike.cumcount().to_numpy(), alike.transform("size").to_numpy()
    return np.where(count == 1, wall == end_of_repeat, earlier % 2 == 1 if goes_back.any() else earlier >= count / 2)


def _offsets(zone: tzinfo, instants: np.ndarray) -> np.ndarray:
    return to_wall(utc_times(instants), zone).to_numpy().view(np.int64) - instants
