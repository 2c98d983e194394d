"""Show why a past forecast was what it was, and reproduce it. Exits with 1 if it comes out differently."""

import argparse

from orchestration.project_option import add_project_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_option(parser)
    parser.add_argument("site", metavar="SITE", help="a site or a group")
    parser.add_argument("date", metavar="DATE", help="the local day on which the forecast was issued")
    parser.add_argument("--track", metavar="NAME", help="only this track (default: all)")
    parser.add_argument("--revision", type=int, metavar="N", help="default: the last")


def run(arguments: argparse.Namespace) -> int:
    from assets.nightly.issues import ROUNDING
    from assets.nightly.reproduction import find_issues, reproduction_error
    from assets.project import Project
    from assets.provenance import code_version
    from orchestration.explanation import describe
    from orchestration.table_output import print_rows

    project, differs = Project.open(arguments.project), False
    day = project.instant(arguments.date).tz_convert(project.settings.timezone).date()
    for issue in find_issues(project, arguments.site, day, arguments.track, arguments.revision):
        heading, *lines = describe(project, issue)
        print_rows(heading, lines)
        if (error := reproduction_error(project, issue)) <= ROUNDING:
            print(f"Reproduced {'exactly' if error == 0 else 'up to rounding'}.\n")
            continue
        differs = True
        cause = "the code" if issue.code_version != code_version() else "a multiplier, alias, exclusion or library"
        print(f"Not reproduced: it differs by up to {error:.2%} of its peak. Probably {cause} has changed since.\n")
    return int(differs)
