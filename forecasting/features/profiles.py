"""Usual values: weighted means over the same step of earlier, similar cycles.

A cycle is a local day or, for weekly and monthly steps, a year. A window holds D of them, of P steps each, and
the first S have readings.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forecasting.day_kinds import SUNDAY, WORKING, Days
from forecasting.features.lasting_breaks import lasting_breaks
from forecasting.features.level_breaks import LevelBreaks
from forecasting.windows import Windows

# How much a day of each kind (columns) says about a day of each kind (rows): working, Saturday, Sunday, bridge.
_LIKENESS = np.array(
    [[1, 0.002, 0.002, 0.2], [0.002, 1, 0.3, 0.05], [0.002, 0.3, 1, 0.05], [0.25, 0.6, 0.1, 2]], dtype=np.float32
)
_BRIDGE = 3


@dataclass(frozen=True)
class Profiles:
    windows: Windows

    @property
    def period(self) -> int:
        return self.windows.grid.cycle

    @cached_property
    def count(self) -> int:
        return -(-(self.windows.lookback + self.windows.horizon) // self.period)

    @property
    def sources(self) -> int:
        """S"""
        return -(-self.windows.seen // self.period)

    @cached_property
    def days(self) -> Days:
        """(N, D)"""
        return self.windows.days(np.arange(self.count) * self.period - self.windows.lookback)

    @cached_property
    def target_cycle(self) -> np.ndarray:
        """(H,) the cycle that holds each target."""
        return (self.windows.lookback + np.arange(self.windows.horizon)) // self.period

    @cached_property
    def same_kind(self) -> np.ndarray:
        """(N, D, S) likeness of each cycle (last axis) to each cycle."""
        if not self.windows.grid.has_days:
            return self.every_cycle
        days = self.days
        kind = np.where(days.bridge, _BRIDGE, days.kind)
        # A holiday resembles a Sunday, but an ordinary Sunday is better told by other Sundays.
        odd_one_out = days.holiday[:, None, : self.sources] & ~days.holiday[:, :, None]
        likeness = _LIKENESS[kind[:, :, None], kind[:, None, : self.sources]]
        return likeness * np.where(odd_one_out, np.float32(0.3), np.float32(1))

    @cached_property
    def same_weekday(self) -> np.ndarray:
        days = self.days
        weekday = np.where(days.holiday, 6, np.where(days.make_up, 2, days.weekday))
        alike = (weekday[:, :, None] == weekday[:, None, : self.sources]) | (
            (days.kind == SUNDAY)[:, :, None] & days.holiday[:, None, : self.sources]
        )
        return self.same_kind * np.where(alike, np.float32(1), np.float32(0.01))

    @property
    def every_cycle(self) -> np.ndarray:
        return np.broadcast_to(np.float32(1), (len(self.windows), self.count, self.sources))

    @property
    def is_free(self) -> np.ndarray:
        """(N, D) 1 on a free day, and half on a bridge day."""
        return np.where(self.days.bridge, 0.5, self.days.kind != WORKING).astype(np.float32)

    @cached_property
    def breaks(self) -> LevelBreaks:
        return lasting_breaks(self.windows)

    @cached_property
    def load(self) -> np.ndarray:
        """(N, L) the window's load, with the days before a break brought to the level after it."""
        return self.windows.load * self.breaks.factors(self.count)[:, np.arange(self.windows.lookback) // self.period]

    def fade(self, likeness: np.ndarray, half_life: float) -> np.ndarray:
        """(N, D, S) weights that draw on earlier cycles only: most on recent ones, and little across a break."""
        age = np.subtract.outer(np.arange(self.count), np.arange(self.sources))
        counted = np.maximum(np.minimum(age, self.sources - np.arange(self.sources)), 0)
        by_age = np.where(age > 0, 0.5 ** np.minimum(counted / half_life, 60), 0).astype(np.float32)
        return likeness * by_age * self.breaks.weights(self.count, self.sources)

    @cached_property
    def weights(self) -> np.ndarray:
        """The weights of the baseline."""
        return self.fade(self.same_kind, half_life=5 if self.windows.grid.has_days else 1.5)

    @cached_property
    def _has_load(self) -> np.ndarray:
        return ~np.isnan(self.fold(self.windows.load)[:, : self.sources])

    def fold(self, series: np.ndarray) -> np.ndarray:
        """(N, up to D x P) as (N, D, P)."""
        padded = np.full((len(series), self.count * self.period), np.nan, np.float32)
        padded[:, : series.shape[1]] = series
        return padded.reshape(len(series), self.count, self.period)

    def usual(self, series: np.ndarray, weights: np.ndarray, start: int = 0) -> np.ndarray:
        """(N, L + H - start) the weighted mean at columns from `start` on, over cycles whose load was seen."""
        folded, skipped = self.fold(series)[:, : self.sources], start // self.period
        counted = self._has_load & ~np.isnan(folded)
        np.copyto(folded, 0, where=~counted)
        weights = weights[:, skipped:]
        with np.errstate(invalid="ignore"):
            means = (weights @ folded) / (weights @ counted.astype(np.float32))
        offset = skipped * self.period
        return means.reshape(len(series), -1)[:, start - offset : self.windows.lookback + self.windows.horizon - offset]

    def latest_like(self, cycles_back: int = 1, period: int | None = None) -> np.ndarray:
        """(H,) the column of each target's same step in the newest cycle that is seen, or in one before it."""
        period, leads = period or self.period, np.arange(self.windows.horizon)
        return self.windows.lookback + leads - ((leads + self.windows.blind) // period + cycles_back) * period


def mean_of(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """Like `nanmean` with the axis kept, but quiet where everything is missing."""
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(present, values, 0).sum(axis, keepdims=True) / present.sum(
            axis, keepdims=True, dtype=np.float32
        )


def moving_mean(values: np.ndarray, back: int, ahead: int = 0) -> np.ndarray:
    """(N, T) means from `back` steps before to `ahead` after, of the values that are present."""
    width, missing = back + ahead + 1, np.isnan(values)

    def window_sum(terms: np.ndarray) -> np.ndarray:
        running = np.pad(terms.astype(np.float64), ((0, 0), (back + 1, ahead)))
        np.cumsum(running, axis=1, out=running)
        return (running[:, width:] - running[:, :-width]).astype(np.float32)

    if not missing.any():
        return window_sum(values) / window_sum(~missing[:1])
    with np.errstate(invalid="ignore"):
        return window_sum(np.where(missing, 0, values)) / window_sum(~missing)


def or_else(values: np.ndarray, fallback: np.ndarray | float) -> np.ndarray:
    return np.where(np.isnan(values), fallback, values)


def row_quantiles(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Like `nanquantile` over the last axis, which becomes the levels, and many times faster."""
    ordered, count = np.sort(values, axis=-1), (~np.isnan(values)).sum(axis=-1, keepdims=True)
    rank = np.maximum(count - 1, 0) * levels
    below, above = (np.take_along_axis(ordered, side(rank).astype(np.intp), axis=-1) for side in (np.floor, np.ceil))
    return (below + (above - below) * (rank % 1)).astype(np.float32)
