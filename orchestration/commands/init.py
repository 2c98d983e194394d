"""Start a project from load files.

Says how the files were understood, and writes that to a commented wattcast.toml, so later files are read the same way.
"""

import argparse
from pathlib import Path

from orchestration.reading_options import add_reading_options, reading_from
from orchestration.track_options import add_track_options, track_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the project's folder; it is made if it is missing")
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="meter exports, or a quoted glob of them")
    add_reading_options(parser)
    add_track_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from orchestration.new_project import Request, start_project

    request = Request(
        folder=arguments.folder,
        files=tuple(arguments.files),
        reading=reading_from(arguments),
        track=track_from(arguments),
        country=arguments.country,
        subdivision=arguments.subdivision,
        weather=arguments.weather,
        text=arguments.text,
    )
    for paragraph in start_project(request):
        print(paragraph, end="\n\n", flush=True)
