"""The one rule for which documents a forecast may read, and which of its steps each bears on.

A document is in view once it is both published and available, and until it is withdrawn.
A period is a local day or, for longer steps, a step.
A dated document bears on the steps that overlap its effective dates: from publication if it gives no start, and for
one period if it gives no end. Any other bears on the period in which it was published and on the `REACH` after it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecasting.cleaning.runs import Runs
from forecasting.grid import Grid
from forecasting.intervals import microseconds
from forecasting.windows import Windows

REACH = 7
DATED = REACH + 1
_INSTANT = pd.Timedelta(microseconds=1)


@dataclass(frozen=True)
class View:
    """P entries, each with an origin's row, a row of `documents`, and the leads from `start` up to `stop`.

    `age` counts periods from an undated document's publication to those leads, and is `DATED` for any other.
    """

    documents: pd.DataFrame
    origin: np.ndarray
    document: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    age: np.ndarray


def view_of(windows: Windows, lag: int = 0) -> View:
    """`lag` holds undated documents back by that many periods, for effects that take long to arrive."""
    documents = windows.timeline.documents
    document, first, end, age = _stretches(documents, windows.grid, lag)
    arrived = np.maximum(microseconds(documents["published_at"]), microseconds(documents["available_at"]))
    # Origins are in order, so those that see a stretch are a run of neighbours.
    issued = microseconds(windows.issued_at)
    low = np.maximum(
        np.searchsorted(issued, arrived[document]),
        np.searchsorted(windows.first + windows.horizon, first, side="right"),
    )
    high = np.searchsorted(windows.first, end)
    if "withdrawn_at" in documents:
        withdrawn = documents["withdrawn_at"]
        in_force = np.where(withdrawn.isna(), len(issued), np.searchsorted(issued, microseconds(withdrawn)))
        high = np.minimum(high, in_force[document])
    counts = np.maximum(high - low, 0) * (end > first)
    stretch = np.repeat(np.arange(len(counts)), counts)
    origin = Runs(low, low + counts).positions()
    start, stop = (np.clip(edge[stretch] - windows.first[origin], 0, windows.horizon) for edge in (first, end))
    in_view, row = np.unique(document[stretch], return_inverse=True)
    return View(documents.iloc[in_view], origin, row, start, stop, age[stretch])


def period_steps(grid: Grid) -> int:
    return grid.cycle if grid.has_days else 1


def _stretches(documents: pd.DataFrame, grid: Grid, lag: int) -> tuple[np.ndarray, ...]:
    """The document, first grid position, end position and age of every stretch that a document bears on."""

    def positions(times: pd.Series) -> np.ndarray:
        return grid.positions(grid.local(pd.DatetimeIndex(times)))

    period = period_steps(grid)
    has_period = (documents["effective_from"].notna() | documents["effective_to"].notna()).to_numpy()
    dated, undated = np.flatnonzero(has_period), np.flatnonzero(~has_period)

    since = documents["effective_from"].fillna(documents["published_at"]).iloc[dated]
    until = documents["effective_to"].iloc[dated]
    first = positions(since)
    last = positions((until - _INSTANT).where(until.notna() & (until != since), since))
    end = np.where(until.isna(), (first // period + 1) * period, last + 1)

    ages = np.tile(np.arange(REACH + 1), len(undated))
    # A date without a time is read as the end of that day, which still belongs to it.
    published = positions(documents["published_at"].iloc[undated] - _INSTANT)
    periods = np.repeat(published // period, REACH + 1) + ages + lag
    return (
        np.concatenate([dated, np.repeat(undated, REACH + 1)]),
        np.concatenate([first, periods * period]),
        np.concatenate([end, (periods + 1) * period]),
        np.concatenate([np.full(len(dated), DATED), ages]),
    )
