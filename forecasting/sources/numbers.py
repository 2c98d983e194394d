"""Numbers as people write them: either decimal mark, grouped thousands, units, and words for "missing"."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from forecasting.sources.shapes import Shape, narrow, shape_of, shapes_in
from forecasting.sources.table import Table, is_number, is_text, quoted
from forecasting.sources.units import conversion, electrical_unit

_GROUPING = "'’ \u00a0\u202f\u2009"
_NUMBER = re.compile(
    rf"""\s*(?:'|="?)?(?P<bracket>\()?(?P<sign>[-+−–])?\s?[$€£¥]?\s?
    (?P<digits>[.,]?0(?:[0.,{_GROUPING}]*0)?\.?)(?P<exponent>[eE][-+]?0+)?
    (?P<trailing_minus>-)?(?(bracket)\))\s*(?P<unit>(?:[^\W\d_]|[%°℃℉$€£¥])[^\s0]{{0,9}}(?<![-+:,;])(?:(?<=m)0)?)?"?\s*""",
    re.VERBOSE,
)
_MISSING = re.compile(r"[^0]*|\s*#.*|\s*-?0\.#.*", re.DOTALL)  # any word, or a spreadsheet's #DIV/0!
_SWITCHES = {"true": 1.0, "yes": 1.0, "y": 1.0, "on": 1.0, "false": 0.0, "no": 0.0, "n": 0.0, "off": 0.0}
_PLACEHOLDERS = (-999.0, -999.9, -9999.0, -9999.9, -99999.0, -999999.0)


@dataclass(frozen=True)
class Numbers:
    """`words` counts the cells that held a word in place of a number."""

    values: np.ndarray
    unit: str | None
    words: Counter[str]


@lru_cache(maxsize=4096)
def _marks_that_fit(digits: str) -> str:
    """Which decimal marks can explain this shape: "0.00" gives ".", and "0.000" both."""
    fitting = ""
    for mark, other in (".,", ",."):
        grouped = rf"0{{1,3}}(?P<group>[{other}{_GROUPING}])(?:00(?P=group))*000(?:(?P=group)000)*"
        if re.fullmatch(rf"(?:0*|{grouped})(?:[{mark}]0*)?", digits):
            fitting += mark
    return fitting


def looks_like_number(cell: str) -> bool:
    found = _NUMBER.fullmatch(shape_of(cell))
    return bool(found and _marks_that_fit(found["digits"]))


def holds_numbers(table: Table, name: str) -> bool:
    """Whether a column is one of numbers, whatever words stand in for the missing ones."""
    column = table.cells[name]
    if not is_text(column.type):
        return (is_number(column.type) or pa.types.is_boolean(column.type)) and column.null_count < len(column)
    cells = table.words(name) or table.words(name, 20_000)
    patterns = Counter(map(shape_of, cells))
    numbers = sum(count for pattern, count in patterns.items() if looks_like_number(pattern))
    others = sum(count for pattern, count in patterns.items() if not _MISSING.fullmatch(pattern)) - numbers
    return numbers > others or _are_switches(cells)


def _are_switches(cells: Sequence[str]) -> bool:
    return bool(cells) and all(cell.lower() in _SWITCHES for cell in cells)


def find_decimal_mark(
    table: Table, names: Sequence[str], witnesses: Sequence[str] = (), date_format: str | None = None
) -> str | None:
    """The mark that the first of these columns to have one shows. `witnesses` are asked last, and never doubted."""
    doubtful: tuple[str, str] | None = None
    for name in (*names, *witnesses):
        if not is_text(table.cells[name].type):
            continue
        cells = table.words(name, 5000)
        votes: Counter[str] = Counter()
        either_way, has_hundreds = [], False
        for cell in set(map(narrow, cells)):
            found = _NUMBER.fullmatch(shape_of(cell))
            if not found or found["exponent"]:
                continue
            digits, fitting = cell[slice(*found.span("digits"))], _marks_that_fit(found["digits"])
            if len(fitting) == 1 or digits[:2] in ("0.", "0,"):
                votes[fitting if len(fitting) == 1 else digits[1]] += 1
            elif fitting and re.search("[.,]", digits):
                either_way.append(digits)
            has_hundreds |= found["digits"] == "000"
        if votes:
            return votes.most_common(1)[0][0]
        if either_way and has_hundreds and min(either_way)[:2] in ("1.", "1,"):
            return "," if "." in either_way[0] else "."  # 987 beside 1,012
        if either_way and doubtful is None and name in names:
            doubtful = name, min(either_way)
    if doubtful is None:
        return None
    # The decimal comma goes with semicolons and with 31.01.2024. A mark that goes against either is not guessed.
    name, digits = doubtful
    usual, other_dates = (",", "%m/%d") if table.separator == ";" else (".", "%d.%m")
    if usual in digits and (table.separator == "," or other_dates not in (date_format or "")):
        return usual
    position = next(at for at, cell in enumerate(table.text(name)) if digits in narrow(cell.as_py()))
    raise table.error(
        f"{digits!r} in column {name!r} could be {digits.replace(',', '.')} or {re.sub('[.,]', '', digits)}. "
        "Say which is the decimal mark, with --decimal . or --decimal ,",
        position,
    )


def read_numbers(table: Table, name: str, mark: str | None, unit: str | None = None) -> Numbers:
    """A column's values, NaN where missing. Cells that carry a unit are converted to `unit`, or to the first one."""
    column = table.cells[name]
    if is_number(column.type) or pa.types.is_boolean(column.type) or pa.types.is_null(column.type):
        values = column.cast(pa.float64(), safe=False).to_numpy()
        return Numbers(_without_placeholders(values), unit, Counter())
    if _are_switches(table.words(name)):
        labels = table.labels(name)
        switches = np.array([*(_SWITCHES.get(label.lower(), np.nan) for label in labels.categories), np.nan])
        return Numbers(switches[labels.codes], unit, Counter())

    mark = mark or ("," if table.separator == ";" else ".")
    values = np.full(len(table), np.nan)
    words: Counter[str] = Counter()
    for shape in shapes_in(column):
        if _MISSING.fullmatch(shape.pattern):
            if shape.pattern.strip():
                words[shape.pattern.strip()] += len(shape.positions)
            continue
        found = _NUMBER.fullmatch(shape.pattern)
        fitting = _marks_that_fit(found["digits"]) if found else ""
        own_mark = "." if found and found["exponent"] and "," not in found["digits"] else mark
        if found is None or own_mark not in fitting:
            first = shape.positions[0]
            remedy = (
                f" with the decimal mark {mark!r}. Correct it, or set --decimal" if fitting else ". Correct or empty it"
            )
            raise table.error(f"{quoted(table.cell(name, first))} in column {name!r} is not a number{remedy}.", first)
        values[shape.positions] = _values(shape, found, own_mark)
        if found["unit"]:
            own_unit = electrical_unit(found["unit"]) or unicodedata.normalize("NFKC", found["unit"])
            unit = unit or own_unit
            values[shape.positions] *= unit_factor(table, own_unit, unit, shape.positions[0])
    return Numbers(_without_placeholders(values), unit, words)


def unit_factor(table: Table, unit: str, wanted: str, position: int) -> float:
    factor = conversion(unit, wanted)
    if factor is None:
        raise table.error(
            f"a value in {unit} stands among values in {wanted}. Export one unit, or set --unit.", position
        )
    return factor


def _values(shape: Shape, found: re.Match[str], mark: str) -> np.ndarray:
    first, last = found.span("digits")
    kept = [at for at in range(first, last) if shape.pattern[at] in ("0", mark)]
    kept += range(*found.span("exponent"))
    plain = np.ascontiguousarray(shape.bytes[:, [shape.byte_offset(at) for at in kept]])
    plain[plain == ord(",")] = ord(".")
    offsets = np.arange(len(plain) + 1, dtype=np.int32) * np.int32(len(kept))
    text = pa.StringArray.from_buffers(len(plain), pa.py_buffer(offsets), pa.py_buffer(plain))
    values = text.cast(pa.float64()).to_numpy()
    is_negative = found["bracket"] or found["trailing_minus"] or found["sign"] not in (None, "+")
    return -values if is_negative else values


def _without_placeholders(values: np.ndarray) -> np.ndarray:
    """Loggers write -999 for "missing". It is a reading only in a column whose other values come near it."""
    missing = np.isinf(values)
    low = values[values < -500]
    if len(low) and np.isin(low[np.isfinite(low)], _PLACEHOLDERS).all():
        missing |= values < -500
    return np.where(missing, np.nan, values) if missing.any() else values
