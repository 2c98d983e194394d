"""A dispatch plan on the terminal."""

import sys

import numpy as np
import pandas as pd

from assets.dispatch.site_plan import SitePlan
from assets.dispatch.wording import action_lines, assurance, changes
from forecasting.track import local_text
from orchestration.table_output import print_table

_ROWS, _MOST_COLUMNS, _MARGIN = 6, 96, 9
_BLOCKS, _PLAIN = " ▁▂▃▄▅▆▇█", " ..::::##"


def print_plan(plan: SitePlan, timezone: str) -> None:
    summary = plan.summary.iloc[0]
    start, end = (local_text(summary[edge], timezone) for edge in ("starts_at", "ends_at"))
    print(
        f"{summary['site']}: {start} to {end} ({timezone}), against the forecast's {summary['quantile']:.0%} quantile\n"
    )
    print_table(action_lines(plan.actions, timezone))
    print(f"\n{_draw(plan.load, timezone)}\n")
    print_table(changes(summary))
    print(f"\n{assurance(summary)}")
    if summary["note"]:
        print(summary["note"])
    if not plan.is_published:
        print("This plan is not published yet; `wattcast run` does that.")
    print()


def _draw(load: pd.DataFrame, timezone: str) -> str:
    """Two charts on one scale. A column shows the highest of its intervals."""
    columns = load.groupby(np.arange(len(load)) // -(-len(load) // _MOST_COLUMNS))
    highest = columns[["load_before", "load_after"]].max()
    low, high = highest.min(axis=None), highest.max(axis=None)
    blocks = _BLOCKS if (sys.stdout.encoding or "").lower().startswith("utf") else _PLAIN
    lines = []
    for name in "before", "after":
        eighths = 1 + np.rint((8 * _ROWS - 1) * (highest[f"load_{name}"] - low) / (high - low or 1)).astype(int)
        lines.append(f"{'MW':>{_MARGIN - 2}}  {name}")
        for row in reversed(range(_ROWS)):
            label = {_ROWS - 1: f"{high:.4g}", 0: f"{low:.4g}"}.get(row, "")
            bars = "".join(blocks[fill] for fill in (eighths - 8 * row).clip(0, 8))
            lines.append(f"{label:>{_MARGIN - 2}} |{bars}".rstrip())
    clock = columns["time"].min().dt.tz_convert(timezone).dt.strftime("%H:%M")
    return "\n".join([*lines, " " * _MARGIN + "".join(f"{time:12}" for time in clock[::12]).rstrip()])
