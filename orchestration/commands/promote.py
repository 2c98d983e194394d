"""List a site's model versions, or pin, unpin or roll back its champion.

The change holds from the next forecast or revision on. A pinned champion is never replaced.
"""

import argparse
from typing import TYPE_CHECKING

from forecasting.errors import InputError
from orchestration.project_option import add_project_option
from orchestration.table_output import print_table

if TYPE_CHECKING:
    from assets.project import Project

_VERSIONS = """
select site, track, version, recipe, strftime(trained_at at time zone ?, '%Y-%m-%d %H:%M') as trained,
    pinball / nullif(naive_pinball, 0) as loss_vs_naive, cover80, champion
from trained_models join shown using (site, track) left join holders using (site, track, version)
where ? or champion is not null order by site, track, version
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_option(parser)
    sites = parser.add_mutually_exclusive_group()
    sites.add_argument("site", nargs="?", metavar="SITE")
    sites.add_argument("--all", action="store_true", help="every site")
    parser.add_argument("--track", metavar="NAME", help="only this track (default: all)")
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--pin", nargs="?", const="", metavar="VERSION", help="a number, or a recipe's newest (default: the champion)"
    )
    action.add_argument("--unpin", action="store_true", help="let retraining replace the champion again")
    action.add_argument("--rollback", action="store_true", help="go back to the champion before this one")


def run(arguments: argparse.Namespace) -> int:
    from assets.project import Project
    from assets.tracking.mirror import MirrorError, mirror
    from assets.training.overrides import Override, apply_override
    from dbt_like_sql.lake.catalog import publish_catalog

    project = Project.open(arguments.project)
    keys = _select(project, arguments.site, arguments.track)
    refusals: list[str] = []
    if arguments.pin is not None or arguments.unpin or arguments.rollback:
        if not (arguments.site or arguments.all):
            raise InputError("Name a site, or give --all.")
        pin = arguments.pin or ""
        version, recipe = (int(pin), None) if pin.isdecimal() else (None, pin or None)
        action = "unpinned" if arguments.unpin else "rolled back" if arguments.rollback else "pinned"
        with project.writing():
            decisions, refusals = apply_override(project, keys, Override(action, version, recipe))  # type: ignore[arg-type]
            if decisions.empty:
                raise InputError(refusals[0])
            try:
                mirror(project)
            except MirrorError as error:
                print(error)
            publish_catalog(project.lake, project.catalog)
    _print_versions(project, keys, every_version=bool(arguments.site))
    for refusal in refusals:
        print(f"Left as it was: {refusal}")
    return 0


def _select(project: "Project", site: str | None, track: str | None) -> list[tuple[str, str]]:
    from assets.training.ledger import champions_at

    if track and track not in project.tracks:
        raise InputError(f"There is no track {track!r}. Choose from: {', '.join(project.tracks)}.")
    keys = [key for key in champions_at(project.lake) if key[1] in ([track] if track else project.tracks)]
    if not keys:
        raise InputError("No model has been trained yet. Run `wattcast run` first.")
    if not (chosen := [key for key in keys if site in (None, key[0])]):
        names = list(dict.fromkeys(name for name, _ in keys))
        raise InputError(f"No site {site!r} has a model. Choose from: {', '.join(names[:20])}.")
    return chosen


def _print_versions(project: "Project", keys: list[tuple[str, str]], every_version: bool) -> None:
    import pandas as pd

    from assets.training.ledger import champions_at

    rows = [
        (*key, one.model.version, "pinned" if one.pinned else "yes") for key, one in champions_at(project.lake).items()
    ]
    frames = {
        "holders": pd.DataFrame(rows, columns=["site", "track", "version", "champion"]),
        "shown": pd.DataFrame(keys, columns=["site", "track"]),
    }
    print_table(project.lake.query(_VERSIONS, [project.settings.timezone, every_version], **frames))
