"""What a file itself says about the clock that its stamps follow."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from forecasting.errors import InputError
from forecasting.sources.clock import Clock
from forecasting.sources.dates import DAY
from forecasting.sources.names import named
from forecasting.sources.table import Table
from forecasting.sources.zones import abbreviation_seconds, find_zone, spell_offset

OFFSET_KEY = "utc_offset_seconds"  # as in the rows above the header of a file from Open-Meteo
ZONE_NAMES = "timezone tz zone utcoffset gmtoffset tzoffset zeitzone"
UTC_IN_NAME = re.compile(r"(?<![a-z/])(?:UTC|GMT)(?: ?([+-]\d\d?(?::?\d\d)?))?(?![a-z/+-])", re.IGNORECASE)
_ZONE_IN_TITLE = re.compile(r"(?:time ?zone|zeitzone|(?:times|stamps) (?:are )?in)[\s:=(]*([\w/+:-]+)", re.IGNORECASE)


def stated_clock(table: Table, times: Sequence[str]) -> str | None:
    """The zone that the file gives beyond doubt: in the time column's name, or in a row above the header."""
    name = " ".join(times)
    if found := UTC_IN_NAME.search(name):
        return None if "local" in name.lower() else found[1] or "UTC"
    for keys, values in zip(table.preamble, table.preamble[1:], strict=False):
        seconds = dict(zip(keys, values, strict=False)).get(OFFSET_KEY, "")
        if re.fullmatch(r"-?\d{1,5}", seconds):
            return spell_offset(int(seconds))
    return next((word for word in _title_words(table) if word == "UTC" or ("/" in word and _is_zone(word))), None)


def settle_hinted_clock(table: Table, times: Sequence[str], wall: np.ndarray, timezone: str) -> str | None:
    """People write EST both for Eastern time and for a clock that ignores summer, so where the two differ, ask.

    Returns `timezone` where the stamps themselves settle it, by spanning a spring whose hour they must then skip.
    """
    days = np.arange(wall.min() // DAY, wall.max() // DAY + 1) * DAY + DAY // 2
    own = Clock(find_zone(timezone), days).offset_at(days)
    for word, hinted in _hints(table, times, timezone):
        other = Clock(find_zone(hinted), days).offset_at(days)
        if (other == own).all():
            continue
        if (np.diff(own) > 0).any() and (other == own.min()).all():
            return timezone
        raise table.error(
            f"the file names {word}, which differs from {timezone} on its dates. "
            f"Say which clock the stamps follow, with --clock={hinted} or --clock={timezone}."
        )
    return None


def _hints(table: Table, times: Sequence[str], timezone: str) -> Iterator[tuple[str, str]]:
    """Each word that may name the stamps' clock, and that clock."""
    words = [*re.findall(r"(?<![A-Za-z/])[A-Z]{3,4}(?![A-Za-z/])", " ".join(times)), *_title_words(table)]
    if column := named(table, ZONE_NAMES):
        words += [cell for cell in dict.fromkeys(table.words(column)) if "/" in cell]
    for word in words:
        if (seconds := abbreviation_seconds(word, timezone)) is not None:
            yield word, spell_offset(seconds)
        elif re.search(r"/|\d", word) and _is_zone(word):
            yield word, word


def _title_words(table: Table) -> list[str]:
    return [found[1] for row in table.preamble if (found := _ZONE_IN_TITLE.search(" ".join(row)))]


def _is_zone(name: str) -> bool:
    try:
        find_zone(name)
    except InputError:
        return False
    return True
