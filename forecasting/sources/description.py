"""What was understood of a file, in words."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from forecasting.cleaning import native_step, spell_step
from forecasting.sources.names import listed
from forecasting.sources.numbers import Numbers
from forecasting.sources.reading import Reading
from forecasting.sources.table import counted

_MOST_SERIES = 12


def of_load(source: str, reading: Reading, readings: pd.DataFrame, inputs: pd.DataFrame, notes: Sequence[str]) -> str:
    kind = "a register, turned into energy per interval" if reading.cumulative else None
    is_known = inputs["known"].to_numpy()
    facts = {
        "time": _time(reading),
        "load": ", ".join(filter(None, [repr(reading.load), reading.unit or "unit not stated", kind])),
        "site": reading.site and repr(reading.site),
        "quality": reading.quality and f"{reading.quality!r} flags {counted(readings['flagged'].sum(), 'reading')}",
        "known": listed(inputs["name"][is_known].unique()),
        "observed": listed(inputs["name"][~is_known].unique()),
    }
    return _page(source, reading, facts, _series(readings, "site", "reading", reading), notes)


def of_inputs(source: str, reading: Reading, inputs: pd.DataFrame, notes: Sequence[str]) -> str:
    facts = {
        "time": _time(reading),
        "issued": repr(reading.issued) if reading.issued else "not stated, so backtests on it are optimistic",
        "site": reading.site and repr(reading.site),
    }
    return _page(source, reading, facts, _series(inputs, "name", "value", reading), notes)


def of_documents(source: str, reading: Reading, documents: pd.DataFrame, notes: Sequence[str]) -> str:
    published = documents["published_at"]
    facts = {
        "documents": f"{len(documents):,}",
        "published": _span(published, reading) if len(documents) else None,
        "effective": f"stated by {documents['effective_from'].notna().sum():,}",
        "sites": listed(documents["site"].dropna().unique()),
        "categories": listed(documents["category"].dropna().unique()),
    }
    return _page(source, reading, facts, [], notes)


def words_for_missing(columns: Mapping[str, Numbers]) -> list[str]:
    words: Counter[str] = sum((numbers.words for numbers in columns.values()), Counter())
    return [f"Missing: {counted(words.total(), 'cell')} with {listed(words, 5)}."] if words else []


def _time(reading: Reading) -> str:
    spelling = f", written as {reading.date_format}" if reading.date_format else ""
    return f"{reading.time!r}{spelling}; marks the {reading.stamps} of each interval"


def _span(times: pd.Series, reading: Reading) -> str:
    first, last = (time.tz_convert(reading.timezone or "UTC") for time in (times.min(), times.max()))
    return f"{first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}"


def _series(frame: pd.DataFrame, key: str, value: str, reading: Reading) -> list[str]:
    names = frame[key].unique()
    lines = []
    for name, rows in frame[frame[key].isin(names[:_MOST_SERIES])].groupby(key, sort=False):
        values = rows[value]
        lines.append(
            f"{name}: {counted(len(rows), 'value')} from {values.min():.7g} to {values.max():.7g}, "
            f"{_span(rows['time'], reading)}{_step_and_gaps(rows['time'], reading)}"
        )
    return lines + [f"and {len(names) - _MOST_SERIES:,} more"] * (len(names) > _MOST_SERIES)


def _step_and_gaps(times: pd.Series, reading: Reading) -> str:
    if not times.is_monotonic_increasing:
        times = times.sort_values()
    if times.iloc[0] == times.iloc[-1]:
        return ""
    step = native_step(times)
    missing = np.maximum(np.rint(times.diff().iloc[1:] / step).to_numpy() - 1, 0)
    if not missing.any():
        return f", step {spell_step(step)}, no gaps"
    longest = times.iloc[missing.argmax()].tz_convert(reading.timezone or "UTC")
    return (
        f", step {spell_step(step)}, {missing.sum():,.0f} missing in {counted(int(np.count_nonzero(missing)), 'gap')} "
        f"(the longest after {longest:%Y-%m-%d %H:%M})"
    )


def _page(
    source: str, reading: Reading, facts: Mapping[str, str | None], series: Sequence[str], notes: Sequence[str]
) -> str:
    facts = {**facts, "time zone": reading.timezone, "numbers": reading.decimal and f"decimal mark {reading.decimal!r}"}
    lines = [f"{label:<11}{fact}" for label, fact in facts.items() if fact]
    return "\n  ".join([source, *lines, *series, *notes])
