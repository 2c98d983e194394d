"""The options that say how a file is read, shared by every command that reads one."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from forecasting.errors import InputError

if TYPE_CHECKING:
    from forecasting.sources import Reading

# Each is the field of Reading with the same name.
_SETTINGS = {
    "time": ("COL", "the time column, or several, as in Date,Hour"),
    "load": ("COL", "the load column; several (A,B or '*') are one site each"),
    "site": ("COL", "the column that names each row's site"),
    "name": ("NAME", "the site's name, where no column gives it"),
    "known": ("COL,COL", "columns known ahead of time, such as a weather forecast or a plan"),
    "issued": ("COL", "the column that says when a weather forecast or plan was issued"),
    "quality": ("COL", "the column in which the source marks bad readings"),
    "good": ("VALUE,VALUE", "the values of that column that mean a good reading"),
    "sheet": ("NAME", "the sheet of a workbook, or the file inside a zip archive"),
    "timezone": ("TZ", "the site's time zone, such as Europe/Berlin"),
    "clock": ("TZ", "the zone of the stamps if it is not the site's, such as UTC or +01:00"),
    "stamps": ("start|end", "which end of its interval a stamp marks"),
    "interval": ("STEP", "the readings' step, such as 15min, for a file too short to show it"),
    "unit": ("U", "the load's unit, such as kW, or kWh for energy per interval; for weather, °F or K"),
    "encoding": ("E", "the text encoding, such as cp1252"),
    "date_format": ("F", "how dates are spelled, such as %%d/%%m/%%Y"),
    "decimal": (".|,", "the decimal mark"),
    "max_megabytes": ("N", "refuse a file that is larger once unpacked (default 1024)"),
}


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading", "What is left out is worked out from the file.")
    for name, (metavar, explanation) in _SETTINGS.items():
        flag = "--" + name.replace("_", "-")
        group.add_argument(flag, dest=f"reading_{name}", metavar=metavar, help=explanation)
    group.add_argument(
        "--cumulative",
        dest="reading_cumulative",
        action=argparse.BooleanOptionalAction,
        help="whether the load column is a register that counts up",
    )
    group.add_argument("--country", metavar="CC", help="the country whose public holidays apply, such as DE")
    group.add_argument("--subdivision", metavar="CODE", help="the state or province, such as BY")
    group.add_argument("--weather", metavar="FILE", type=Path, help="a file of weather")
    group.add_argument("--text", metavar="FILE", type=Path, help="a file or folder of notices")


def refuse_overwriting_inputs(arguments: argparse.Namespace) -> None:
    """An input may be a folder of notices, whose files are all read."""
    out, inputs = arguments.out, filter(None, (arguments.file, arguments.weather, arguments.text))
    if out and out.exists() and any(out.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise InputError(f"--out would overwrite the input {out}. Choose another name.")


def reading_from(arguments: argparse.Namespace) -> "Reading":
    from forecasting.sources import Reading

    given = {name: getattr(arguments, f"reading_{name}") for name in (*_SETTINGS, "cumulative")}
    return Reading.of(**{name: value for name, value in given.items() if value is not None})
