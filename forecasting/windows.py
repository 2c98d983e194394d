"""The one cut of model inputs, shared by training, backtests and the nightly run.

Shapes: N origins, L steps of lookback, H steps of horizon. Column L is each origin's first target.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from forecasting.day_kinds import Days, describe_days
from forecasting.grid import Grid
from forecasting.intervals import DAY_MICROSECONDS, microseconds
from forecasting.timeline import Input, Timeline

_LOOKBACK_DAYS, _LOOKBACK_DAILY_STEPS, _LOOKBACK_YEARS = 42, 70, 5
_LONGEST_WAIT = DAY_MICROSECONDS // 2


@dataclass(frozen=True)
class Windows:
    """What each origin could see of a timeline, and what followed. Missing or unavailable values are NaN.

    `outage` hides columns of the load (key "") or of an input from every origin, to rehearse a gap in the data.
    `depth` asks for a lookback of at least that many steps.
    """

    timeline: Timeline
    origins: pd.DatetimeIndex
    outage: dict[str, np.ndarray] = field(default_factory=dict)
    depth: int = 0

    def __len__(self) -> int:
        return len(self.origins)

    @property
    def grid(self) -> Grid:
        return self.timeline.grid

    @property
    def horizon(self) -> int:
        return self.grid.horizon

    @cached_property
    def first(self) -> np.ndarray:
        """(N,) grid position of the first target."""
        return self.grid.first_targets(self.origins)

    @cached_property
    def _usual(self) -> tuple[int, int]:
        # Taken from fixed dates, so that every cut of a track has the same shape.
        start = pd.Timestamp("2023-05-01", tz="UTC")
        origins = self.grid.track.origins(start, start + pd.Timedelta(days=125), self.grid.timezone)
        first = self.grid.first_targets(origins)
        return int((first - self.grid.first_unseen(origins)).max()), int(first[0] % self.grid.cycle)

    @property
    def blind(self) -> int:
        """Steps before the first target that the track's delay and issue time hide."""
        return self._usual[0]

    @property
    def lookback(self) -> int:
        """L. With a step of a day or less, a window starts at local midnight."""
        grid = self.grid
        cycles = _LOOKBACK_DAYS if grid.is_intraday else _LOOKBACK_DAILY_STEPS if grid.has_days else _LOOKBACK_YEARS
        cycles = max(cycles, -(-self.depth // grid.cycle))
        return (cycles - (-self.blind // grid.cycle)) * grid.cycle + self._usual[1] * grid.has_days

    @property
    def seen(self) -> int:
        """Columns of `load` before the blind ones."""
        return self.lookback - self.blind

    @cached_property
    def issued_at(self) -> pd.DatetimeIndex:
        """(N,) when each forecast is made: at its origin, or later if it waited for its newest readings."""
        timeline, origins = self.timeline, microseconds(self.origins)
        arrived = timeline.arrived.take(self.first - self.blind - 1 - timeline.start, mode="clip")
        issued = pd.to_datetime(np.clip(arrived, origins, origins + _LONGEST_WAIT), unit="us", utc=True)
        return issued.where(self.origins != timeline.origin, timeline.as_of)

    @cached_property
    def load(self) -> np.ndarray:
        """(N, L)"""
        return self._hide("", self.load_at(np.arange(-self.lookback, 0)))

    def load_at(self, offsets: np.ndarray) -> np.ndarray:
        """(N, K) load at (K,) or (N, K) offsets from the first target, as far back as there is any."""
        return np.where(offsets < -self.blind, self._gather(offsets), np.nan)

    @cached_property
    def target(self) -> np.ndarray:
        """(N, H) what happened, as far as the timeline knows. For fitting and scoring, never an input."""
        return self._gather(np.arange(self.horizon))

    @cached_property
    def target_wall(self) -> np.ndarray:
        """(N, H) local clock time of each target."""
        return self.grid.wall(self.first[:, None] + np.arange(self.horizon))

    def days(self, offsets: np.ndarray) -> Days:
        """(N, K) calendar of the steps at (K,) offsets from the first target."""
        return describe_days(self.timeline.site, self.grid.wall(self.first[:, None] + offsets))

    @property
    def inputs(self) -> dict[str, Input]:
        return {source.name: source for source in self.timeline.inputs}

    def input(self, name: str) -> np.ndarray:
        """(N, L + H) an input as each origin knew it. An observed one ends where the load does."""
        starts, ends = self._intervals
        source, issued = self.inputs.get(name), microseconds(self.issued_at)
        if source is None:
            return np.full(self._columns.shape, np.nan, np.float32)
        if source.always_available:
            values = source.aligned(starts, ends, issued[-1]).astype(np.float32)[self._columns]
        else:
            cuts = zip(self._columns, issued, strict=True)
            values = np.array([source.aligned(starts[cut], ends[cut], as_of) for cut, as_of in cuts], np.float32)
        if not source.known:
            values[:, self.seen :] = np.nan
        return self._hide(name, values)

    @property
    def companions(self) -> tuple["Windows", ...]:
        """The same origins at the sites that a joint recipe also learns."""
        return tuple(Windows(timeline, self.origins) for timeline in self.timeline.companions)

    @cached_property
    def _columns(self) -> np.ndarray:
        return (self.first - self.first.min())[:, None] + np.arange(self.lookback + self.horizon)

    @cached_property
    def _intervals(self) -> tuple[np.ndarray, np.ndarray]:
        starts = self.grid.starts(np.arange(self.first.min() - self.lookback, self.first.max() + self.horizon))
        return microseconds(starts), microseconds(self.grid.ends(starts))

    def _gather(self, offsets: np.ndarray) -> np.ndarray:
        padded = np.pad(self.timeline.load, 1, constant_values=np.nan)
        return padded.take((self.first - self.timeline.start + 1)[:, None] + offsets, mode="clip")

    def _hide(self, name: str, values: np.ndarray) -> np.ndarray:
        if name in self.outage:
            values[:, -len(self.outage[name]) :][:, self.outage[name]] = np.nan
        return values
