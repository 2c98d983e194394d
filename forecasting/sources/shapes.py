"""Read millions of cells by looking at a few.

A cell's shape is its text with every digit turned into 0, so `31/01/2024 9:15` has the shape `00/00/0000 0:00`.
A column has few shapes. Each is understood once, by as generous a grammar as it takes, and the digits of all
its cells are then picked out by position.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from forecasting.sources.table import as_text

BATCH_ROWS = 250_000
_ZEROED = bytes.maketrans(b"123456789", b"000000000")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF3B)}
_FULL_WIDTH_BYTES = "０".encode()[:2]

Span = tuple[int, int]


@dataclass(frozen=True)
class Shape:
    """The cells of one shape: their `positions` in the column, and their UTF-8 `bytes` (cells x width)."""

    pattern: str
    positions: np.ndarray
    bytes: np.ndarray

    def byte_offset(self, character: int) -> int:
        return len(self.pattern[:character].encode())

    def integers(self, span: Span) -> np.ndarray:
        """The number that each cell has at these characters of the pattern; 0 for an empty span."""
        number = np.zeros(len(self.positions), np.int64)
        if span[0] >= 0:
            first = self.byte_offset(span[0])
            for column in range(first, first + span[1] - span[0]):
                number *= 10
                number += self.bytes[:, column] - ord("0")
        return number


def narrow(cell: str) -> str:
    """With the full-width digits and signs of East Asian keyboards as their plain twins."""
    return cell.translate(_NARROW)


def shape_of(cell: str) -> str:
    return re.sub("[1-9]", "0", narrow(cell))


def shapes_in(column: pa.ChunkedArray) -> Iterator[Shape]:
    """A column, as text, grouped by shape. One shape may come several times."""
    for first in range(0, len(column), BATCH_ROWS):
        cells = pa.concat_arrays(as_text(column.slice(first, BATCH_ROWS)).chunks)
        if _FULL_WIDTH_BYTES in cells.buffers()[2].to_pybytes():
            cells = pa.array([narrow(cell) for cell in cells.to_pylist()], pa.string())
        _, offsets, data = cells.buffers()
        zeroed = pa.py_buffer(data.to_pybytes().translate(_ZEROED))
        patterns = pa.StringArray.from_buffers(len(cells), offsets, zeroed).dictionary_encode()
        codes = patterns.indices.to_numpy()
        order = np.argsort(codes.astype(np.min_scalar_type(len(patterns.dictionary))), kind="stable")
        groups = np.split(order, np.cumsum(np.bincount(codes))[:-1])
        for pattern, positions in zip(patterns.dictionary.to_pylist(), groups, strict=True):
            width = len(pattern.encode())
            alike = np.frombuffer(cells.take(positions).buffers()[2], np.uint8, len(positions) * width)
            yield Shape(pattern, positions + first, alike.reshape(len(positions), width))
