"""Rows by series, and what it means when a series has several rows for one time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from forecasting.sources.dates import NO_TIME
from forecasting.sources.table import Table, counted

Rows = np.ndarray | slice

_CLASHES_THAT_ARE_NO_CORRECTIONS = 0.45


def rows_by_series(series: np.ndarray) -> Iterator[Rows]:
    """Each series' rows in the file's order, given a small whole number for each row's series."""
    if series.min() == series.max():
        yield slice(None)
        return
    order = np.argsort(series, kind="stable").astype(np.int32)
    ordered = series[order]
    yield from np.split(order, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1)


def latest_rows(time: np.ndarray, series: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The rows that have a value, by series and time. Of several for one time, the last in the file counts."""
    kept, everything = [], np.arange(len(time), dtype=np.int32)
    is_present = ~np.isnan(values) & (time != NO_TIME)
    for group in rows_by_series(series):
        rows = everything[group][is_present[group]]
        if not ((times := time[rows])[1:] > times[:-1]).all():
            order = np.argsort(times, kind="stable")
            rows = rows[order][np.diff(times[order], append=times.max() + 1) > 0]
        kept.append(rows)
    return np.concatenate(kept)


def note_on_repeats(
    table: Table, time: np.ndarray, series: np.ndarray, values: np.ndarray, kept: np.ndarray
) -> list[str]:
    """Some repeats are corrections. Where nearly every time comes again, the file is misunderstood."""
    is_dropped = ~np.isnan(values) & (time != NO_TIME)
    is_dropped[kept] = False
    if not len(dropped := np.flatnonzero(is_dropped)):
        return []
    latest = pd.Series(values[kept], pd.MultiIndex.from_arrays([series[kept], time[kept]]))
    replacements = latest.reindex(pd.MultiIndex.from_arrays([series[dropped], time[dropped]])).to_numpy()
    clashes = dropped[values[dropped] != replacements]
    is_throughout = len(clashes) > _CLASHES_THAT_ARE_NO_CORRECTIONS * (len(kept) + len(dropped))
    if is_throughout and len(clashes) > 2:
        raise table.error(
            "this row's time comes again with another value, and so do most others. "
            "Name the column that tells the rows apart, with --site or as part of --time, "
            "or save each meter's rows in a file of their own.",
            clashes[0],
        )
    if not len(clashes):
        return [f"Left out as duplicates: {counted(len(dropped), 'row')}."]
    return [f"Left out: {counted(len(clashes), 'value')} whose time comes again, since the last in the file counts."]
