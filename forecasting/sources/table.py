"""Cells under named columns, as every format is first read, with enough left to point at a bad row."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from forecasting.errors import InputError

_GOLDEN_RATIO = (1 + 5**0.5) / 2
_SPACES = re.compile(r"[\s\x00-\x1f\u200b\ufeff]+")


@dataclass(frozen=True)
class Table:
    """`rows` holds each row's number in the source (or its own file), and `preamble` the rows above the header."""

    source: str
    cells: pa.Table
    rows: np.ndarray
    preamble: Sequence[Sequence[str]] = ()
    separator: str | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def from_cells(cls, source: str, cells: pa.Table) -> Self:
        columns = [
            column.cast(column.type.value_type)
            if pa.types.is_dictionary(column.type) and not is_text(column.type.value_type)
            else column
            for column in cells.columns
        ]
        cells = pa.table(columns, names=distinct_names(cells.column_names))
        return cls(source, cells, np.arange(1, len(cells) + 1, dtype=np.int32))

    @classmethod
    def from_values(cls, source: str, columns: Mapping[str, Sequence[object]]) -> Self:
        return cls.from_cells(source, pa.table({name: column_of(values) for name, values in columns.items()}))

    @classmethod
    def from_frame(cls, source: str, frame: pd.DataFrame | pd.Series) -> Self:
        frame = pd.DataFrame(frame)
        if any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
            unnamed = [name or "time" for name in frame.index.names]
            frame = frame.reset_index(names=unnamed, drop=set(unnamed) <= set(frame.columns))
        columns = []
        for _, series in frame.items():
            if isinstance(series.dtype, pd.PeriodDtype):
                series = series.dt.start_time
            is_mixed = series.dtype == object
            columns.append(column_of(series.where(series.notna(), None).tolist()) if is_mixed else pa.array(series))
        return cls.from_cells(source, pa.table(columns, names=[str(name) for name in frame.columns]))

    @property
    def names(self) -> list[str]:
        return self.cells.column_names

    def __len__(self) -> int:
        return len(self.rows)

    def text(self, name: str) -> pa.ChunkedArray:
        return as_text(self.cells[name])

    def sample(self, name: str, size: int = 200) -> pa.ChunkedArray:
        """Cells from all along a column, at uneven distances so that they do not all fall on one hour of the day."""
        column = self.cells[name]
        if len(column) <= size:
            return column
        positions = np.unique((np.arange(size) * _GOLDEN_RATIO % 1 * len(column)).astype(int))
        firsts = np.cumsum([0, *map(len, column.chunks)])
        parts = np.split(positions, np.searchsorted(positions, firsts[1:-1]))
        # Taking from the column as a whole would first copy it into one piece.
        picks = [chunk.take(part - first) for chunk, part, first in zip(column.chunks, parts, firsts, strict=False)]
        return pa.chunked_array(picks, column.type)

    def words(self, name: str, size: int = 200) -> list[str]:
        """A sample of a column's filled cells, as text."""
        return [word for cell in as_text(self.sample(name, size)).to_pylist() if (word := cell.strip())]

    def labels(self, name: str) -> pd.Categorical:
        """A column of few distinct values, trimmed, with empty cells missing."""
        column = self.cells[name]
        if not pa.types.is_dictionary(column.type):
            column = as_text(column).dictionary_encode()
        chunks = column.unify_dictionaries().chunks
        written = chunks[0].dictionary.to_pylist() if chunks else []
        trimmed = pd.Categorical([*(_SPACES.sub(" ", label).strip() or None for label in written), None])
        codes = [trimmed.codes[chunk.indices.fill_null(-1).to_numpy()] for chunk in chunks]
        return pd.Categorical.from_codes(np.concatenate([trimmed.codes[:0], *codes]), trimmed.categories.astype("str"))

    def keep(self, wanted: np.ndarray) -> Self:
        count = int(wanted.sum())
        if wanted[:count].all():  # only a footer goes, which needs no copy
            return replace(self, cells=self.cells.slice(0, count), rows=self.rows[:count])
        return replace(self, cells=self.cells.filter(wanted), rows=self.rows[wanted])

    def without(self, *names: str) -> Self:
        return replace(self, cells=self.cells.drop_columns(list(names)))

    def emptied(self) -> Self:
        """With a copy of its first cells alone, which frees the others' memory. It can still point at a row."""
        return replace(self, cells=self.cells.slice(0, 60).take(np.arange(min(len(self), 60))))

    def require_rows(self) -> None:
        if not len(self):
            raise self.error("there are no rows of data. Export it again.")

    def cell(self, name: str, position: int) -> str:
        return as_text(self.cells[name].slice(int(position), 1))[0].as_py().strip()

    def error(self, problem: str, position: int | None = None) -> InputError:
        row = self.source if position is None else self.rows[position]
        place = f"{self.source}, row {row}" if isinstance(row, np.integer) else row
        return InputError(f"{place}: {problem}")


def is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def as_text(column: pa.ChunkedArray, exponent: str = "") -> pa.ChunkedArray:
    kinds = (pa.types.is_floating, pa.types.is_nested, pa.types.is_binary, pa.types.is_duration)
    if any(is_kind(column.type) for is_kind in kinds):
        # Arrow would write a large whole number, such as a meter's number or an epoch, with an exponent.
        return pa.chunked_array([[cell_text(value, exponent) for value in column.to_pylist()]], pa.string())
    column = column.cast(pa.string())
    return pc.fill_null(column, "") if column.null_count else column


def cell_text(value: object, exponent: str = "e0") -> str:
    """A typed cell as text. The exponent keeps 1.234 from being taken for a grouped thousand."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        spelled = repr(float(value))
        return str(int(value)) if value.is_integer() else spelled if "e" in spelled else spelled + exponent
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return value.isoformat() if isinstance(value, date | time) else str(value)


def column_of(values: Sequence[object]) -> pa.Array:
    """Numbers if every filled cell is one, else text."""
    kinds = {type(value) for value in values if value is not None and value != ""}
    if not kinds:
        return pa.nulls(len(values))
    if kinds <= {int, float}:
        numbers = [None if value == "" else value for value in values]
        if float in kinds:
            return pa.array(np.array(numbers, dtype=float), from_pandas=True)
        if all(abs(value) < 2**63 for value in numbers if isinstance(value, int)):
            return pa.array(numbers, pa.int64())
    return pa.array([cell_text(value) for value in values], pa.string())


def chained(chunks: Sequence[pa.Array]) -> pa.ChunkedArray:
    """One column from pieces of which some may hold whole numbers, others fractions and others words."""
    kinds = {chunk.type for chunk in chunks if chunk.null_count < len(chunk)} or {pa.null()}
    if len(kinds) > 1 and not all(map(is_number, kinds)):
        return pa.chunked_array([as_text(pa.chunked_array([chunk]), "e0").combine_chunks() for chunk in chunks])
    kind = kinds.pop() if len(kinds) == 1 else pa.float64()
    pieces = [
        chunk.cast(kind, safe=False) if chunk.null_count < len(chunk) else pa.nulls(len(chunk), kind)
        for chunk in chunks
    ]
    return pa.chunked_array(pieces, kind)


def distinct_names(names: Sequence[str]) -> list[str]:
    names = [_SPACES.sub(" ", name).strip() or f"column {number}" for number, name in enumerate(names, 1)]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} #{number}" for number, name in enumerate(names, 1)]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 60 else cell[:57] + "...")
