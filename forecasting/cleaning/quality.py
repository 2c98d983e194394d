"""Give every interval a quality code, and a load where one can be trusted or bridged."""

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

    def reject(positions: np.ndarray, quality: str) -> None:
        load[positions], codes[positions] = np.nan, QUALITIES.index(quality)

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
    if rules.stuck:
        reject(stuck_readings(load, steps_per_day, shutdown_steps), "stuck")
    if rules.outliers == "spikes":
        reject(spikes(load, steps_per_day), "spike")
    elif rules.outliers != "none" and not codes.all():
        reject(outside_iqr_fences(load) if rules.outliers == "iqr" else outside_three_sigma(load), "spike")
    return load, codes


def _bridge_short_faults(load: np.ndarray, longest: float) -> None:
    holes = Runs.where(np.isnan(load))
    holes = holes[(holes.lengths <= longest) & (holes.starts > 0) & (holes.stops < len(load))]
    if len(holes):
        edges = np.column_stack((holes.starts - 1, holes.stops)).ravel()
        load[holes.positions()] = np.interp(holes.positions(), edges, load[edges])
