"""Text tables: CSV, TSV and their cousins."""

import csv
import io
import re
from contextlib import suppress
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from forecasting.errors import InputError
from forecasting.sources.date_grammar import looks_like_clock, looks_like_date
from forecasting.sources.encodings import undecodable
from forecasting.sources.header import HEAD_ROWS, find_header
from forecasting.sources.numbers import looks_like_number
from forecasting.sources.shapes import shape_of
from forecasting.sources.table import Table, distinct_names, quoted

_SEPARATORS = ("\t", ";", ",", "|")
_BLOCK_BYTES = 2**20
_REPEATS_WORTH_A_DICTIONARY = 20


def read_delimited(source: str, stream: IO[bytes], head: str, encoding: str) -> Table:
    """`head` is the start of the stream, decoded. Every cell stays text."""
    separator = max(_SEPARATORS, key=lambda candidate: _fit(_split(head, candidate, 60)))
    rows = _split(head, separator, HEAD_ROWS)
    header = find_header(rows)
    if header is None:
        raise InputError(f"{source}: found no header, and no columns separated by commas, semicolons, tabs or bars.")

    widths = [len(row) for row in rows[header.body :] if len(row) > 1]
    width = max(set(widths), key=widths.count, default=len(header.names))
    names = distinct_names([*header.names, *[""] * (width - len(header.names))])
    cells, ragged = _parse(source, stream, encoding, separator, width)
    cells = _with_ragged_rows(source, cells, ragged, separator, len(names), header.body)
    table = Table(
        source,
        cells.rename_columns(names).slice(header.body),
        np.arange(header.body + 1, len(cells) + 1, dtype=np.int32),
        rows[: header.start],
        separator,
    )
    if header.body > header.start and len(names) > len(header.names):
        for name in names[len(header.names) :]:
            if words := table.words(name):
                raise _too_many_cells(source, header.body + 1, words[0], separator)
    _check_quotes_are_closed(table, separator)
    return table


def _check_quotes_are_closed(table: Table, separator: str) -> None:
    """A quotation mark that is never closed makes the rest of the file part of one cell."""
    last = len(table) - 1
    cells = [table.cell(name, last) for name in table.names] if last >= 0 else []
    dates = {shape_of(cell) for cell in cells if looks_like_date(cell)}
    for row in (row for cell in cells for row in _split(cell, separator, 3)[1:]):
        if len(row) == len(cells) and dates.intersection(map(shape_of, row)):
            raise table.error("a quotation mark is never closed, and hides the rows below it. Remove it.", last)


def _split(head: str, separator: str, count: int, whole: bool = False) -> list[list[str]]:
    # A cell's start is enough to tell its kind, and keeps it under the csv module's limit.
    long_cell = re.compile(rf'[^",;|\t\r\n]{{{csv.field_size_limit() if whole else 2000},}}')
    lines = (long_cell.sub("...", line) for line in io.StringIO(head, newline=None))
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(csv.reader(lines, delimiter=separator), count))
    return rows


def _fit(rows: list[list[str]]) -> tuple[int, int, int]:
    """The right separator frees a date on most rows, and leaves numbers whole."""
    rows = [row[:30] for row in rows if len(row) > 1]
    dated = sum(any(map(looks_like_date, row)) for row in rows)
    typed = sum(looks_like_number(cell) or looks_like_clock(cell) for row in rows for cell in row)
    return dated * (2 * dated >= len(rows)), dated + typed, len(rows)


def _parse(
    source: str, stream: IO[bytes], encoding: str, separator: str, width: int
) -> tuple[pa.Table, dict[int, str]]:
    """The rows of the usual width, and the text of the others by their row number."""
    ragged: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    names = [str(number) for number in range(width)]
    try:
        # Rows are numbered only when one thread reads them.
        options = arrow_csv.ReadOptions(
            column_names=names, encoding=encoding, use_threads=False, block_size=_BLOCK_BYTES
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        )
        as_text = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
        return _compacted(arrow_csv.open_csv(stream, options, parsing, as_text)), ragged
    except (UnicodeError, pa.ArrowInvalid) as error:
        if isinstance(error, UnicodeError) or re.search("utf-?8", str(error), re.IGNORECASE):
            raise undecodable(source, encoding) from None
        raise InputError(
            f"{source}: a row is longer than {_BLOCK_BYTES // 2**20} MB. Shorten it, or close its quotation mark."
        ) from None


def _compacted(reader: pa.RecordBatchReader) -> pa.Table:
    """Columns that repeat a few values, such as a site's name, are stored as dictionaries while they are read."""
    pieces: list[list[pa.Array]] = [[] for _ in reader.schema]
    repeats: list[bool] = []
    for batch in reader:
        repeats = repeats or [len(column.unique()) < len(column) / _REPEATS_WORTH_A_DICTIONARY for column in batch]
        for column, chunks, is_repetitive in zip(batch, pieces, repeats, strict=True):
            # The parser reserves a whole block for each column, and only a copy gives the rest back.
            chunks.append(column.dictionary_encode() if is_repetitive else pa.concat_arrays([column]))
    columns = [pa.chunked_array(chunks or [pa.array([], pa.string())]) for chunks in pieces]
    return pa.table(columns, names=reader.schema.names)


def _with_ragged_rows(
    source: str, cells: pa.Table, ragged: dict[int, str], separator: str, width: int, body: int
) -> pa.Table:
    """Put titles, footers and rows without their last empty cells back in their places."""
    for number in range(cells.num_columns, width):
        cells = cells.append_column(str(number), pa.repeat("", len(cells)))
    if not ragged:
        return cells
    padded = []
    for number, text in ragged.items():
        row = next(iter(_split(text, separator, 1, whole=True)), [])
        extra = [cell for cell in row[width:] if cell.strip()]
        if extra and number > body and any(map(looks_like_date, row)) and not text.startswith("#"):
            raise _too_many_cells(source, number, extra[0], separator)
        padded.append((row + [""] * width)[:width])
    extras = pa.table([pa.array(column, pa.string()) for column in zip(*padded, strict=True)], names=cells.column_names)
    extras = extras.cast(cells.schema)
    regular_before = np.fromiter(ragged, int) - 1 - np.arange(len(ragged))
    if len(ragged) > 1000:
        order = np.insert(np.arange(len(cells)), regular_before, len(cells) + np.arange(len(ragged)))
        return pa.concat_tables([cells, extras]).take(order)
    pieces, taken = [], 0
    for at, count in enumerate(regular_before):
        pieces += [cells.slice(taken, count - taken), extras.slice(at, 1)]
        taken = count
    return pa.concat_tables([*pieces, cells.slice(taken)])


def _too_many_cells(source: str, row: int, extra: str, separator: str) -> InputError:
    return InputError(
        f"{source}, row {row}: {quoted(extra)} lies beyond the header's last column. "
        f"Put quotation marks around any value that contains {separator!r}, or name the column."
    )
