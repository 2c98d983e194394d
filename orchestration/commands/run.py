"""Ingest, retrain if due, forecast and publish, as Dagster runs.

Exits with 1 if a step, or the work on any site, failed.
"""

import argparse

from orchestration.project_option import add_project_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_option(parser)
    parser.add_argument("--as-of", metavar="TIME", help="run as if it were this local date or time (default: now)")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--retrain", action="store_true", help="retrain every site, due or not")
    choice.add_argument(
        "--since",
        metavar="DATE",
        help="backfill: forecast each day from this one to the as-of day, as it would have been",
    )


def run(arguments: argparse.Namespace) -> int:
    import pandas as pd

    from assets.project import Project

    project = Project.open(arguments.project)
    as_of, since = (None if text is None else project.instant(text) for text in (arguments.as_of, arguments.since))

    from assets.run_context import issue_day
    from orchestration.run_summary import print_outcome, show_progress
    from orchestration.runs import backfill, run_pipeline

    with show_progress():
        if since:
            last_day = issue_day(project, as_of or pd.Timestamp.now("UTC"))
            outcome = backfill(project.folder, issue_day(project, since), last_day)
        else:
            outcome = run_pipeline(project.folder, as_of, arguments.retrain)
    print_outcome(project, outcome)
    return 0 if outcome.succeeded else 1
