"""Start Dagster's UI and daemon, and MLflow's UI, on loopback. Ctrl-C stops them all.

The schedules and sensors run for as long as this does. The ports are settings under [operation].
"""

import argparse

from orchestration.project_option import add_project_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from assets.project import Project
    from orchestration.services import serve

    return serve(Project.open(arguments.project))
