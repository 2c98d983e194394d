"""Time zones, by name, offset or abbreviation."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from forecasting.site import named_zone

_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])([01]?\d):?([0-5]\d)?", re.IGNORECASE)
# CST, IST and BST mean different things in different countries, so only the site's own zone can settle them.
_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3,
    "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "JST": 9, "KST": 9, "AWST": 8,
    "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip


def find_zone(name: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(name):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    return UTC if name.upper() == "UTC" else named_zone(name)


def spell_offset(seconds: int) -> str:
    hours, minutes = divmod(abs(seconds) // 60, 60)
    return f"{'-' if seconds < 0 else '+'}{hours:02}:{minutes:02}"


def abbreviation_seconds(abbreviation: str, zone_name: str | None) -> int | None:
    """Seconds east of UTC, or None for a word that is no abbreviation of a known zone."""
    abbreviation = abbreviation.upper()
    if zone_name is not None:
        for month in (1, 7):
            moment = datetime(2020, month, 1, tzinfo=find_zone(zone_name))
            if moment.tzname() == abbreviation:
                return int((moment.utcoffset() or timedelta()).total_seconds())
    return int(_HOURS[abbreviation] * 3600) if abbreviation in _HOURS else None
