"""Which columns of a table hold the load, the site and other inputs."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from forecasting.sources.names import IDENTIFIER, bare, find_column, find_columns, listed, named, words_of
from forecasting.sources.numbers import holds_numbers
from forecasting.sources.reading import Reading
from forecasting.sources.source_flags import find_quality_column
from forecasting.sources.table import Table
from forecasting.sources.time_columns import find_time_columns, holds_dates
from forecasting.sources.units import unit_in_header

SITE_NAMES = (
    "site siteid sitename meter meterid metername tag tagname tagid feeder uniqueid mpan nmi zählpunkt 站点 户号"
)
_LOAD = re.compile(
    r"\b(load|demand|power|usage|consumption|energy|value|reading|register|last|netzlast|leistung|wert|y)\b"
    r"|verbrauch|zählerstand|负荷|有功|电量"
)
_NOT_LOAD = re.compile(r"\b(forecast|predicted|plan|planned|reactive|factor|price|k?varh?|prognose)\b|预测|无功")
_REPEATS_THAT_MEAN_SERIES = 0.25


@dataclass(frozen=True)
class LoadColumns:
    """`are_sites` says that each of the `loads` is a site, named after its column."""

    times: tuple[str, ...]
    loads: tuple[str, ...]
    are_sites: bool
    site: str | None
    quality: str | None
    known: tuple[str, ...]
    observed: tuple[str, ...]

    def with_site_of_repeats(self, table: Table, wall: np.ndarray) -> Self:
        taken = {*self.times, *self.loads, self.quality}
        site = column_that_tells_apart(table, wall, np.zeros(len(wall), np.int8), taken)
        return replace(self, site=site, observed=tuple(name for name in self.observed if name != site))


def find_load_columns(table: Table, reading: Reading) -> LoadColumns:
    times = find_time_columns(table, reading)
    site, quality = find_site_column(table, reading), find_quality_column(table, reading)
    known = tuple(find_column(table, name, "--known") for name in reading.known)
    numeric = numeric_columns(table, {*times, site, quality, *known})
    loads = tuple(_find_loads(table, numeric, reading))
    if both := set(loads) & set(known):
        raise table.error(f"the load, {both.pop()!r}, cannot be known ahead. Take it out of --known.")
    if len(loads) > 1 or not reading.time:
        _check_times_are_shared(table, times[0], loads, quantities(numeric))
    are_sites = len(loads) > 1 or (reading.load not in table.names and "*" in (reading.load or ""))
    observed = tuple(name for name in quantities(numeric) if name not in loads)
    return LoadColumns(tuple(times), loads, are_sites, site, quality, known, observed)


def _check_times_are_shared(table: Table, time: str, loads: Sequence[str], measured: Sequence[str]) -> None:
    """A historian's spreadsheet add-in gives each tag a column of times of its own."""
    own = {after: name for name, after in pairwise(table.names) if after in measured and holds_dates(table, name)}
    if time in own.values():
        for load in loads:
            if load in own and table.words(own[load]) != table.words(time):
                raise table.error(
                    f"{load!r} has times of its own. Read it on its own, with --time {own[load]!r} --load {load!r}."
                )


def numeric_columns(table: Table, taken: Collection[str | None]) -> list[str]:
    return [name for name in table.names if name not in taken and holds_numbers(table, name)]


def quantities(columns: Sequence[str]) -> list[str]:
    """Without row numbers and other numbers that measure nothing."""
    return [name for name in columns if not IDENTIFIER.search(words_of(name))]


def _find_loads(table: Table, numeric: Sequence[str], reading: Reading) -> list[str]:
    measured = quantities(numeric) or list(numeric)
    if reading.load:
        return find_columns(table, reading.load, "--load", among=measured)
    if plain := named(table, "load"):
        return [plain]
    likely = [name for name in measured if not _NOT_LOAD.search(words_of(name))]
    for choice in (measured, [name for name in likely if _LOAD.search(words_of(name)) or unit_in_header(name)]):
        if len(choice) == 1:
            return choice
    if not measured:
        raise table.error(f"found no column of numbers among {listed(table.names)}. Export the load, or set --load.")
    raise table.error(
        f"cannot tell which column is the load. Set --load to one of {listed(measured)}, or to '*' if each is a site."
    )


def find_site_column(table: Table, reading: Reading, names: str = SITE_NAMES) -> str | None:
    if reading.site:
        return find_column(table, reading.site, "--site")
    found = None if reading.name else named(table, names, (name for name in table.names if name != reading.load))
    # "Tag" is also German for "day", and "Meter" may head the readings themselves.
    if found is None or holds_dates(table, found) or not _holds_labels(table, found):
        return None
    cells = table.words(found)
    is_reading = (
        bare(found) in ("meter", "feeder") and holds_numbers(table, found) and 2 * len(set(cells)) > len(cells) + 1
    )
    return None if is_reading else found


def _holds_labels(table: Table, name: str) -> bool:
    cells = table.words(name)
    is_quantity = any(re.fullmatch(r"-?\d*[.,]\d+|-\d+", cell) for cell in cells) or len(table.names) < 3
    return bool(cells) and not is_quantity


def column_that_tells_apart(
    table: Table, wall: np.ndarray, series: np.ndarray, taken: Collection[str | None]
) -> str | None:
    """Where times repeat throughout, the column whose labels explain it."""
    if series.min() == series.max() and (wall[1:] > wall[:-1]).all():
        return None
    # The rows of a few times show it, however the file is ordered.
    rows = np.flatnonzero(pd.Index(wall, copy=False).isin(wall[:: max(len(wall) // 200, 1)]))[:200_000]
    keys = pd.DataFrame({"time": wall[rows], "series": series[rows]})
    repeats = keys.duplicated().mean()
    if repeats < _REPEATS_THAT_MEAN_SERIES:
        return None
    free = [name for name in table.names if name not in taken]
    for name in sorted(free, key=lambda name: holds_numbers(table, name)):
        is_label = IDENTIFIER.search(words_of(name)) or not holds_numbers(table, name)
        labels = table.cells[name].take(rows).to_pandas() if is_label and _holds_labels(table, name) else None
        if (
            labels is not None
            and labels.nunique() < len(rows)
            and keys.assign(label=labels).duplicated().mean() < repeats / 4
        ):
            return name
    return None


def row_labels(table: Table, name: str) -> pd.Categorical:
    """A label for each row. A pivot table's habit of writing each label only once is understood."""
    labels = table.labels(name)
    if not (is_blank := labels.codes < 0).any():
        return labels
    if is_blank[0] or (~is_blank).sum() > len(labels.categories):
        raise table.error(f"column {name!r} is empty. Fill it in, or delete the row.", int(np.argmax(is_blank)))
    return pd.Series(labels).ffill().array
