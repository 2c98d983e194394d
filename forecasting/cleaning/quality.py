"""Give every interval a quality code, and a load where one can be trusted or bridged."""

from functools import partial

import numpy as np
import pandas as pd

from forecasting.cleaning.flat_lines import false_zeros, stuck_readings
from forecasting.cleaning.grid import DAY, Grid, to_grid
from forecasting.cleaning.outliers import outside_iqr_fences, outside_three_sigma, spikes
from forecasting.cleaning.rules import CleaningRules
from forecasting.cleaning.runs import Runs

QUALITIES = ("ok", "gap", "flagged", "false_zero", "stuck", "spike")
_QUALITY_TYPE = pd.CategoricalDtype(QUALITIES)
_HOUR = pd.Timedelta(hours=1)


def clean(readings: pd.DataFrame, timezone: str, rules: CleaningRules, is_energy: bool = False) -> pd.DataFrame:
    """`time, load, reading, quality` on the readings' own grid, from `History.readings`.

    Where quality is "ok", load is the reading. Elsewhere it is interpolated or NaN, and is not to be learned or scored.
    """
    grid = to_grid(readings, timezone, is_energy)
    load, codes = _judge(grid, rules)
    _bridge_short_faults(load, rules.fill_hours * _HOUR / grid.step)
    quality = pd.Categorical.from_codes(codes, dtype=_QUALITY_TYPE, validate=False)
    return pd.DataFrame({"time": grid.times, "load": load, "reading": grid.readings, "quality": quality})


def _judge(grid: Grid, rules: CleaningRules) -> tuple[np.ndarray, np.ndarray]:
    load, codes = grid.readings.copy(), np.zeros(len(grid.times), dtype="int8")
    reject = partial(_reject, load, codes)
    reject(np.isnan(load), "gap")
    reject(grid.flagged, "flagged")
    if codes.all():
        return load, codes
    steps_per_day = max(DAY // grid.step, 1)
    shutdown_steps = rules.shutdown_hours * _HOUR / grid.step
    if rules.zeros != "real":
        reject(
            load == 0 if rules.zeros == "missing" else false_zeros(load, steps_per_day, shutdown_steps), "false_zero"
        )
    if not len(grid.repeats):
        _reject_odd_values(load, codes, rules, steps_per_day, shutdown_steps)
        return load, codes
    # A coarser reading is judged once, or its repeats would look like a stuck meter.
    own = np.delete(np.arange(len(load)), grid.repeats)
    widths = np.diff(own, append=len(load))
    load, codes = load[own], codes[own]
    _reject_odd_values(load, codes, rules, steps_per_day, shutdown_steps / widths.max())
    return np.repeat(load, widths), np.repeat(codes, widths)


def _reject_odd_values(
    load: np.ndarray, codes: np.ndarray, rules: CleaningRules, steps_per_day: int, shutdown_steps: float
) -> None:
    reject = partial(_reject, load, codes)
    if rules.stuck:
        reject(stuck_readings(load, steps_per_day, shutdown_steps), "stuck")
    if rules.outliers == "spikes":
        reject(spikes(load, steps_per_day), "spike")
    elif rules.outliers != "none" and not codes.all():
        reject(outside_iqr_fences(load) if rules.outliers == "iqr" else outside_three_sigma(load), "spike")


def _reject(load: np.ndarray, codes: np.ndarray, positions: np.ndarray, quality: str) -> None:
    load[positions], codes[positions] = np.nan, QUALITIES.index(quality)


def _bridge_short_faults(load: np.ndarray, longest: float) -> None:
    holes = Runs.where(np.isnan(load))
    holes = holes[(holes.lengths <= longest) & (holes.starts > 0) & (holes.stops < len(load))]
    if len(holes):
        edges = np.column_stack((holes.starts - 1, holes.stops)).ravel()
        load[holes.positions()] = np.interp(holes.positions(), edges, load[edges])
