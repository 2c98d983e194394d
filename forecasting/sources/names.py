"""What a column's name says about its role, and finding the column that a user means."""

import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase

from forecasting.sources.table import Table
from forecasting.sources.units import electrical_unit, without_brackets

TIME = re.compile(
    r"\b(date|time|datetime|timestamp|stamp|ts|ds|dt|epoch|unix|day|month|hour|period|interval|utc|published|fecha)\b"
    r"|date\b|datum|zeit|horodat|时间|日期|日付|날짜|일자"
)
START = re.compile(r"\b(start|starting|begin|beginning|from|von|beginn|début|valid|target)\b|开始")
END = re.compile(r"\b(end|ending|to|until|bis|ende|fin|he)\b|hourending|结束")
ISSUED = re.compile(
    r"\b(issued?|run|reference|init|published|created|updated|modified|exported"
    r"|generated|retrieved|made|snapshot|as of)\b|发布"
)
IDENTIFIER = re.compile(
    r"\b(id|ptid|index|code|serial|no|nr|qn|latitude|longitude|lat|lon|unnamed)\b|^(column \d+|station)$"
)


def words_of(name: str) -> str:
    """A name as lower-case words: "HourEnding" and "hour_ending" both give "hour ending"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def bare(name: str) -> str:
    """A name without its unit, spacing or letter case."""
    words = words_of(without_brackets(name)).split()
    return "".join(words[:-1] if len(words) > 1 and electrical_unit(words[-1]) else words)


def named(table: Table, choices: str, among: Iterable[str] | None = None) -> str | None:
    """The column with the first of these space-separated bare names."""
    columns = {bare(name): name for name in reversed(table.names if among is None else list(among))}
    return next((columns[choice] for choice in choices.split() if choice in columns), None)


def _matching(table: Table, wanted: str) -> list[str]:
    if wanted in table.names:
        return [wanted]
    key = words_of(wanted).replace(" ", "")
    if not key or "*" in wanted:
        return []
    # A column in another unit is another column, so only a name given without a unit matches any unit.
    alike = [name for name in table.names if words_of(name).replace(" ", "") == key]
    return alike or [name for name in table.names if bare(name) == key]


def find_column(table: Table, wanted: str, option: str) -> str:
    matches = _matching(table, wanted)
    if len(matches) == 1:
        return matches[0]
    problem = f"several columns match {wanted!r}" if matches else f"there is no column {wanted!r}"
    raise table.error(f"{problem}. Set {option} to one of: {listed(matches or table.names)}.")


def find_columns(table: Table, wanted: str, option: str, among: Iterable[str] = ()) -> list[str]:
    """One name, or several with commas between them. A name with * chooses from `among`."""
    if _matching(table, wanted) or not wanted.strip(", "):
        return [find_column(table, wanted, option)]
    columns = []
    for part in filter(None, map(str.strip, wanted.split(","))):
        pattern = part.casefold().replace("[", "[[]")
        starred = [name for name in among if fnmatchcase(name.casefold(), pattern)] if "*" in part else []
        columns += starred or [find_column(table, part, option)]
    return list(dict.fromkeys(columns))


def listed(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    return ", ".join(map(repr, names[:most])) + (f" and {len(names) - most} more" if len(names) > most else "")
