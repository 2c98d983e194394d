"""A simulated site whose load follows the local clock, the week and the weather."""

import numpy as np
import pandas as pd

from forecasting.one_off import Study
from forecasting.sources import Reading, load_from_frame
from forecasting.track import Track

ZONE = "Europe/Berlin"
QUANTILES = [f"q{decile}0" for decile in range(1, 10)]


def readings(days=70, step="1h", start="2024-01-08", zone=ZONE, seed=0, noise=1.5):
    """Columns time, load and temperature. Each degree adds 2 to the load."""
    rng = np.random.default_rng(seed)
    first, end = (pd.Timestamp(start) + pd.Timedelta(days=offset) for offset in (0, days))
    times = pd.date_range(first, end, freq=step, tz=zone, inclusive="left")
    hours = times.hour + times.minute / 60
    elapsed = (times - times[0]) / pd.Timedelta(days=1)
    temperature = 10 + np.interp(elapsed, np.arange(days + 1), rng.normal(0, 4, days + 1))
    at_work = (times.day_of_week < 5) & (hours >= 8) & (hours < 17)
    load = 100 + 40 * at_work + 10 * np.sin(2 * np.pi * hours / 24) + 2 * temperature + rng.normal(0, noise, len(times))
    return pd.DataFrame({"time": times.tz_convert("UTC"), "load": np.array(load), "temperature": temperature})


def history_of(frame, zone=ZONE, track=None, country=None, **reading):
    known = tuple(frame.columns.intersection(["temperature"]))
    load = load_from_frame(frame, Reading(**{"timezone": zone, "load": "load", "known": known} | reading))
    return Study.of(load, track or Track(), country).histories[0]


def local(text, zone=ZONE):
    return pd.Timestamp(text, tz=zone).tz_convert("UTC")
