"""The days that a live project missed while nothing ran."""

from datetime import date

import pandas as pd

from assets.histories import site_names
from assets.nightly.tables import FORECAST_ISSUES
from assets.project import Project
from assets.run_context import issue_day


def missed_days(project: Project, now: pd.Timestamp) -> list[date]:
    """Days before today with an origin that a site left out since its first live forecast, oldest first."""
    if FORECAST_ISSUES.name not in project.lake:
        return []
    gaps = project.lake.query(
        """
        select distinct track, timezone, next_origin, issued_next
        from (
            select site, track, timezone, origin, next_origin, bool_or(by_clock) over in_order as is_live,
                lead(origin) over in_order as issued_next
            from forecast_issues
            where site in (select unnest(?::varchar[]))
            window in_order as (partition by site, track order by origin, revision)
        )
        where is_live and coalesce(issued_next, ?) > next_origin
        """,
        [site_names(project), now],
    )
    days = set()
    for gap in gaps[gaps["track"].isin(project.tracks)].itertuples():
        end = now if pd.isna(gap.issued_next) else gap.issued_next
        origins = project.tracks[gap.track].origins(gap.next_origin, end, gap.timezone)
        days |= set(origins.tz_convert(gap.timezone).date)
    today = issue_day(project, now)
    return sorted(day for day in days if 0 < (today - day).days <= project.settings.operation.catch_up_days)
