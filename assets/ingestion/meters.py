"""Turn each site's dated aliases, multipliers and exclusions into periods in which one rule holds."""

import math
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import pairwise

import pandas as pd

from assets.ingestion.tables import METERS
from assets.project import METER_UNITS, Project
from assets.settings.sites import Period
from forecasting.track import local_time

_BEGINNING, _END = (
    pd.Timestamp("1900-01-01", tz="UTC").as_unit("us"),
    pd.Timestamp("2200-01-01", tz="UTC").as_unit("us"),
)


def publish_meters(project: Project) -> list[str]:
    """Returns the names in the settings that no source has."""
    settings, meters = project.settings, set(project.lake.bookmark(METER_UNITS) or ())
    aliased = {alias.meter for site in settings.sites.values() for alias in site.aliases}
    fed = {name for name, site in settings.sites.items() if meters & {name, *(alias.meter for alias in site.aliases)}}
    sites = sorted(
        site
        for site in (meters - aliased) | fed
        if site not in settings.groups and any(site == glob or fnmatchcase(site, glob) for glob in settings.only_sites)
    )
    periods = [period for site in sites for period in _periods(project, site) if period[1] in meters]
    project.lake.replace(METERS, pd.DataFrame(periods, columns=METERS.column_names))

    named: dict[str, tuple[str, ...]] = {
        f"sites.{name}": (name,) for name in settings.sites if name not in settings.groups
    }
    named |= {f"groups.{name}": members for name, members in settings.groups.items()}
    named |= {f"recipes.{recipe.name}.joint": recipe.joint for recipe in settings.recipes}
    problems = [
        f"{key}: no site {name!r} has readings." for key, names in named.items() for name in names if name not in sites
    ]
    problems += [f"No source has the aliased meter {meter!r}." for meter in sorted(aliased - meters)]
    return problems + [
        f"groups.{name}: a meter has the same name, and is left out. Rename the group."
        for name in settings.groups
        if name in meters - aliased
    ]


def _periods(project: Project, site: str) -> Iterator[tuple[str, str, pd.Timestamp, pd.Timestamp, float, bool]]:
    own = project.site_settings(site)
    timezone = own.timezone or project.settings.timezone

    def bounds(period: Period) -> tuple[pd.Timestamp, pd.Timestamp]:
        start = local_time(period.start.isoformat(), timezone) if period.start else _BEGINNING
        return start, local_time(period.end.isoformat(), timezone) if period.end else _END

    def holds(period: Period, moment: pd.Timestamp) -> bool:
        start, end = bounds(period)
        return start <= moment < end

    edges = {
        _BEGINNING,
        _END,
        *(edge for rule in (*own.aliases, *own.multipliers, *own.excluded) for edge in bounds(rule)),
    }
    for start, end in pairwise(sorted(edges)):
        aliases = [alias for alias in own.aliases if holds(alias, start)]
        # A dated alias takes the place of the site's own meter. An undated one is a second name beside it.
        meters = {alias.meter for alias in aliases} | (set() if any(a.start or a.end for a in aliases) else {site})
        factor = math.prod((rule.factor for rule in own.multipliers if holds(rule, start)), start=1.0)
        for meter in sorted(meters):
            yield site, meter, start, end, factor, any(holds(period, start) for period in own.excluded)
