"""Registers that count energy up, turned into energy per interval."""

import re

import numpy as np

from forecasting.sources.dates import DAY
from forecasting.sources.intervals import step_of
from forecasting.sources.names import words_of

_READINGS_THAT_SHOW_A_REGISTER = 20
_NOT_A_REGISTER = re.compile(r"\b(load|demand|power|y)\b|负荷|功率")
_PLAUSIBLE_MULTIPLE = 3
_LONGEST_GAP_IN_STEPS = 1.5


def counts_up(name: str, unit: str | None, values: np.ndarray) -> bool:
    """Whether one series' values, in time order, are a register's: load rises and falls, a register only rises."""
    if (unit and not unit.lower().endswith("h")) or (not unit and _NOT_A_REGISTER.search(words_of(name))):
        return False
    changes = np.diff(values[~np.isnan(values)])
    rises, falls = (changes > 0).sum(), (changes < 0).sum()
    return bool(rises >= _READINGS_THAT_SHOW_A_REGISTER and falls <= max(rises / 25, 1))


def interval_energy(time: np.ndarray, register: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts of intervals and the energy used in each, from one register's readings in time order.

    An interval is left out if a reading is missing at its edge or the register was reset in it.
    """
    time, register = _without_dropouts(time, register)
    step = step_of(time)
    if step is None:
        return time[:0], register[:0]
    gaps, used = np.diff(time), _increments(time, register)
    if step >= DAY or (time % step == time[0] % step).all():
        known = ~np.isnan(used) & (gaps <= _LONGEST_GAP_IN_STEPS * step)
        return time[:-1][known], used[known]

    # Readings at irregular times: find the register's value at the edges of a regular grid.
    used[gaps > max(_LONGEST_GAP_IN_STEPS * step, 2 * np.quantile(gaps, 0.9))] = np.nan
    edges = np.arange(-(-time[0] // step), time[-1] // step + 1) * step
    energy, unknown = (
        np.diff(np.interp(edges - time[0], time - time[0], np.append(0, np.cumsum(part))))
        for part in (np.nan_to_num(used), np.isnan(used))
    )
    return edges[:-1][unknown == 0], energy[unknown == 0]


def _without_dropouts(time: np.ndarray, register: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A register that falls and then leaps back to where it was has only failed to answer."""
    kept = np.ones(len(time), bool)
    changes = np.diff(register)
    falls = np.flatnonzero(changes < 0)
    for fall, next_fall in zip(falls, [*falls[1:], len(changes)], strict=False):
        level = register[fall]
        if 0 < fall < len(changes) and register[fall - 1] <= register[fall + 1] and changes[fall - 1] > 0:
            kept[fall] = False  # one reading was too high
        elif len(leaps := np.flatnonzero(changes[fall + 1 : next_fall] >= level - register[fall + 1])):
            kept[fall + 1 : fall + 2 + leaps[0]] = False
    return time[kept], register[kept]


def _increments(time: np.ndarray, register: np.ndarray) -> np.ndarray:
    """NaN where the register fell without rolling over at a power of ten or of two."""
    used, gaps = np.diff(register), np.diff(time)
    rates = (used / gaps)[used >= 0]
    fastest = _PLAUSIBLE_MULTIPLE * rates.max() if len(rates) else np.inf
    for fall in np.flatnonzero(used < 0):
        before = max(register[fall], 1.0)
        sizes = [
            10.0 ** np.floor(np.log10(before) + 1),
            *(2.0**bits for bits in (15, 16, 24, 31, 32) if 2**bits > before),
        ]
        rolled = used[fall] + min(sizes)
        used[fall] = rolled if rolled <= min(fastest * gaps[fall], min(sizes) / 2) else np.nan
    # Subtracting large readings leaves binary noise beyond their last digit.
    return np.round(used, 14 - int(np.log10(max(np.abs(register).max(), 1.0))) - 1)
