"""Tables for the user: in a file, or on the terminal."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from forecasting.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_ENDINGS = (".csv", ".parquet")
_FORMULA = re.compile(r"[=+\-@\t\r]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_MOST_ROWS = 200


def output_path(text: str) -> Path:
    """An argparse type, so that a wrong --out is refused before the work and not after it."""
    from argparse import ArgumentTypeError

    try:
        _check_destination(Path(text))
    except InputError as error:
        raise ArgumentTypeError(str(error)) from None
    return Path(text)


def write_table(frame: "pd.DataFrame", path: Path | str) -> None:
    """CSV or parquet by the ending. A reader of `path` sees the old file or the new one, never half of one."""
    path = Path(path)
    _check_destination(path)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        if path.suffix.lower() == ".parquet":
            frame.to_parquet(partial, index=False)
        else:
            _without_formulas(frame).to_csv(partial, index=False)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot write the file ({error.strerror or error}). Choose another place.") from None
    finally:
        partial.unlink(missing_ok=True)


def print_table(frame: "pd.DataFrame") -> None:
    """Aligned columns. A long table shows its first and last rows."""
    if frame.empty:
        print("  ".join(map(str, frame.columns)) + "\n(no rows)")
        return
    shown = frame if len(frame) <= _MOST_ROWS else frame.iloc[[*range(_MOST_ROWS // 2), *range(-_MOST_ROWS // 2, 0)]]
    columns = []
    for name, values in shown.items():
        cells = [
            str(name),
            *("" if missing else _cell(value) for value, missing in zip(values, values.isna(), strict=True)),
        ]
        align = str.rjust if values.dtype.kind in "iuf" else str.ljust
        columns.append([align(cell, max(map(len, cells))) for cell in cells])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    if len(shown) < len(frame):
        lines.insert(1 + _MOST_ROWS // 2, f"... {len(frame) - len(shown):,} more rows; --out writes them all")
    print("\n".join(lines))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e5 else f"{value:.0f}"
    return _CONTROL.sub(" ", str(value))


def _check_destination(path: Path) -> None:
    if path.suffix.lower() not in _ENDINGS:
        raise InputError(f"{path}: the ending chooses the format. Use {' or '.join(_ENDINGS)}.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}. Create it, or choose another place.")


def _without_formulas(frame: "pd.DataFrame") -> "pd.DataFrame":
    """A spreadsheet runs a cell that begins with = or the like, unless an apostrophe comes first."""

    def as_text(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    safe = frame.rename(columns=as_text)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, frame.iloc[:, position].map(as_text))
    return safe
