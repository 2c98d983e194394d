"""Spreadsheets: xlsx, xls and ods."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import IO

from forecasting.errors import InputError
from forecasting.sources.date_grammar import looks_like_date
from forecasting.sources.header import HEAD_ROWS, find_header
from forecasting.sources.names import listed
from forecasting.sources.table import Table, cell_text


def read_workbook(source: str, stream: IO[bytes], sheet: str | None) -> Table:
    """The named sheet, or else the only one that holds a dated table."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        names = [
            name for name in workbook.sheet_names if sheet is None or name.strip().lower() == sheet.strip().lower()
        ]
        if not names:
            raise InputError(
                f"{source}: there is no sheet {sheet!r}. Set --sheet to one of: {listed(workbook.sheet_names)}."
            )
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in names
        }
    except CalamineError as error:
        raise InputError(
            f"{source}: the workbook cannot be opened ({error}). Save it again, without a password."
        ) from None

    tables = {name: table for name, rows in sheets.items() if (table := _table(f"{source}, sheet {name!r}", rows))}
    dated = {name: table for name, table in tables.items() if _is_dated(table)} or tables
    if not dated:
        raise InputError(f"{source}: there are no rows of data in two or more columns. Export it again.")
    if len(dated) > 1:
        raise InputError(f"{source}: several sheets hold data. Set --sheet to one of: {listed(dated)}.")
    return next(iter(dated.values()))


def _table(source: str, rows: list[list]) -> Table | None:
    head = [[cell_text(cell, "") for cell in row] for row in rows[:HEAD_ROWS]]
    header = find_header(head)
    if header is None or header.body >= len(rows):
        return None
    columns = ([_to_the_second(cell) for cell in column] for column in zip(*rows[header.body :], strict=True))
    table = Table.from_values(source, dict(zip(header.names, columns, strict=True)))
    return replace(table, rows=table.rows + header.body, preamble=head[: header.start])


def _to_the_second(cell: object) -> object:
    """A sheet stores times as fractions of a day, and a column filled by adding 1/96 drifts off them."""
    if isinstance(cell, datetime) and cell.microsecond:
        return (cell + timedelta(milliseconds=500)).replace(microsecond=0)
    return cell


def _is_dated(table: Table) -> bool:
    return len(table.names) > 1 and any(sum(map(looks_like_date, table.words(name, 20))) > 2 for name in table.names)
