"""The `-p` option of the commands that work on a project."""

import argparse
from pathlib import Path

from assets.layout import default_folder


def add_project_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-p",
        "--project",
        type=Path,
        default=default_folder(),
        metavar="DIR",
        help="the project's folder (default: $WATTCAST_PROJECT, or else the current folder)",
    )
