"""JSON Lines, or one JSON array of records."""

import io
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

import numpy as np

from forecasting.errors import InputError
from forecasting.sources.encodings import undecodable
from forecasting.sources.table import Table


def read_json_lines(source: str, stream: IO[bytes], encoding: str, is_array: bool) -> Table:
    columns: dict[str, list[object]] = {}
    rows: list[int] = []
    try:
        for number, record in _records(source, io.TextIOWrapper(stream, encoding), is_array):
            if not isinstance(record, dict):
                raise InputError(f'{source}, row {number}: expected an object, such as {{"time": ..., "load": ...}}.')
            for key, value in record.items():
                column = columns.setdefault(key, [])
                column += [None] * (len(rows) - len(column))
                column.append(value)
            rows.append(number)
    except UnicodeError:
        raise undecodable(source, encoding) from None
    full = {key: column + [None] * (len(rows) - len(column)) for key, column in columns.items()}
    return replace(Table.from_values(source, full), rows=np.array(rows if full else []), encoding=encoding)


def _records(source: str, text: IO[str], is_array: bool) -> Iterator[tuple[int, object]]:
    number = 0
    try:
        if is_array:
            yield from enumerate(json.loads(text.read().lstrip("\ufeff")), 1)
            return
        for number, line in enumerate(text, 1):
            if line := line.strip("\ufeff \t\r\n,\x1a"):
                yield number, json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source}, line {number or error.lineno}: not valid JSON ({error.msg}). Write one whole object a line."
        ) from None
