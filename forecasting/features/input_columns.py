"""What weather, plans and other inputs say about each target.

The baseline already holds the usual weather of its days, so what counts is how an input differs from that.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecasting.errors import TooLittleHistoryError
from forecasting.features.lag_search import best_lag
from forecasting.features.profiles import Profiles, mean_of, moving_mean, or_else
from forecasting.features.table import Columns, finite
from forecasting.intervals import microseconds
from forecasting.timeline import Input, Timeline

INPUT_GROUP = "input:"


@dataclass(frozen=True)
class InputScale:
    """An input's centre and spread at the cut-off, in those units where its effect may bend, and its delay."""

    name: str
    known: bool
    centre: float
    spread: float
    knots: tuple[float, ...]
    delay: int  # steps

    @classmethod
    def of(cls, source: Input, timeline: Timeline) -> "InputScale | None":
        values = source.values_before(timeline.origin)
        if not len(values) or values.min() == values.max():
            return None
        centre, spread = float(values.mean()), float(values.std())
        knots = np.unique(np.quantile(values, [0.3, 0.6, 0.85]))
        knots = knots[(knots > values.min()) & (knots < values.max())]
        bends = tuple(((knots - centre) / spread).tolist())
        return cls(source.name, source.known, centre, spread, bends, _delay(source, timeline) if source.known else 0)

    def series(self, profiles: Profiles) -> np.ndarray:
        """(N, L + H) standardised, with the usual value wherever a known input is missing."""
        series = (profiles.windows.input(self.name) - np.float32(self.centre)) / np.float32(self.spread)
        if self.known and np.isnan(series).any():
            series = or_else(series, np.nan_to_num(profiles.usual(series, profiles.fade(profiles.every_cycle, 2))))
        return series


def _delay(source: Input, timeline: Timeline) -> int:
    """The lag at which the load's change from a season ago best follows the input's."""
    grid = timeline.grid
    starts = grid.starts(timeline.start + np.arange(len(timeline.load)))
    [as_of] = microseconds(pd.DatetimeIndex([timeline.as_of]))
    values = source.aligned(microseconds(starts), microseconds(grid.ends(starts)), as_of)
    cause, effect = (series[grid.season :] - series[: -grid.season] for series in (values, timeline.load))
    try:
        return best_lag(cause, effect, grid.steps_in(1) * np.arange(13 if grid.is_intraday else 4))
    except TooLittleHistoryError:
        return 0


def input_columns(profiles: Profiles, scale: InputScale) -> Columns:
    series = scale.series(profiles)
    return finite(INPUT_GROUP + scale.name, (_known if scale.known else _observed)(profiles, series, scale))


def is_plain_value(column: str) -> bool:
    """Whether the column holds an input itself, and not how it differs from the usual."""
    return column.startswith(INPUT_GROUP) and column.endswith("value")


def _observed(profiles: Profiles, series: np.ndarray, scale: InputScale) -> Columns:
    windows = profiles.windows
    anomaly = series - profiles.usual(series, profiles.weights)
    return {
        "anomaly": mean_of(anomaly[:, windows.seen - windows.grid.steps_in(3) : windows.seen]),
        "latest anomaly": anomaly[:, profiles.latest_like()],
    }


def _known(profiles: Profiles, series: np.ndarray, scale: InputScale) -> Columns:
    windows = profiles.windows
    grid, lookback, seen = windows.grid, windows.lookback, windows.seen
    start = max(0, seen - grid.cycle)

    def anomaly(values: np.ndarray) -> np.ndarray:
        return values[:, start:] - profiles.usual(values, profiles.weights, start)

    views = {"": series}
    if grid.is_intraday:
        views["3 h "] = moving_mean(series, grid.steps_in(3))
    views["lagged "] = moving_mean(series, grid.cycle if grid.is_intraday else 2)
    columns = {}
    for view, values in views.items():
        columns[f"{view}value"] = values[:, lookback:]
        bends = {
            f"{view}above knot {index} ": np.maximum(values - np.float32(knot), 0)
            for index, knot in enumerate(scale.knots)
        }
        for name, bent in ({view: values} | bends).items():
            unusual = anomaly(bent)
            columns[f"{name}anomaly"] = unusual[:, lookback - start :]
            if not view:
                # The load's recent deviation says less where the weather explains it.
                columns[f"{name}anomaly just before"] = mean_of(
                    unusual[:, seen - start - grid.steps_in(2) : seen - start]
                )
                columns[f"{name}latest anomaly"] = unusual[:, profiles.latest_like() - start]
    if scale.delay:
        columns["delayed anomaly"] = anomaly(np.roll(series, scale.delay, axis=1))[:, lookback - start :]
    if grid.is_intraday:
        by_day = profiles.fold(series)[:, profiles.target_cycle[0] :]
        day = profiles.target_cycle - profiles.target_cycle[0]
        columns["daily high value"] = np.fmax.reduce(by_day, axis=-1)[:, day]
        columns["daily mean value"] = mean_of(by_day)[:, day, 0]
    return columns
