"""JSON Lines, or one JSON array of records."""

import io
import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO

import numpy as np
import pyarrow as pa

from forecasting.errors import InputError
from forecasting.sources.encodings import undecodable
from forecasting.sources.table import Table, chained, column_of

COMMENTS = ("#", "//", "```")
_BATCH_ROWS = 50_000


def read_json_lines(source: str, stream: IO[bytes], encoding: str, is_array: bool) -> Table:
    records = _records(source, io.TextIOWrapper(stream, encoding), is_array)
    rows, columns = [np.zeros(0, np.int32)], dict[str, list[pa.Array]]()
    try:
        while batch := dict(islice(records, _BATCH_ROWS)):
            for key in dict.fromkeys(chain(columns, *batch.values())):
                pieces = columns.setdefault(key, [pa.nulls(sum(map(len, rows)))])
                pieces.append(column_of([record.get(key) for record in batch.values()]))
            rows.append(np.fromiter(batch, np.int32))
    except UnicodeError:
        raise undecodable(source, encoding) from None
    cells = pa.table({key: chained(pieces) for key, pieces in columns.items()})
    return replace(Table.from_cells(source, cells), rows=np.concatenate(rows))


def _records(source: str, text: IO[str], is_array: bool) -> Iterator[tuple[int, dict[str, object]]]:
    number = 0
    try:
        items = json.loads(text.read().lstrip("\ufeff")) if is_array else text
        for number, item in enumerate(items, 1):
            if not is_array:
                line = item.strip("\ufeff \t\r\n,\x1a")
                if not line or line.startswith(COMMENTS):
                    continue
                item = json.loads(line)
            if not isinstance(item, dict):
                raise InputError(f'{source}, row {number}: expected an object, such as {{"time": ..., "load": ...}}.')
            yield number, item
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source}, line {number or error.lineno}: not valid JSON ({error.msg}). Write one whole object a line."
        ) from None
