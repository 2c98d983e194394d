"""Tell a project made from an old export apart from a live one whose readings have stopped."""

import pandas as pd

from assets.nightly.tables import FORECAST_ISSUES
from assets.project import Project
from forecasting.cleaning import end_of_readings
from forecasting.track import Track, local_text

_OLD, _OLD_STEPS = pd.Timedelta(days=7), 3


def was_live(project: Project) -> bool:
    """Whether a run by the clock has ever had recent readings."""
    recent = "by_clock and (status <> 'fallback' or data_through > origin - interval 7 day)"
    lake = project.lake
    return FORECAST_ISSUES.name in lake and not lake.query(f"from forecast_issues where {recent} limit 1").empty


def old_data_advice(project: Project, now: pd.Timestamp) -> str | None:
    """None unless every site's readings ended long before `now`."""
    if not project.lake.row_count("clean_load"):
        return None
    times = project.lake.query("select distinct time from clean_load order by time desc limit 2")["time"]
    last, zone = times.max(), project.settings.timezone
    track, end = next(iter(project.tracks.values())), end_of_readings(times, zone)
    if now - track.arrival(end, zone) < max(_OLD, _OLD_STEPS * (end - last)):
        return None
    return (
        f"All the data is old: the last reading is from {local_text(last, zone)}. "
        f"Add newer files, or run as of then with {as_of_option(track, zone, end)}"
    )


def as_of_option(track: Track, timezone: str, end: pd.Timestamp) -> str:
    """For a run at the last origin that readings up to `end` are recent for."""
    origin = track.latest_origin(track.arrival(end, timezone), timezone).tz_convert(timezone)
    return f"--as-of {origin:%Y-%m-%dT%H:%M}".removesuffix("T00:00")
