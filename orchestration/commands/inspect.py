"""Show how a file is read.

Says which columns, formats, step, span and gaps were understood, before any cleaning.
"""

import argparse
from pathlib import Path

from orchestration.reading_options import add_reading_options, reading_from, refuse_overwriting_inputs
from orchestration.table_output import output_path, write_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument(
        "--as", dest="kind", choices=("load", "weather", "text"), default="load", help="what FILE holds (default: load)"
    )
    parser.add_argument("--out", metavar="F", type=output_path, help="write what was read, as CSV or parquet")
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from forecasting.sources import read_documents, read_inputs, read_load

    refuse_overwriting_inputs(arguments)
    reading = reading_from(arguments)
    timezone = reading.timezone
    if arguments.kind == "weather":
        weather = read_inputs(arguments.file, reading)
        table, description = weather.inputs, weather.describe()
    elif arguments.kind == "text":
        text = read_documents(arguments.file, reading)
        table, description = text.documents, text.describe()
    else:
        load = read_load(arguments.file, reading)
        table = load.readings.rename(columns={"reading": "load"})[["site", "time", "load"]]
        description, timezone = load.describe(), load.reading.timezone
    print(description)
    if arguments.weather:
        print(read_inputs(arguments.weather, reading.for_companions(timezone)).describe())
    if arguments.text:
        print(read_documents(arguments.text, reading.for_companions(timezone)).describe())
    if arguments.out:
        write_table(table, arguments.out)
