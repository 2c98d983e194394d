"""The spellings of a date and time, as a grammar over shapes (every digit written as 0)."""

import re
from dataclasses import dataclass
from functools import lru_cache

from forecasting.sources.shapes import Span, narrow, shape_of

_MONTHS = (
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février fevrier febrero febbraio februari fevereiro",
    "march märz maerz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
)
_WEEKDAY = re.compile(
    r"\(?\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b[.,)]*"
    r"|^\s*(?:mo|di|mi|do|fr|sa|so|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch)\b[.,]*"
    r"|[(（]?(?:星期|周)[一二三四五六日天][)）]?|^\s*(?:'|=\")|\"\s*$",
    re.IGNORECASE,
)
_WORD = r"(?P<name>[^\W\d_]{3,10})\.?"
_ORDINAL = r"(?:st|nd|rd|th|er|\.)?"
_DATES = (
    r"(?P<year>0000)\s?[-/.年년 ]\s?(?P<month>00?)\s?[-/.月월 ]\s?(?P<day>00?)(?!0)(?:\s?[日일]|\.(?!0))?",
    r"(?P<first>00?)(?P<mark>[-/. ])\s?(?P<middle>00?)(?P=mark)\s?(?P<last>0000|00)(?![0:])\.?",
    rf"(?P<year>0000)[-/ ]{_WORD}[-/ ](?P<day>00?)",
    rf"(?P<day>00?){_ORDINAL}[-/ ]?(?:de |of )?{_WORD}[-/ ,]*(?:de )?(?P<year>0000|00)",
    rf"{_WORD}[-/ ]*(?P<day>00?){_ORDINAL}[-/ ,]+(?P<year>0000|00(?!:))",
    rf"{_WORD} +(?P<day>00?)(?= 00?:.* (?P<year>0000)\s*$)",
    r"(?P<year>0000)(?P<month>00)(?P<day>00)",
)
_MONTHS_ALONE = (
    r"(?P<year>0000)(?:[-/年]|-?M|(?=00$))(?P<month>00?)月?",
    r"(?P<month>00?)[-/](?P<year>0000)",
    r"(?P<month>00)\.(?P<year>0000)",
    rf"{_WORD}[-/ ,']*(?P<year>0000|00)",
    rf"(?P<year>0000)[-/ ]{_WORD}",
)
_CLOCK = (
    r"(?P<half_before>上午|下午|오전|오후)?\s*(?P<hour>00?)"
    r"(?:(?:[:.h时時]|(?<=00))(?P<minute>00)分?(?:[:.]?(?P<second>00)秒?(?:[.,:](?P<fraction>0+))?)?)?"
    r"(?:\s*(?P<half>[ap])\.?\s?m\b\.?|\s*(?:h|hrs?|uhr|时|時)\b)?"
)
_ZONE = (
    r"(?:\s*\(?(?:(?:UTC|GMT)?(?P<sign>[-+−])(?P<zone_hour>00?)(?::?(?P<zone_minute>00))?"
    r"|(?!(?:to|bis|dst)\b)(?P<zone>Z|[A-Z]{3,4})\b)\)?)?(?:\s*\[[\w/]+\]|\s+[A-Z]{3,4}(?<!DST)$)?"
)
# A repeated autumn hour is often marked, but publishers disagree on which of the two, so only their order counts.
_ENDING = r"(?:\s*(?:\(?DST\)?|\*|[AB])|\s+0000|(?P<range>\s*(?:[-–—~/至]|to|bis)\s*(?=.*0)\S.*))?"
_TIME_OF_DAY = rf"(?:(?:[\s,T_:]*|\s+(?:at|um|-)\s+){_CLOCK}{_ZONE})?{_ENDING}"
_STAMPS = [rf"\s*{stamp}\s*" for stamp in (*(date + _TIME_OF_DAY for date in _DATES), *_MONTHS_ALONE)]
_CLOCK_ALONE = rf"\s*(?=.*[:hm时]){_CLOCK}{_ZONE}{_ENDING}\s*"
_DIRECTIVES = {
    "year": "%Y", "month": "%m", "name": "%b", "day": "%d",
    "hour": "%H", "minute": "%M", "second": "%S", "fraction": "%f",
}  # fmt: skip


@dataclass(frozen=True)
class Spelling:
    """Where a shape keeps each field. With `first`, `middle` and `last`, the order of day and month is open."""

    found: re.Match[str]
    named_month: int | None

    def __getitem__(self, field: str) -> str | None:
        return self.found[field] if field in self.found.re.groupindex else None

    def span(self, field: str) -> Span:
        return self.found.span(field) if self[field] else (-1, -1)

    @property
    def afternoon(self) -> bool | None:
        """None on a 24-hour clock."""
        half = self["half"] or self["half_before"]
        return half.lower() in ("p", "下午", "오후") if half else None

    def format(self, order: str) -> str:
        """The spelling in strftime's notation, given an order such as "dmy"."""
        directives = _DIRECTIVES | dict(zip(("first", "middle", "last"), (f"%{key}" for key in order), strict=True))
        if self.afternoon is not None:
            directives["hour"] = "%I"
        text, position = "", None
        for (start, end), field in sorted((self.span(field), field) for field in directives if self[field]):
            directive = directives[field]
            if directive.lower() == "%y":
                directive = "%Y" if end - start == 4 else "%y"
            text += self.found.string[start if position is None else position : start] + directive
            position = end
        return text + (" %p" if self["half"] else "") + ("%z" if self["sign"] else "")


def _month_number(word: str) -> int | None:
    word = word.lower()
    months = {n for n, names in enumerate(_MONTHS, 1) for name in names.split() if name.startswith(word)}
    return months.pop() if len(months) == 1 else None


@lru_cache(maxsize=16_384)
def spelling_of(pattern: str) -> Spelling | None:
    if len(pattern) > 90:
        return None
    pattern = _WEEKDAY.sub(lambda weekday: " " * len(weekday[0]), pattern)
    for stamp in _STAMPS:
        if found := re.fullmatch(stamp, pattern, re.IGNORECASE):
            name = found.groupdict().get("name")
            month = _month_number(name) if name else None
            if month or not name:
                return Spelling(found, month)
    return None


def looks_like_date(cell: str) -> bool:
    """Bare digits do not count, since they may as well be a quantity or a meter's number."""
    cell = narrow(cell.strip())
    pattern = shape_of(cell)
    spelling = None if re.fullmatch(r"0*([.,]0*)?", pattern) else spelling_of(pattern)
    if spelling is None:
        return False
    year = cell[slice(*spelling.span("year"))]
    return len(year) < 4 or "1900" <= year < "2200"


def looks_like_clock(cell: str) -> bool:
    pattern = shape_of(cell)
    return len(cell) < 50 and bool(re.fullmatch(_CLOCK_ALONE, pattern, re.IGNORECASE)) and not spelling_of(pattern)
