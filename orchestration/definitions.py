"""Dagster's entry point. WATTCAST_PROJECT names the project's folder."""

from datetime import date

import dagster as dg
import pandas as pd

from assets.project import Project
from assets.resource import ProjectResource
from assets.run_context import issue_day, project_tag
from orchestration.asset_graph import find_assets
from orchestration.jobs import build_jobs
from orchestration.schedules import build_schedules
from orchestration.sensors import build_sensors


def build_definitions(project: Project, first_day: date, as_of: pd.Timestamp | None = None) -> dg.Definitions:
    """`first_day` is the first partition of the forecasts."""
    assets = find_assets(project, first_day)
    groups = {group for definition in assets for group in definition.group_names_by_key.values()}
    jobs = {job.name: job for job in build_jobs(groups, project_tag(project))}
    return dg.Definitions(
        assets=assets,
        jobs=jobs.values(),
        schedules=build_schedules(project),
        sensors=build_sensors(project.folder, jobs),
        resources={"project": ProjectResource(folder=str(project.folder), as_of=as_of and as_of.isoformat())},
        # A step in a process of its own would cost seconds of imports. Sites fan out inside the steps instead.
        executor=dg.in_process_executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    project = Project.open()
    first = pd.Timestamp.now("UTC") - pd.Timedelta(days=366)
    if project.lake.row_count("clean_load"):
        first = min(first, project.lake.query("select min(time) from clean_load").iloc[0, 0])
    return build_definitions(project, issue_day(project, first))
