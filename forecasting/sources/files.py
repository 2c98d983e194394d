"""Open a file of any supported format as a table. The content decides the format, not the name's ending."""

import re
from pathlib import Path
from typing import IO

import pyarrow as pa

from forecasting.errors import InputError
from forecasting.sources.encodings import HEAD_BYTES, encoding_of
from forecasting.sources.reading import Reading
from forecasting.sources.table import Table
from forecasting.sources.unpacking import check_size, unpacked

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_table(path: Path, reading: Reading) -> Table:
    source = str(path)
    with unpacked(path, reading) as stream:
        magic = stream.read(4)
        stream.seek(0)
        if magic == b"PAR1":
            return _read_parquet(source, stream, reading)
        if magic in _WORKBOOK_MAGIC:
            from forecasting.sources.workbooks import read_workbook

            return read_workbook(source, stream, reading.sheet)
        return _read_text(source, stream, reading)


def _read_parquet(source: str, stream: IO[bytes], reading: Reading) -> Table:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(stream)
        about = file.metadata
        stored = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_size(source, max(stored, 8 * about.num_rows * about.num_columns), reading)
        return Table.from_cells(source, file.read(use_threads=False))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source}: the parquet file is damaged or cut short ({error}). Copy it again.") from None


def _read_text(source: str, stream: IO[bytes], reading: Reading) -> Table:
    from forecasting.sources.delimited import read_delimited
    from forecasting.sources.json_lines import COMMENTS, read_json_lines

    start = stream.read(HEAD_BYTES)
    stream.seek(0)
    encoding = encoding_of(start, reading)
    head = start.decode(encoding, errors="replace").lstrip("\ufeff")  # the parsers refuse what does not decode
    if not head.strip():
        raise InputError(f"{source}: the file is empty. Export it again.")
    if "\0" in head.partition("\n")[0] or re.match(r"\s*(<[!?a-zA-Z]|%PDF)", head):
        raise InputError(f"{source}: this is not a table. Export it as CSV, xlsx, parquet or JSON Lines.")
    lines = (line for line in head[:10_000].splitlines() if not line.startswith(COMMENTS))
    if opening := re.match(r"\s*(\[\s*)?\{", "\n".join(lines)):
        return read_json_lines(source, stream, encoding, is_array=bool(opening[1]))
    return read_delimited(source, stream, head, encoding)
