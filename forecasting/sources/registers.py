"""Registers that count energy up, turned into energy per interval."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from forecasting.cleaning import utc_times
from forecasting.sources.dates import DAY, HOUR
from forecasting.sources.intervals import in_microseconds, step_of
from forecasting.sources.long_frames import one_label, stacked
from forecasting.sources.names import words_of
from forecasting.sources.numbers import Numbers
from forecasting.sources.repeats import rows_by_series
from forecasting.sources.table import Table

LastRegisters = Mapping[str, tuple[pd.Timestamp, float]]

_RISES_THAT_SHOW_A_REGISTER = 20
_ROWS_LOOKED_AT = 5000
_REGISTER = re.compile(r"\b(register|counter|cumulative|totali[sz]er)\b|zählerstand|示数|表码")
_NOT_A_REGISTER = re.compile(r"\b(load|demand|power|y)\b|负荷|功率")
_PLAUSIBLE_MULTIPLE = 3
_LONGEST_GAP_IN_STEPS = 1.5


def are_registers(table: Table, loads: Mapping[str, Numbers], sites: pd.Categorical, wall: np.ndarray) -> bool:
    """Load rises and falls; a register only rises."""
    examples: dict[bool, str] = {}
    for name, numbers in loads.items():
        words = words_of(name)
        if not numbers.unit.lower().endswith("h") if numbers.unit else _NOT_A_REGISTER.search(words):
            continue
        for rows in rows_by_series(sites.codes):
            values = numbers.values[rows][np.argsort(wall[rows], kind="stable")[:_ROWS_LOOKED_AT]]
            changes = np.diff(values[~np.isnan(values)])
            rises, falls = (changes > 0).sum(), (changes < 0).sum()
            label = name if len(loads) > 1 else sites[rows][0]
            is_named = _REGISTER.search(words) and rises > 2 * falls
            if is_named or (rises >= _RISES_THAT_SHOW_A_REGISTER and falls <= max(rises / 15, 1)):
                examples.setdefault(True, label)
            elif falls >= max(rises / 2, _RISES_THAT_SHOW_A_REGISTER / 2):
                examples.setdefault(False, label)
    if len(examples) > 1:
        raise table.error(
            f"{examples[True]!r} counts up like a register, and {examples[False]!r} does not. "
            "Export them separately, or give --cumulative or --no-cumulative."
        )
    return True in examples


def differenced(
    readings: pd.DataFrame, earlier: LastRegisters, step: pd.Timedelta | None
) -> tuple[pd.DataFrame, LastRegisters]:
    """Energy per interval from registers, each going on from its `earlier` reading, and each one's last reading."""
    parts, last = [readings.iloc[:0]], {}
    for site, rows in readings[~readings["flagged"]].groupby("site"):
        times, register = pd.DatetimeIndex(rows["time"]), rows["reading"].to_numpy()
        last[site] = times[-1], float(register[-1])
        if site in earlier and earlier[site][0] < times[0]:
            times, register = times.insert(0, earlier[site][0].tz_convert("UTC")), np.append(earlier[site][1], register)
        starts, energy = interval_energy(times.as_unit("us").asi8, register, in_microseconds(step))
        part = {"site": one_label(site, len(starts)), "time": utc_times(starts), "reading": energy, "flagged": False}
        parts.append(pd.DataFrame(part))
    return stacked(parts, "site"), last


def interval_energy(time: np.ndarray, register: np.ndarray, stated_step: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The starts of intervals and the energy used in each, from one register's readings in time order.

    An interval is left out if a reading is missing at its edge or the register was reset in it.
    """
    time, register = _without_dropouts(time, register)
    step = step_of(time, stated_step)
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
    falls = np.flatnonzero(used < 0)
    for fall in falls:
        before = max(register[fall], 1.0)
        sizes = [
            10.0 ** np.floor(np.log10(before) + 1),
            *(2.0**bits for bits in (15, 16, 24, 31, 32) if 2**bits > before),
        ]
        rolled = used[fall] + min(sizes)
        used[fall] = rolled if rolled <= min(fastest * gaps[fall], min(sizes) / 2) else np.nan
    if len(falls) > 1 and gaps.min() < DAY and 2 * np.bincount(time[falls] % DAY // HOUR).max() > len(falls) + 1:
        used[falls] = np.nan  # it is reset at one time of day, and is near a round number only by chance
    # Subtracting large readings leaves binary noise beyond their last digit.
    return np.round(used, 13 - int(np.log10(max(np.abs(register).max(), 1.0))))
