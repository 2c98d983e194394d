"""Small projects, and the data half of a run without Dagster."""

import itertools
import os

import numpy as np
import pandas as pd

from assets.cleaning.refresh import refresh_clean_load
from assets.ingestion.inputs import ingest_inputs
from assets.ingestion.load import ingest_load
from assets.ingestion.meters import publish_meters
from assets.ingestion.text import ingest_text
from assets.project import Project
from assets.sql_models import build_model, project_models

LOAD = '[[load]]\nfiles = "load/*.csv"\n'
_ticks = itertools.count()


def make_project(folder, settings=LOAD, timezone="UTC"):
    folder.mkdir(exist_ok=True)
    (folder / "wattcast.toml").write_text(f'timezone = "{timezone}"\n{settings}\n[storage]\nsettle_seconds = 0\n')
    return Project.open(folder)


def utc(text):
    return pd.Timestamp(text, tz="UTC")


def meter(start="2024-01-01", days=10, step="1h", site=None, level=100.0, zone="UTC"):
    """A value depends only on its time, so that overlapping exports agree."""
    end = pd.Timestamp(start) + pd.Timedelta(days=days)
    times = pd.date_range(start, end, freq=step, inclusive="left", tz=zone).tz_convert("UTC")
    hours = times.as_unit("s").asi8 / 3600
    frame = pd.DataFrame(
        {"time": times, "load": (level * (1 + 0.3 * np.sin(hours / 3.82) + 0.02 * np.sin(hours**2))).round(3)}
    )
    return frame if site is None else frame.assign(site=site)


def drop(project, name, rows, modified=None):
    """Files dropped later are newer, however coarse the file system's clock."""
    path = project.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(rows if isinstance(rows, str) else rows.to_csv(index=False))
    nanoseconds = utc(modified).value if modified else pd.Timestamp.now("UTC").value + next(_ticks)
    os.utime(path, ns=(nanoseconds, nanoseconds))
    return path


def build(project, *layers):
    models = [model for model in project_models(project) if model.path.parent.name in layers]
    return {model.name: build_model(project, model) for model in models}


def ingest(project, now):
    """Returns the load's report."""
    report = ingest_load(project, utc(now))
    publish_meters(project)
    ingest_inputs(project, utc(now))
    ingest_text(project, utc(now))
    if "clean_text" not in project.lake:
        build(project, "staging", "clean")
    return report


def ingest_and_clean(project, now):
    ingest(project, now)
    return refresh_clean_load(project)


def seen(history, as_of, frame="readings", value="reading"):
    """The newest version of each time that a forecast issued at `as_of` would use."""
    rows = getattr(history.seen_from(utc(as_of), utc(as_of)), frame)
    return rows.sort_values("available_at", kind="stable", na_position="first").groupby("time")[value].last()
