"""When the daemon forecasts and retrains."""

import re
from datetime import date, datetime, timedelta

import dagster as dg
import pandas as pd

from assets.histories import site_names
from assets.nightly.issues import latest_issues
from assets.project import Project
from assets.run_context import issue_day, timezones
from forecasting.track import WEEKDAYS, Track
from orchestration.jobs import NIGHTLY, RETRAIN, run_config

_RUNNING = dg.DefaultScheduleStatus.RUNNING


def build_schedules(project: Project) -> list[dg.ScheduleDefinition]:
    training = project.settings.training
    weekly = dg.ScheduleDefinition(
        name="weekly_retraining",
        job_name=RETRAIN,
        cron_schedule=f"0 {training.hour} * * {(WEEKDAYS.index(training.weekday) + 1) % 7}",  # cron's 0 is Sunday
        execution_timezone=project.settings.timezone,
        run_config=run_config(demand="schedule"),
        default_status=_RUNNING,
    )
    pairs = [(track, zone) for track in project.tracks.values() for zone in sorted(timezones(project))]
    suffixes = [""] if len(pairs) == 1 else [re.sub(r"\W", "_", f"_{t.name}_{zone}", flags=re.A) for t, zone in pairs]
    # Names that differ only in letters that Dagster refuses would otherwise collide.
    suffixes = [f"{name}_{index}" if suffixes.count(name) > 1 else name for index, name in enumerate(suffixes)]
    return [
        weekly,
        *(one for pair, name in zip(pairs, suffixes, strict=True) for one in _nightly(project, *pair, name)),
    ]


def tonight(project: Project, wait_for_late_data: bool, run_key: str | None = None) -> dg.RunRequest:
    return dg.RunRequest(
        run_key,
        run_config(wait_for_late_data=wait_for_late_data),
        partition_key=str(issue_day(project, pd.Timestamp.now("UTC"))),
    )


def _nightly(project: Project, track: Track, zone: str, suffix: str) -> list[dg.ScheduleDefinition]:
    def at(after: timedelta) -> dict:
        clock = datetime.combine(date.min, track.clock) + after
        cron = f"{clock.minute} {clock.hour} * * *"
        return {"job_name": NIGHTLY, "cron_schedule": cron, "execution_timezone": zone, "default_status": _RUNNING}

    folder = project.folder

    @dg.schedule(name=f"nightly_forecast{suffix}", **at(timedelta()))
    def at_issue_time() -> dg.RunRequest:
        """Forecasts every site whose readings are in."""
        return tonight(Project.open(folder), wait_for_late_data=True)

    @dg.schedule(name=f"forecast_deadline{suffix}", **at(project.settings.operation.late_data(track.name).deadline))
    def at_deadline() -> dg.RunRequest | dg.SkipReason:
        """Forecasts the sites that were waited for, and revises those that lacked something."""
        opened, now = Project.open(folder), pd.Timestamp.now("UTC")
        issues = [issue for issue in latest_issues(opened.lake, now).values() if issue.track == track.name]
        slack = timedelta(hours=2)  # on the day that clocks change, the deadline is an hour off this schedule
        sound = {issue.site for issue in issues if issue.status == "ok" and issue.next_due_at > now + slack}
        if sound and sound >= set(site_names(opened)):
            return dg.SkipReason("Every forecast is out, and none is degraded.")
        return tonight(opened, wait_for_late_data=True)  # other tracks and zones keep their own deadlines

    return [at_issue_time, at_deadline]
