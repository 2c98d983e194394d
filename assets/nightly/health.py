"""Each site's health, read without pandas or the settings so that it takes a fraction of a second."""

from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from assets.layout import LAKE_FOLDER
from assets.nightly.tables import TRACKS_BOOKMARK
from dbt_like_sql.lake import Lake
from dbt_like_sql.quoting import literals
from forecasting.errors import InputError

GRACE = timedelta(minutes=30)  # for a run that starts at the deadline to publish
_HEALTH = """
with latest as (
    select distinct on (site, track)
        site, track, origin, revision, timezone, next_due_at, data_through, model, model_version,
        status, reason, drifted, recent_cover80
    from forecast_issues order by origin desc, revision desc
), pins as (
    select distinct on (site, track) site, track, pinned from champions order by effective_at desc, sequence desc
), troubles as (
    select distinct on (site, track) site, track, as_of, reason from problems order by as_of desc, is_fault desc
)
select
    site,
    track,
    case when origin is null or now() > next_due_at + interval {grace} second then 'overdue' else status end as health,
    strftime(origin at time zone timezone, '%Y-%m-%d %H:%M'),
    strftime(data_through at time zone timezone, '%Y-%m-%d %H:%M'),
    concat_ws(' ', model, 'v' || model_version, case when pinned then '(pinned)' end),
    round(100 * recent_cover80)::int || '%',
    concat_ws(
        '; ',
        nullif(latest.reason, ''),
        case when drifted then 'drifted' end,
        case when origin is null or troubles.as_of >= origin then troubles.reason end
    )
from (select site, unnest([{tracks}]) as track from sites)
left join latest using (site, track)
left join pins using (site, track)
left join troubles using (site, track)
order by list_position(['overdue', 'fallback', 'degraded', 'ok'], health), site, track
"""


class Health(NamedTuple):
    """`health` is overdue, or else the latest forecast's worst status. Times are local to the site."""

    site: str
    track: str
    health: str
    origin: str | None
    data_through: str | None
    model: str
    cover80: str | None
    notes: str


def read_health(folder: Path) -> list[Health]:
    """The worst first."""
    lake = Lake(folder / LAKE_FOLDER)
    if not (tracks := lake.bookmark(TRACKS_BOOKMARK)):
        raise InputError(f"{folder} has no forecasts yet. Name a project with -p, and run `wattcast run` in it first.")
    # Not as a parameter, since binding a list makes DuckDB import pandas.
    sql = _HEALTH.format(tracks=literals(tracks), grace=GRACE.seconds)
    return [Health(*row) for row in lake.session.prepare(sql, lake.manifest.entries).execute(sql).fetchall()]
