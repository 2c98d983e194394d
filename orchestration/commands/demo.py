"""Take a simulated industrial park through the whole pipeline

Writes a project whose data ends now, trains, forecasts the past week and tomorrow, plans and reports.
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="DIR",
        type=Path,
        nargs="?",
        default=Path("wattcast-demo"),
        help="a new or empty folder, or an earlier demo, which is moved aside (default: wattcast-demo)",
    )


def run(arguments: argparse.Namespace) -> int:
    from orchestration.demo.tour import run_demo

    return run_demo(arguments.folder)
