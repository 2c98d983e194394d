"""Whether 01/02/03 puts the day, the month or the year first: settled for a whole column, or not at all."""

import re

import numpy as np

NO_DAY = np.iinfo(np.int32).min
ORDERS = ("dmy", "mdy", "ymd")
_CLEARLY_MORE_EVEN = 3


def day_numbers(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Days since 1970, or NO_DAY where there is no such date."""
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    exists = (year > 1700) & (year < 2200) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(exists, days.astype(np.int64), NO_DAY)


def days_in_order(fields: np.ndarray, order: str) -> np.ndarray:
    """`fields` is 3 x dates, in the order in which they are written."""
    year, month, day = (fields[order.index(key)] for key in "ymd")
    return day_numbers(year, month, day)


def stated_order(date_format: str | None) -> str | None:
    """The order in %d/%m/%Y or DD/MM/YYYY. A format with no doubt of its own says nothing about 01/02/03."""
    if date_format is None or re.search(r"^\W*(%Y|yyyy|YYYY)|%[bB]", date_format):
        return None
    letters = re.findall("[dmy]", re.sub(r"%[^dmyY]|[hH]+:mm", "", date_format).lower())
    order = "".join(dict.fromkeys(letters))
    return order if order in ORDERS else None


def likely_orders(fields: np.ndarray, dotted: bool, rows_a_day: float | None) -> list[str]:
    """The orders that remain possible: one, unless the column is ambiguous.

    `rows_a_day` is None for dates that need not follow one another, such as those of documents.
    """
    days = {order: days_in_order(fields, order) for order in ORDERS}
    failures = {order: int((found == NO_DAY).sum()) for order, found in days.items()}
    orders = [order for order in ORDERS if failures[order] == min(failures.values())]
    if dotted and "dmy" in orders:
        orders = [order for order in orders if order != "mdy"]  # no country writes the month first with dots
    if len(orders) > 1 and rows_a_day is not None and fields.shape[1] > 1:
        gaps = {order: _longest_gap(days[order], rows_a_day > 1) for order in orders}
        orders = [order for order in orders if gaps[order] < _CLEARLY_MORE_EVEN * min(gaps.values())]
    if len(orders) > 1 and "ymd" in orders:
        orders.remove("ymd")  # a two-digit year comes first only where the dates show it
    return orders


def _longest_gap(days: np.ndarray, several_a_day: bool) -> float:
    """In steps. Read in the wrong order, a series jumps a month at each midnight."""
    gaps = np.diff(np.unique(days[days != NO_DAY]))
    if not len(gaps):
        return 1.0
    return float(gaps.max() / (1 if several_a_day else np.median(gaps)))


def first_swapped(days: np.ndarray) -> int | None:
    """Of distinct days in a file's order, the first whose day and month have changed places, if some have.

    A spreadsheet set to the other order swaps them up to the 12th, and leaves the later days as text.
    """
    months = days.astype("datetime64[D]").astype("datetime64[M]")
    day, (year, month) = days - months.astype("datetime64[D]").astype(int) + 1, np.divmod(months.astype(int), 12)
    swapped = np.where(day <= 12, day_numbers(year + 1970, np.minimum(day, 12), month + 1), days)
    follows, would_follow = (np.abs(np.diff(found)) == 1 for found in (days, swapped))
    if (follows & (day[1:] > 12)).any() and would_follow.sum() >= follows.sum() + 2:
        return int(np.argmax(swapped != days))
    return None
