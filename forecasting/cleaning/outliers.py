"""Readings too far from the others to be load."""

import numpy as np

from forecasting.cleaning.grid import thinned
from forecasting.cleaning.runs import Runs

_FEWEST_READINGS = 24
_LONGEST_SPIKE = 3
_JUMP_IN_LARGE_MOVES = 3.0
_JUMP_IN_LEVELS = 0.4
_NEIGHBOURS = 24
_JUMP_IN_NEARBY_MOVES = 4.0
_ALIKE_HEIGHT = 0.25
_HIGHEST_REAL_IN_RANGES = 20.0


def outside_iqr_fences(values: np.ndarray) -> np.ndarray:
    low, high = np.nanquantile(values, [0.25, 0.75])
    return np.flatnonzero((values < low - 1.5 * (high - low)) | (values > high + 1.5 * (high - low)))


def outside_three_sigma(values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.abs(values - np.nanmean(values)) > 3 * np.nanstd(values))


def spikes(values: np.ndarray, steps_per_day: int) -> np.ndarray:
    """Positions of brief excursions that leave and return by far more than the site ever moves in one step.

    Height alone never makes a spike, so a heat wave's peak stays; nor do excursions that recur, like a furnace's.
    """
    present = np.flatnonzero(np.isfinite(values))
    if len(present) < _FEWEST_READINGS:
        return present[:0]
    series = values if len(present) == len(values) else values[present]
    moves = np.diff(series)
    sizes = np.abs(moves)
    low, high = np.quantile(thinned(series), [0.01, 0.99])
    span = max(high - low, abs(high), abs(low))
    if span == 0:
        return present[:0]
    jumps = np.flatnonzero(sizes > max(_JUMP_IN_LARGE_MOVES * np.quantile(thinned(sizes), 0.99), 0.1 * span))
    jumps = jumps[sizes[jumps] > _JUMP_IN_LEVELS * np.minimum(np.abs(series[jumps]), np.abs(series[jumps + 1]))]
    if not len(jumps):
        return present[:0]
    nearby = sizes.take(jumps[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1), mode="wrap")
    jumps = jumps[sizes[jumps] > _JUMP_IN_NEARBY_MOVES * np.quantile(nearby, 0.75, axis=1)]

    runs = _excursions(series, moves, jumps, low - span, high + span)
    if steps_per_day == 1:  # a plant may well stop for a day or three
        runs = runs[(series[runs.starts] < min(low - span, 0)) | (series[runs.starts] > high)]
    peaks = series[runs.starts]
    recurring = _recurring(peaks, weeks=len(series) / (7 * steps_per_day))
    return present[runs[~(recurring & (np.abs(peaks) < _HIGHEST_REAL_IN_RANGES * span))].positions()]


def _excursions(series: np.ndarray, moves: np.ndarray, jumps: np.ndarray, floor: float, ceiling: float) -> Runs:
    """Pair each jump with a jump back. At either end of the series only an absurd value counts: nothing confirms it."""
    starts, stops, used_up_to = [], [], -1
    for index, away in enumerate(jumps):
        if away <= used_up_to:
            continue
        returns = (
            back
            for back in jumps[index + 1 : index + 1 + _LONGEST_SPIKE]
            if back - away <= _LONGEST_SPIKE and abs(series[back + 1] - series[away]) < 0.5 * abs(moves[away])
        )
        if (back := next(returns, None)) is not None:
            start, used_up_to = away + 1, back
        elif away >= len(moves) - _LONGEST_SPIKE and not floor <= series[-1] <= ceiling:
            start, used_up_to = away + 1, len(moves)
        elif away < _LONGEST_SPIKE and not floor <= series[0] <= ceiling and used_up_to < 0:
            start, used_up_to = 0, away
        else:
            continue
        starts.append(start)
        stops.append(used_up_to + 1)
    return Runs(np.array(starts, dtype="int64"), np.array(stops, dtype="int64"))


def _recurring(peaks: np.ndarray, weeks: float) -> np.ndarray:
    """Equipment reaches much the same height week after week; glitches are rare, or land anywhere."""
    ordered, margin = np.sort(peaks), _ALIKE_HEIGHT * np.abs(peaks)
    alike = np.searchsorted(ordered, peaks + margin, side="right") - np.searchsorted(ordered, peaks - margin)
    return (alike >= max(4, 0.75 * weeks)) & (alike >= 0.5 * len(peaks))
