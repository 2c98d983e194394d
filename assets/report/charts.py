"""The report's charts."""

import numpy as np
import pandas as pd

from assets.report.contents import Section
from assets.report.drawing import Axis, Drawing, days
from forecasting.recipes.recipe import DECILES, level_column

_DAY = pd.Timedelta(days=1)


def fan(section: Section) -> Drawing:
    about, rows, actual = section.about, section.fan, section.actual
    start = min(part["time"].iloc[0] for part in (rows, actual))
    x = Axis.between(start.tz_convert(about["timezone"]), about["ends_at"], most_ticks=12)
    drawing = Drawing(x, Axis.around(rows["q10"], rows["q90"], actual["actual"], about["contracted_peak"]))
    drawing.boxes("ahead", days(pd.DatetimeIndex([about["starts_at"]])), x.high, drawing.y.low, drawing.y.high)
    times = _with_breaks(rows)
    drawing.band("outer", times["x"], times["q10"], times["q90"])
    drawing.band("inner", times["x"], times["q30"], times["q70"])
    drawing.line("median", times["x"], times["q50"])
    drawing.line("actual", *_with_breaks(actual)[["x", "actual"]].to_numpy().T)
    drawing.line("level peak", [x.low, x.high], about["contracted_peak"])
    return drawing


def _with_breaks(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds `x`, and an empty row wherever days were not forecast, so that no line bridges them."""
    x = days(rows["time"])
    steps = np.diff(x)
    after_gap = np.flatnonzero(steps > 1.5 * steps.min(initial=np.inf)) + 1
    return rows.assign(x=x).reset_index(drop=True).reindex(np.insert(np.arange(len(x)), after_gap, -1))


def sparkline(section: Section) -> Drawing:
    rows = section.coming
    low, high, steps = rows["q10"].min(), rows["q90"].max(), np.arange(len(rows))
    drawing = Drawing(Axis(0, max(len(rows) - 1, 1)), Axis(low, high if high > low else low + 1))
    drawing.band("outer", steps, rows["q10"], rows["q90"])
    drawing.line("median", steps, rows["q50"])
    return drawing


def accuracy(section: Section) -> Drawing:
    rows = section.accuracy
    x, axis = _dates(rows)
    naive, model = (rows[column] / rows["scored"] for column in ("baseline_mae", "mae"))
    drawing = Drawing(axis, Axis.around(0, naive, model))
    for style, errors in ("naive", naive), ("model", model):
        drawing.line(style, x, errors)
        drawing.dots(style, x, errors)
    return drawing


def calibration(section: Section) -> Drawing:
    percent = Axis.around(0, 100, suffix="%")
    drawing = Drawing(percent, percent)
    levels, below = 100 * np.array(DECILES), [100 * section.calibration[level_column(q)].iloc[0] for q in DECILES]
    drawing.line("ideal", [0, 100], [0, 100])
    drawing.line("model", levels, below)
    drawing.dots("model", levels, below)
    return drawing


def quality(section: Section) -> Drawing:
    rows = section.quality
    x, axis = _dates(rows)
    drawing = Drawing(axis, Axis.around(0, 100, suffix="%"))
    half_width = 0.4 * np.diff(x).min(initial=31 if len(x) > 1 else 1)
    good, present = 100 * rows["ok"] / rows["intervals"], 100 - 100 * rows["gap"] / rows["intervals"]
    for style, low, high in ("good", 0, good), ("faulty", good, present), ("absent", present, 100):
        drawing.boxes(style, x - half_width, x + half_width, low, high)
    return drawing


def dispatch(load: pd.DataFrame, timezone: str) -> Drawing:
    x = days(load["time"])
    axis = Axis.between(load["time"].min().tz_convert(timezone), load["time"].max(), most_ticks=12)
    drawing = Drawing(axis, Axis.around(load["load_before"], load["load_after"]))
    for when in "before", "after":
        drawing.line(f"level {when}", x[[0, -1]], load[f"load_{when}"].max())
        drawing.line(when, x, load[f"load_{when}"])
    return drawing


def _dates(rows: pd.DataFrame) -> tuple[np.ndarray, Axis]:
    dates = pd.DatetimeIndex(rows["local_date"], tz="UTC")
    margin = (dates[1:] - dates[:-1]).min() / 2 if len(dates) > 1 else _DAY
    x = days(dates)
    labelled = slice(None, None, -(-len(dates) // 4))
    form = "%b %Y" if margin > 10 * _DAY else "%d %b"
    return x, Axis.labelled(
        x[0] - margin / _DAY, x[-1] + margin / _DAY, x[labelled], list(dates[labelled].strftime(form))
    )
