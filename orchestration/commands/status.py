"""Show each site's health. Exits with 1 if a forecast is overdue."""

import argparse
from collections import Counter

from orchestration.project_option import add_project_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from assets.nightly.health import Health, read_health
    from orchestration.table_output import print_rows

    sites = read_health(arguments.project)
    print_rows(Health._fields, sites)
    counts = Counter(site.health for site in sites)
    print("\n" + ", ".join(f"{count} {health}" for health, count in counts.items()))
    return 1 if counts["overdue"] else 0
