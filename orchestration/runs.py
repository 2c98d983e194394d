"""Run the pipeline in this process, as Dagster runs that show in its UI."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import dagster as dg
import pandas as pd

from assets.nightly.tables import FORECAST_ISSUES, PROBLEMS
from assets.progress import progress
from assets.project import Project
from assets.run_context import issue_day
from assets.training.tables import CHAMPIONS
from forecasting.errors import InputError
from orchestration import jobs
from orchestration.catch_up import missed_days
from orchestration.dagster_home import open_instance
from orchestration.definitions import build_definitions
from orchestration.failed_runs import blame_full_disk, close_killed_runs, salvage
from orchestration.old_data import old_data_advice, was_live

_USER_ERRORS = ("InputError", "TooLittleHistoryError", "LakeError")
_INTERRUPTS = ("KeyboardInterrupt", "DagsterExecutionInterruptedError")
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class RunOutcome:
    """The frames are the rows that were added to `forecast_issues` and `champions`, and the run's `problems`.

    `crashes` are the tracebacks of failed steps, and `failed_checks` name the asset checks that did not pass.
    """

    issues: pd.DataFrame
    decisions: pd.DataFrame
    problems: pd.DataFrame
    failed_checks: tuple[str, ...]
    crashes: tuple[str, ...]

    @property
    def succeeded(self) -> bool:
        return not self.crashes and not self.problems["is_fault"].any()


def run_pipeline(folder: Path | str, as_of: pd.Timestamp | None = None, retrain: bool = False) -> RunOutcome:
    """Ingest, retrain what is due, forecast and publish. By the clock, it first forecasts any days that were missed."""
    with _session(folder) as session:
        project, clock = session.project, pd.Timestamp.now("UTC")
        if as_of and as_of > clock:
            raise InputError(f"{as_of.tz_convert(project.settings.timezone)} is in the future. Leave out --as-of.")
        if not as_of:
            _refuse_archive(session, clock)
            if days := missed_days(project, clock):
                session.execute(jobs.INGEST)
                session.replay(days)
        session.night(as_of, retrain)
        return session.outcome(as_of)


def backfill(folder: Path | str, first_day: date, last_day: date) -> RunOutcome:
    """Train and forecast each day as a live run would have. Days that have a forecast keep it."""
    with _session(folder) as session:
        project = session.project
        today = issue_day(project, pd.Timestamp.now("UTC"))
        if not first_day <= last_day <= today:
            raise InputError(
                f"Cannot backfill from {first_day} to {last_day}: the days must run forwards, up to today."
            )
        end = None if last_day == today else project.instant(str(last_day + _DAY)) - pd.Timedelta(microseconds=1)
        if session.execute(jobs.INGEST, end):
            session.replay(list(pd.date_range(first_day, min(last_day, today - _DAY)).date))
            if end:
                session.execute(jobs.PUBLISH, end)
            else:
                session.night(None, retrain=False)
        return session.outcome()


class _Session:
    """Several Dagster runs under one hold of the project's lock."""

    def __init__(self, project: Project, instance: dg.DagsterInstance) -> None:
        self.project, self._instance = project, instance
        self.has_failed = False
        self._run_ids: list[str] = []
        self._failed_checks: dict[str, None] = {}
        self._crashes: list[str] = []
        self._refusals: list[str] = []
        self._earlier_decisions, self._earlier_problems = project.lake.read(CHAMPIONS), project.lake.read(PROBLEMS)

    def night(self, as_of: pd.Timestamp | None, retrain: bool) -> None:
        self.execute(jobs.NIGHTLY, as_of, config=jobs.run_config(demand="request" if retrain else None))

    def replay(self, days: list[date]) -> None:
        for day in days:
            progress.info(f"Forecasting {day}")
            self.execute(jobs.REPLAY, day=day)

    def execute(
        self, name: str, as_of: pd.Timestamp | None = None, day: date | None = None, config: dict | None = None
    ) -> bool:
        """Whether the job got to its end, even if the work on some sites failed."""
        day = day or issue_day(self.project, as_of or pd.Timestamp.now("UTC"))
        job = build_definitions(self.project, day, as_of).resolve_job_def(name)
        result = job.execute_in_process(
            _QUIET | (config or {}), self._instance, str(day) if job.partitions_def else None, raise_on_error=False
        )
        errors = [getattr(event.event_specific_data, "error", None) for event in result.all_events if event.is_failure]
        if any(error and error.cls_name in _INTERRUPTS for error in errors):
            raise KeyboardInterrupt
        self._run_ids.append(result.run_id)
        self.has_failed |= not result.success
        for check in result.get_asset_check_evaluations():
            if not check.passed:
                detail = f": {check.description}" if check.description else ""
                self._failed_checks[f"{check.asset_key.to_user_string()}.{check.check_name}{detail}"] = None
        failures = [event for event in result.get_step_failure_events() if event.step_key != "heartbeat"]
        for event in failures:
            error = event.step_failure_data.error
            cause = error and (error.cause or error)
            if cause and cause.cls_name in _USER_ERRORS:
                self._refusals.append(cause.message.partition(": ")[2].strip())
            else:
                self._crashes.append(f"{event.step_key} failed:\n{cause.to_string() if cause else ''}")
        if not result.success and not result.get_step_failure_events():
            self._crashes.append(f"The Dagster run {result.run_id} failed outside its steps.")
        if not result.success and salvage(self.project, self._instance, result.dagster_run):
            self.execute(jobs.FORECAST, as_of)
        return not failures

    def outcome(self, as_of: pd.Timestamp | None = None) -> RunOutcome:
        if self._refusals:
            raise InputError(self._refusals[0])
        lake, earlier = self.project.lake, self._earlier_problems
        return RunOutcome(
            lake.read(FORECAST_ISSUES, "dagster_run_id in (select unnest(?::varchar[]))", [self._run_ids]),
            _added(lake.read(CHAMPIONS), self._earlier_decisions, CHAMPIONS.key),
            _added(lake.read(PROBLEMS), earlier[earlier["as_of"] != as_of], PROBLEMS.key),
            tuple(self._failed_checks),
            tuple(self._crashes),
        )


@contextmanager
def _session(folder: Path | str) -> Iterator[_Session]:
    project = Project.open(folder)
    try:
        with project.writing(), open_instance(project.folder) as instance:
            close_killed_runs(project, instance)
            yield (session := _Session(project, instance))
    except Exception:
        blame_full_disk(project)
        raise
    if session.has_failed:
        blame_full_disk(project)


def _refuse_archive(session: _Session, clock: pd.Timestamp) -> None:
    """A live project whose feed has died still gets its fallbacks. One made from an old export would not want them."""
    project = session.project
    if was_live(project):
        return
    if not project.lake.row_count("clean_load") or old_data_advice(project, clock):
        session.execute(jobs.INGEST)
        if advice := old_data_advice(project, clock):
            raise InputError(advice)


def _added(now: pd.DataFrame, before: pd.DataFrame, key: tuple[str, ...]) -> pd.DataFrame:
    return now[~now.set_index(list(key)).index.isin(before.set_index(list(key)).index)]
