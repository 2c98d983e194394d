"""Tell a meter that stopped (stuck, or reading zero) from a plant that stopped."""

import numpy as np

from forecasting.cleaning.grid import thinned
from forecasting.cleaning.runs import Runs, values_at

_NEIGHBOURS_COMPARED, _DAYS_COMPARED, _WEEKS_COMPARED = 12, 14, 4
_DAILY_HABIT, _WEEKLY_HABIT = 0.15, 0.4
_NET_LOAD_LEEWAY = 4
_FEWEST_REPEATS = 3
_CHANCE_OF_REPEATS = 1e-5


def false_zeros(values: np.ndarray, steps_per_day: int, shutdown_steps: float) -> np.ndarray:
    """Positions of zeros that are brief, out of the site's habit, and not a passage through zero."""
    zero = values == 0
    runs = Runs.where(zero)
    runs = runs[runs.lengths < shutdown_steps]
    if len(runs):
        before, after = values_at(values, runs.starts - 1), values_at(values, runs.stops)
        moves = np.abs(thinned(np.diff(values, prepend=np.nan)))
        usual_move = np.median(moves[moves > 0]) if (moves > 0).any() else np.inf
        # Net load lingers around zero, where other load only touches it.
        leeway = _NET_LOAD_LEEWAY if np.count_nonzero(values < 0) > len(values) / 100 else 1
        near = (before * after < 0) | (np.fmin(np.abs(before), np.abs(after)) <= leeway * usual_move)
        runs = runs[~(near & (runs.lengths <= leeway)) & ~_habitual(runs, zero, steps_per_day)]
    return runs.positions()


def stuck_readings(values: np.ndarray, steps_per_day: int, shutdown_steps: float) -> np.ndarray:
    """Positions that repeat the reading before, for longer than the meter's resolution and the site's habit explain."""
    repeat = np.concatenate(([False], (values[1:] == values[:-1]) & (values[1:] != 0)))
    runs = Runs.where(repeat)
    runs = runs[runs.lengths >= _FEWEST_REPEATS]
    if not len(runs) or not (moving := thinned(values[~repeat & np.isfinite(values)])).size:
        return runs.positions()
    in_long_run = runs.mask(len(values))
    comparisons = ((1, _NEIGHBOURS_COMPARED), (steps_per_day, _DAYS_COMPARED), (7 * steps_per_day, _WEEKS_COMPARED))
    brief_repeat = repeat & ~in_long_run
    by_chance = np.max([runs.share_elsewhere(brief_repeat, *comparison) for comparison in comparisons], axis=0)
    unlikely = np.log(np.maximum(by_chance, 1e-9)) * runs.lengths < np.log(_CHANCE_OF_REPEATS)
    # A stuck meter holds an ordinary reading; a shut plant drops to a level below the ordinary ones.
    level = values[runs.starts]
    shut = (runs.lengths + 1 >= shutdown_steps) & (level > 0) & (level < 0.9 * np.quantile(moving, 0.02))
    never_moves = len(moving) < 3
    return runs[unlikely & ~shut & ~_habitual(runs, in_long_run, steps_per_day) & (not never_moves)].positions()


def _habitual(runs: Runs, alike: np.ndarray, steps_per_day: int) -> np.ndarray:
    daily = runs.share_elsewhere(alike, steps_per_day, _DAYS_COMPARED)
    weekly = runs.share_elsewhere(alike, 7 * steps_per_day, _WEEKS_COMPARED)
    return (daily > _DAILY_HABIT) | (weekly > _WEEKLY_HABIT)
