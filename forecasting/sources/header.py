"""Find the header among a file's first rows, below any titles and above any row of units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from forecasting.sources.date_grammar import looks_like_date
from forecasting.sources.names import TIME, words_of
from forecasting.sources.numbers import looks_like_number
from forecasting.sources.table import distinct_names
from forecasting.sources.units import electrical_unit

HEAD_ROWS = 300
_SURELY_A_TABLE = 3
_DATES_ACROSS = 20
_OTHER_UNIT = re.compile(r"[(\[].*[)\]]|°.|℃|%|deg ?[CF]|m/s|km/h|mm|hPa|W/m.+", re.IGNORECASE)

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    """`start` is the index of the header's row, and `body` that of the first row of data."""

    names: list[str]
    start: int
    body: int


def find_header(rows: Rows) -> Header | None:
    """None if the rows hold no table."""
    rows = [[cell.strip() for cell in row] for row in rows[:HEAD_ROWS]]
    anchor, is_data = _data_rows(rows)
    if not any(is_data):  # a header alone, or above rows that a later message will point at
        start = max(range(len(rows)), key=lambda index: _filled(rows[index]), default=0)
        return Header(distinct_names(rows[start]), start, start + 1) if rows and _filled(rows[start]) > 1 else None
    width = Counter(_filled(row) for row, data in zip(rows, is_data, strict=True) if data).most_common(1)[0][0]

    def is_heading(index: int) -> bool:
        row = rows[index]
        is_comment = bool(row) and row[0].startswith("#") and _filled(row) < width
        is_enough = _filled(row) >= max(2, width / 2) or (width == 2 and _filled(row) == 1 and not row[0])
        return not is_data[index] and is_enough and not is_comment

    def names_time(index: int) -> bool:
        return anchor < len(rows[index]) and bool(TIME.search(words_of(rows[index][anchor])))

    # A section is a run of headings and the data below it. A bad row amid data does not begin one.
    sections: list[tuple[list[int], list[int]]] = [([], [])]
    for index in range(len(rows)):
        headings, data = sections[-1]
        if is_data[index]:
            data.append(index)
        elif is_heading(index) and not data:
            headings.append(index)
        elif is_heading(index) and (names_time(index) or not is_data[index - 1] or not headings):
            is_repeated = bool(headings) and rows[index] == rows[headings[-1]]
            is_stray = is_repeated or (bool(headings) and _has_number(rows[index]) and not names_time(index))
            if sum(_filled(rows[row]) >= width for row in data) < _SURELY_A_TABLE and not is_stray:
                sections.append(([index], []))
    sections = [section for section in sections if section[1]]
    headings, data = max(reversed(sections), key=lambda section: len(section[1]))
    if not headings:
        count = max(len(rows[index]) for index in data)
        return Header(distinct_names([""] * count), data[0], data[0]) if count > 1 else None

    headings = [index for index in headings if not rows[index][0].startswith("#")] or headings
    titles = [index for index in headings if not _are_units(rows[index])] or headings
    wordy = [index for index in titles if not _has_number(rows[index])]
    timely = [index for index in titles if names_time(index) and _filled(rows[index]) >= _filled(rows[titles[-1]]) - 1]
    start = max(timely or (wordy if width < 4 else []) or titles)
    names = list(rows[start])
    if len(set(filter(None, names))) < _filled(names) and start - 1 in headings:
        names = _under_groups(rows[start - 1], names)
    body = start + 1
    for index in headings:
        if index > start and not _has_number(rows[index]) and index == body:
            body += 1
            if _are_units(rows[index]):
                names = _with_units(names, rows[index])
    return Header(distinct_names(names), start, body)


def _data_rows(rows: Rows) -> tuple[int, list[bool]]:
    """The column that most often holds a date, or else a number, and the rows in which it does."""
    dated = ([at for at, cell in enumerate(row) if looks_like_date(cell)] for row in rows)
    # Dates side by side are the headings of a table in which time runs across.
    dates = Counter(at for ats in dated if len(ats) < _DATES_ACROSS or ats[-1] - ats[0] >= len(ats) for at in ats)
    numbers = Counter(at for row in rows for at, cell in enumerate(row[:8]) if looks_like_number(cell))
    has_dates = 2 * max(dates.values(), default=0) >= max(numbers.values(), default=0)
    counts, holds = (dates, looks_like_date) if has_dates or _fills_down(rows, dates) else (numbers, looks_like_number)
    if not counts:
        return 0, []
    anchor = min(at for at, count in counts.items() if 1.25 * count >= max(counts.values()))
    return anchor, [anchor < len(row) and holds(row[anchor]) for row in rows]


def _fills_down(rows: Rows, dates: Counter[int]) -> bool:
    """Whether the date is written only on each day's first row."""
    at = dates.most_common(1)[0][0] if dates else None
    return at is not None and 2 * sum(at < len(row) and not row[at] and any(row) for row in rows) > len(rows)


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _has_number(row: Sequence[str]) -> bool:
    return any(map(looks_like_number, row))


def _are_units(row: Sequence[str]) -> bool:
    units = sum(bool(electrical_unit(cell) or _OTHER_UNIT.fullmatch(cell)) for cell in row)
    return units > 0 and 2 * units >= _filled(row) - 1


def _with_units(names: Sequence[str], units: Sequence[str]) -> list[str]:
    """A merged cell names every column that has a unit below it."""
    latest, joined = "", []
    for name, unit in zip(names, [*units, *[""] * len(names)], strict=False):
        latest = name or latest
        joined.append(f"{latest} [{unit.strip('()[]')}]" if unit else name)
    return joined


def _under_groups(groups: Sequence[str], names: Sequence[str]) -> list[str]:
    """Tell equal names apart by the merged cell above them."""
    group, joined = "", []
    for at, name in enumerate(names):
        group = groups[at] if at < len(groups) and groups[at] else group
        joined.append(f"{group} {name}" if names.count(name) > 1 else name)
    return joined
