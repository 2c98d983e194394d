"""Draw forecasts against what happened."""

from zoneinfo import ZoneInfo

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

MOST_PANELS = 8
_FORECAST, _ACTUAL = "#1f6fb2", "#222222"


def fan_chart(frame: pd.DataFrame, timezone: str = "UTC", unit: str | None = None) -> Figure:
    """A panel for each site and model. Where forecasts overlap, it shows the newest; `actual` is optional."""
    panels = list(frame.groupby(["site", "model"], sort=False))[:MOST_PANELS]
    figure = Figure(figsize=(12, 0.6 + 3 * len(panels)), layout="constrained")
    for axes, ((site, model), rows) in zip(figure.subplots(len(panels), squeeze=False)[:, 0], panels, strict=True):
        _draw(axes, rows.sort_values(["time", "origin"]).drop_duplicates("time", keep="last"), ZoneInfo(timezone))
        axes.set_title(f"{site}: {model}", loc="left", parse_math=False)
        axes.set_ylabel(unit or "load", parse_math=False)
    figure.axes[-1].set_xlabel(timezone)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=4, frameon=False)
    return figure


def _draw(axes: Axes, rows: pd.DataFrame, zone: ZoneInfo) -> None:
    times = rows["time"].dt.tz_convert(None).to_numpy()
    for low, high, label, opacity in (("q10", "q90", "80% interval", 0.18), ("q30", "q70", "40% interval", 0.3)):
        axes.fill_between(times, rows[low], rows[high], color=_FORECAST, alpha=opacity, linewidth=0, label=label)
    axes.plot(times, rows["q50"], color=_FORECAST, linewidth=1.3, label="median")
    if "actual" in rows:
        axes.plot(times, rows["actual"], color=_ACTUAL, linewidth=0.8, label="actual")
    locator = AutoDateLocator(tz=zone)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, tz=zone))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    axes.margins(x=0)
