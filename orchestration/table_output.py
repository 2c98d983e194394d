"""Tables for the user: in a file, or on the terminal."""

import re
from argparse import ArgumentTypeError
from collections.abc import Sequence
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING

from forecasting.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_ENDINGS = (".csv", ".parquet")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
MOST_ROWS = 200


def output_path(text: str, endings: Sequence[str] = _ENDINGS) -> Path:
    """An argparse type, so that a wrong --out is refused before the work and not after it."""
    try:
        _check_destination(Path(text), endings)
    except InputError as error:
        raise ArgumentTypeError(str(error)) from None
    return Path(text)


def write_table(frame: "pd.DataFrame", path: Path | str) -> None:
    """CSV or parquet by the ending. A reader of `path` sees the old file or the new one, never half of one."""
    import duckdb

    from dbt_like_sql.atomic import replacing
    from dbt_like_sql.exports import export

    path = Path(path)
    _check_destination(path, _ENDINGS)
    try:
        if path.suffix.lower() == ".parquet":
            with replacing(path) as draft:
                frame.to_parquet(draft, index=False)
        else:
            # As text, times keep their own zones.
            texts = {name: "str" for name, dtype in frame.infer_objects().dtypes.items() if dtype.kind in "MO"}
            with duckdb.connect() as connection:
                export(connection.from_df(frame.astype(texts)), path)
    except (OSError, duckdb.IOException) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot write the file ({cause}). Choose another place.") from None


def print_table(frame: "pd.DataFrame") -> None:
    """A long table shows its first and last rows."""
    half, hidden = MOST_ROWS // 2, len(frame) - MOST_ROWS
    shown = frame.iloc[[*range(half), *range(-half, 0)]] if hidden > 0 else frame
    lines = _aligned(list(frame.columns), shown.astype(object).where(shown.notna(), None).to_numpy().tolist())
    if hidden > 0:
        lines.insert(1 + half, f"... {hidden:,} more rows; --out writes them all")
    print("\n".join(lines))


def print_rows(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """For commands that must start without pandas. None is left blank."""
    print("\n".join(_aligned(header, rows)))


def _aligned(header: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    columns = []
    for name, *values in zip(header, *rows, strict=True):
        cells = [_cell(value) for value in (name, *values)]
        align = str.rjust if any(isinstance(value, Number) for value in values) else str.ljust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)] + ["(no rows)"] * (not rows)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e5 else f"{value:.0f}"
    return "" if value is None else _CONTROL.sub(" ", str(value))


def _check_destination(path: Path, endings: Sequence[str]) -> None:
    if path.suffix.lower() not in endings:
        raise InputError(f"{path}: the ending chooses the format. Use {' or '.join(endings)}.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}. Create it, or choose another place.")
