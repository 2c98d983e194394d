"""From when a forecast may use a row.

In order: its own issue time; for imported history, the end of its interval plus the source's delay, or always for an
input that is known ahead; for later arrivals and corrections, when it was received.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from forecasting.cleaning import native_step, reading_ends, utc_times
from forecasting.track import Span

# No feed runs this late. Such rows are an archive that someone has loaded, and would have been there in their time.
ARCHIVE_AGE = pd.Timedelta(days=35)
_FEWEST_TO_SHOW_A_STEP = 8

Period = tuple[pd.Timestamp, pd.Timestamp]
Spans = Mapping[tuple, Period]


def date_series(
    rows: pd.DataFrame,
    series: list[str],
    stored: Spans,
    received: pd.Timestamp,
    timezone: str,
    stated_step: pd.Timedelta | None,
    delay: Span,
) -> pd.DataFrame:
    """Add `if_new` and `if_correction`: `available_at` for a time that is not on record yet, and for one that is.

    `stored` has the first and last time of each series before this run.
    """
    times = pd.DatetimeIndex(rows["time"])
    ends, imported = times.asi8.copy(), np.zeros(len(rows), dtype=bool)
    for key, positions in rows.groupby(series, dropna=False, sort=False).indices.items():
        own = times[positions]
        step = native_step(own) if own[:_FEWEST_TO_SHOW_A_STEP].nunique() == _FEWEST_TO_SHOW_A_STEP else stated_step
        if step is not None:
            ends[positions] = reading_ends(own, step, timezone).asi8
        imported[positions] = _is_imported(own, stored.get(_plain(key)), received)
    end = pd.Series(utc_times(ends), rows.index)
    usual = end + delay.offset
    # A run with --as-of can receive measurements from after that time. They arrive when they usually would.
    arrived = usual.where(end > received, received)
    if "known" in rows:
        usual, arrived = usual.mask(rows["known"]), arrived.mask(rows["known"], received)
    if_new = usual.where(imported, arrived)
    if "issued_at" in rows:
        issued = rows["issued_at"].where(rows["known"] | (rows["issued_at"] >= end))
        if_new, arrived = issued.fillna(if_new), issued.where(issued > arrived, arrived)
    return rows.assign(if_new=if_new, if_correction=arrived)


def date_documents(
    documents: pd.DataFrame, is_first_import: bool, received: pd.Timestamp, held: pd.Series
) -> pd.DataFrame:
    """A notice that turns up later, or is edited, was not there when it says that it was.

    `held` are the publication times that its file had before: what appears among those is an edit, however old.
    """
    published = documents["published_at"]
    is_archive = (published < received - ARCHIVE_AGE) & ~published.between(held.min(), held.max())
    arrived = published.where(published > received, received)
    return documents.assign(if_new=published.where(is_first_import | is_archive, arrived), if_correction=arrived)


def _is_imported(times: pd.DatetimeIndex, stored: Period | None, received: pd.Timestamp) -> np.ndarray:
    if stored is None:
        return np.ones(len(times), dtype=bool)
    earlier, later = times < stored[0], times > stored[1]
    return earlier | (later & (later.any() and times[later].min() < received - ARCHIVE_AGE))


def _plain(key: object) -> tuple:
    return tuple(part if isinstance(part, str) else None for part in (key if isinstance(key, tuple) else (key,)))
