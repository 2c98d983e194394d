"""The forecasts that a live project missed while nothing ran."""

from datetime import date

import pandas as pd

from assets.histories import site_names
from assets.nightly.health import GRACE
from assets.nightly.issues import latest_issues
from assets.nightly.tables import FORECAST_ISSUES
from assets.project import Project
from assets.run_context import issue_day
from orchestration.old_data import was_live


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
        deadline = project.settings.operation.late_data(gap.track).deadline
        end = now - deadline if pd.isna(gap.issued_next) else gap.issued_next
        origins = project.tracks[gap.track].origins(gap.next_origin, end, gap.timezone)
        days |= set(origins.tz_convert(gap.timezone).date)
    today = issue_day(project, now)
    return sorted(day for day in days if 0 < (today - day).days <= project.settings.operation.catch_up_days)


def overdue_since(project: Project, now: pd.Timestamp) -> pd.Timestamp | None:
    """The latest deadline that a live project has let pass, as when the machine went down during the last run."""
    if not was_live(project):
        return None
    sites = set(site_names(project))
    deadlines = [
        issue.next_due_at
        for issue in latest_issues(project.lake, now).values()
        if issue.site in sites and issue.track in project.tracks and issue.next_due_at + GRACE < now
    ]
    return max(deadlines, default=None)
