"""Small histories with documents."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forecasting.history import DOCUMENTS, READINGS, History
from forecasting.site import Site
from forecasting.timeline import lay_out
from forecasting.windows import Windows

ZONE = "Europe/Berlin"


def at(text):
    return pd.Timestamp(text, tz=ZONE).tz_convert("UTC")


def documents(*rows):
    """Each row is a dictionary of document columns, with times as local text or as instants."""
    frame = pd.DataFrame(rows, columns=list(DOCUMENTS), dtype=object)
    frame["document_id"] = frame["document_id"].fillna(pd.Series(range(len(rows)), dtype=object))
    frame["available_at"] = frame["available_at"].where(frame["available_at"].notna(), frame["published_at"])
    for column in ("published_at", "available_at", "effective_from", "effective_to"):
        frame[column] = pd.to_datetime([at(t) if isinstance(t, str) else t for t in frame[column]], utc=True)
    return frame.fillna({"text": ""}).astype(DOCUMENTS)


def steady_history(start, periods, step="h", factor=1.0):
    """A load of 100 with 2% noise, times `factor`."""
    times = pd.date_range(start, periods=periods + 1, freq=step, tz=ZONE)
    load = factor * np.random.default_rng(0).normal(100, 2, periods)
    readings = pd.DataFrame({"time": times[:-1], "reading": load, "flagged": False, "available_at": times[1:]})
    return History(Site("plant", ZONE), readings.astype(READINGS))


def windows_with(history, rows, track, origins, as_of=None):
    origins = pd.DatetimeIndex([at(origin) for origin in origins])
    history = replace(history, documents=documents(*rows))
    return Windows(lay_out(history, track, origins[-1], at(as_of) if as_of else origins[-1]), origins)
