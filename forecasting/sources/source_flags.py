"""The readings that their source marks as bad."""

import re
import unicodedata

import numpy as np

from forecasting.sources.names import bare, find_column, named
from forecasting.sources.reading import Reading
from forecasting.sources.table import Table

_QUALITY_NAMES = "quality qualitycode qualityflag dataquality qual qc good isgood valid qualität 质量"
_GOOD = re.compile(r"good|ok|valid|true|actual|measured|gut|y(es)?$|a$|g$|正常", re.IGNORECASE)
_BAD = re.compile(
    r"bad|uncertain|questionable|invalid|suspect|estimat|substitut|error|fault|fail|stale|timeout|ersatz|gestört|异常",
    re.IGNORECASE,
)
_BAD_WORD = re.compile(rf"(?<![a-z])(?<!no )(?:{_BAD.pattern})")
_OPC_GOOD = {str(code) for code in range(192, 220)}


def find_quality_column(table: Table, reading: Reading) -> str | None:
    """A column called status may as well say what the plant is doing, so its values must speak of quality."""
    if reading.quality:
        return find_column(table, reading.quality, "--quality")
    if quality := named(table, _QUALITY_NAMES):
        return quality
    status = named(table, "status flag state")
    cells = set(table.words(status)) if status else set()
    return status if any(_GOOD.match(cell) or _BAD.match(cell) or cell == "192" for cell in cells) else None


def flagged_rows(table: Table, name: str | None, reading: Reading) -> tuple[np.ndarray, tuple[str, ...]]:
    """Which rows are flagged, and the good codes, which later files may not show. An empty cell flags nothing."""
    if name is None:
        return np.zeros(len(table), bool), ()
    labels = table.labels(name)
    values = [unicodedata.normalize("NFKC", value).lower() for value in labels.categories]
    good = reading.good or (("192",) if _OPC_GOOD.intersection(values) else ())
    if not good and values and all(value.isdigit() for value in values):
        # 0 is good in OPC UA and bad in classic OPC, so only the bulk of the readings can tell.
        good = (values[np.bincount(labels.codes[labels.codes >= 0]).argmax()],)
    if good:
        accepted = {word.lower() for word in good} | (_OPC_GOOD if "192" in good else set())
        is_bad = [value not in accepted for value in values]
    elif bare(name) in _QUALITY_NAMES.split() and (any(map(_GOOD.match, values)) or {"false", "no", "n"} & set(values)):
        is_bad = [not _GOOD.match(value) for value in values]
    else:
        is_bad = [bool(_BAD_WORD.search(value)) for value in values]
    return np.array([*is_bad, False])[labels.codes], good
