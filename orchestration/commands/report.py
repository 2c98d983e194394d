"""Write the report: one HTML page on every site, which works offline

Each run also writes it, as report.html in the project's folder.
"""

import argparse
from pathlib import Path

from forecasting.errors import InputError
from orchestration.project_option import add_project_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_option(parser)
    parser.add_argument("--out", metavar="F", type=Path, help="the .html file to write (default: DIR/report.html)")


def run(arguments: argparse.Namespace) -> None:
    from assets.project import Project
    from assets.report.page import REPORT_FILE, write_report

    project = Project.open(arguments.project)
    path = arguments.out or project.folder / REPORT_FILE
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: the report is a web page. Give a name that ends in .html.")
    try:
        write_report(project, path)
    except OSError as error:
        raise InputError(f"{path}: cannot write the file ({error.strerror}). Choose another place.") from None
    print(f"Wrote {path.resolve()}")
