"""What every asset of the model half needs from its Dagster run: the project, the as-of time and the workers."""

import socket
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any, Protocol, TypeVar

import dagster as dg
import pandas as pd

from assets.nightly.tables import ALERTS, BASELINE_FORECASTS, FORECAST_ISSUES, FORECASTS, PROBLEMS
from assets.previews import table_metadata
from assets.progress import progress, with_progress
from assets.project import Project
from assets.resource import ProjectResource
from assets.training.tables import CHAMPIONS, COMPONENTS, FEATURES, MLFLOW_RUNS, SELECTED_FEATURES, TRAINED_MODELS
from assets.workers import ClusterUnavailableError, Failure, map_locally, map_on_dask
from dbt_like_sql.atomic import replacing
from dbt_like_sql.lake import Table
from forecasting.track import from_wall

PARTITION_TAG = "dagster/partition"
PROJECT_TAG = "wattcast/project"
NO_FAULT = "no_site_failed"
_TABLES = (
    *(FEATURES, SELECTED_FEATURES, COMPONENTS, TRAINED_MODELS, CHAMPIONS, MLFLOW_RUNS),
    *(FORECASTS, BASELINE_FORECASTS, FORECAST_ISSUES, PROBLEMS, ALERTS),
)


class SiteTask(Protocol):
    @property
    def site(self) -> str: ...
    @property
    def track(self) -> str: ...


Task = TypeVar("Task", bound=SiteTask)
Result = TypeVar("Result")


@dataclass(frozen=True)
class Run:
    """A run for a past partition, without an as-of time of its own, replays that day: `now` is its first issue time."""

    context: dg.AssetExecutionContext
    project: Project
    now: pd.Timestamp
    replay_day: date | None
    by_clock: bool

    @classmethod
    def of(cls, context: dg.AssetExecutionContext, resource: ProjectResource) -> "Run":
        project, now, partition = resource.open(), resource.now(), context.run.tags.get(PARTITION_TAG)
        with project.lake.transaction():
            for table in _TABLES:
                project.lake.declare(table)
        day = date.fromisoformat(partition) if partition else None
        if resource.as_of or day is None or day >= issue_day(project, now):
            return cls(context, project, now, None, by_clock=not resource.as_of)
        clocks = pd.DatetimeIndex([pd.Timestamp.combine(day, track.clock) for track in project.tracks.values()])
        return cls(context, project, min(from_wall(clocks, zone).min() for zone in timezones(project)), day, False)

    def say(self, message: str) -> None:
        self.context.log.info(message)
        progress.info(message)

    def materialized(self, table: Table, *checks: dg.AssetCheckResult, **metadata: Any) -> dg.MaterializeResult:
        metadata |= table_metadata(self.project.lake, table.name)
        return dg.MaterializeResult(asset_key=table.name, metadata=metadata, check_results=checks)

    def fan_out(
        self, work: Callable[[Project, Task], Result], tasks: Sequence[Task], seconds_each: float, doing: str
    ) -> list[tuple[Task, Result | Failure]]:
        """`seconds_each` is a rough cost, by which little work is kept in this process."""
        results = self._map(partial(work, self.project), tasks, seconds_each)
        return list(zip(tasks, with_progress(results, len(tasks), doing, self.say), strict=True))

    def record_problems(self, stage: str, results: Iterable[tuple[SiteTask, object]]) -> dg.AssetCheckResult:
        """Stores the failures among `results`. The check fails for a bug or a crash, and not for too little data."""
        failures = [(task, result) for task, result in results if isinstance(result, Failure)]
        for task, failure in failures:
            log = self.context.log.error if failure.trace else self.context.log.warning
            log(f"{task.site} ({task.track}): {failure.reason}\n{failure.trace or ''}")
        rows = [(task.site, task.track, one.reason, bool(one.trace)) for task, one in failures]
        problems = self.store_problems(stage, rows)
        faults = problems.loc[problems["is_fault"].astype(bool), "site"]
        return dg.AssetCheckResult(
            passed=faults.empty, asset_key=stage, check_name=NO_FAULT, metadata={"sites": list(faults[:100])}
        )

    def store_problems(self, stage: str, rows: Iterable[tuple[str, str, str, bool]]) -> pd.DataFrame:
        """Rows of site, track, reason and whether it is a fault. They replace those of an earlier run as of now."""
        problems = pd.DataFrame(
            [(site, track, self.now, stage, reason, is_fault) for site, track, reason, is_fault in rows],
            columns=PROBLEMS.column_names,
        )
        problems = problems.sort_values("is_fault").drop_duplicates(["site", "track"], keep="last")
        self.project.lake.replace(PROBLEMS, problems, "as_of = ? and stage = ?", [self.now, stage])
        return problems

    def _map(
        self, work: Callable[[Any], Result], tasks: Sequence[Any], seconds_each: float
    ) -> Iterable[Result | Failure]:
        operation, done = self.project.settings.operation, 0
        if operation.dask_scheduler and tasks:
            try:
                for result in map_on_dask(work, tasks, operation.dask_scheduler):
                    done += 1
                    yield result
            except ClusterUnavailableError as error:
                self.say(f"{error}. The work is done on this machine instead.")
        yield from map_locally(work, tasks[done:], operation.workers, seconds_each)


def no_fault_check(asset: str) -> dg.AssetCheckSpec:
    return dg.AssetCheckSpec(NO_FAULT, asset=asset, description="No site's work ended in a bug or a crash.")


def project_tag(project: Project) -> str:
    """On a shared Dagster, it tells this project's runs from those of any other. Stored, to outlast a move."""
    if not (path := project.folder / ".dagster-tag").exists():
        # Not random, so that two processes that start together agree.
        with replacing(path) as draft:
            place = zlib.crc32(socket.gethostname().encode() + bytes(project.folder))
            draft.write_text(f"{project.settings.operation.mlflow_experiment}-{place:08x}")
    return path.read_text()


def issue_day(project: Project, instant: pd.Timestamp) -> date:
    return instant.tz_convert(project.settings.timezone).date()


def timezones(project: Project) -> set[str]:
    return {project.settings.timezone, *(project.site(name).timezone for name in project.settings.sites)}
