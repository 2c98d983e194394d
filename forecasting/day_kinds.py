"""Working days, weekends, public holidays, bridge days and make-up working days, by local date."""

from dataclasses import dataclass, fields
from functools import lru_cache

import numpy as np

from forecasting.errors import InputError
from forecasting.site import Site

WORKING, SATURDAY, SUNDAY = 0, 1, 2
NEAR_DAYS = 14


@dataclass(frozen=True)
class Days:
    """Facts about an array of dates, each in that array's shape."""

    weekday: np.ndarray
    kind: np.ndarray  # WORKING, SATURDAY (a weekend's first day) or SUNDAY (its last, or a holiday)
    holiday: np.ndarray
    bridge: np.ndarray  # a working day that many take off: between free days, or between Christmas and New Year
    make_up: np.ndarray  # a weekend day that is worked in return for a longer holiday
    since_holiday: np.ndarray  # days, at most NEAR_DAYS
    until_holiday: np.ndarray
    year_ago: np.ndarray  # days back to the matching day: by holiday near one, else by weekday


def describe_days(site: Site, dates: np.ndarray) -> Days:
    dates = dates.astype("datetime64[D]")
    first, last = (int(str(date)[:4]) for date in (dates.min(), dates.max()))
    table = _calendar(site.country, site.subdivision, first - 2, last + 1)
    rows = (dates - np.datetime64(f"{first - 2}-01-01")).astype(np.int64)
    return Days(*(getattr(table, field.name)[rows] for field in fields(Days)))


@lru_cache(maxsize=64)
def _calendar(country: str | None, subdivision: str | None, first: int, last: int) -> Days:
    dates = np.arange(f"{first}-01-01", f"{last + 1}-01-01", dtype="datetime64[D]")
    index = np.arange(len(dates))
    weekday = (dates.astype(np.int64) + 3) % 7
    names, weekend, worked = _public_holidays(country, subdivision, range(first, last + 1))
    name = np.array([names.get(date, "") for date in dates.tolist()])
    holiday = name != ""
    make_up = np.isin(dates, np.array(worked, dtype="datetime64[D]")) & ~holiday
    on_weekend = np.isin(weekday, weekend)
    free = holiday | (on_weekend & ~make_up)
    kind = np.where(free, np.where(~holiday & np.roll(on_weekend, -1), SATURDAY, SUNDAY), WORKING)

    previous = np.maximum.accumulate(np.where(holiday, index, -NEAR_DAYS))
    following = np.minimum.accumulate(np.where(holiday, index, len(dates) + NEAR_DAYS)[::-1])[::-1]
    since, until = index - previous, following - index
    bridge = np.roll(free, 1) & np.roll(free, -1) & (np.minimum(since, until) == 1)
    for christmas in index[holiday & np.char.endswith(dates.astype(str), "-12-25")]:
        bridge[christmas - 1 : christmas + 7] = True

    year_ago = np.full(len(dates), 364)
    nearest = np.where(since <= until, previous, following)
    for day in index[holiday]:
        namesakes = day - index[(name == name[day]) & (index < day - 300) & (index > day - 400)]
        if len(namesakes):
            position_in_break = np.count_nonzero(name[max(day - 30, 0) : day] == name[day])
            year_ago[(nearest == day) & (abs(index - day) < NEAR_DAYS)] = namesakes[
                min(position_in_break, len(namesakes) - 1)
            ]
    return Days(
        weekday,
        kind,
        holiday,
        bridge & ~free,
        make_up,
        np.minimum(since, NEAR_DAYS),
        np.minimum(until, NEAR_DAYS),
        year_ago,
    )


def _public_holidays(country: str | None, subdivision: str | None, years: range) -> tuple[dict, list[int], list]:
    if country is None:
        return {}, [5, 6], []
    import holidays

    code = subdivision.upper() if subdivision and len(subdivision) <= 3 else subdivision  # or a name, like Augsburg
    try:
        found = holidays.country_holidays(country.upper(), subdiv=code, years=years)
    except NotImplementedError as error:
        raise InputError(f"No holiday calendar: {error}. Use ISO 3166 codes, such as DE, or AU with VIC.") from None
    return dict(found), sorted(found.weekend), sorted(found.weekend_workdays)
