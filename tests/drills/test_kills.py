"""Runs that are killed, or that meet another run."""

import shutil
import sqlite3
import time
from contextlib import closing, suppress

import dagster as dg
import numpy as np
import psutil
import pytest

from assets.project import Project
from tests.drills.processes import finish, start
from tests.operated_project import create_park, park_before_its_third_file, park_readings, tables, tables_without_ids

pytestmark = pytest.mark.drill


def cpu_seconds(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def run_until(process, seconds):
    """CPU time measures progress even on a busy machine. Returns how much was used."""
    used = 0
    while process.is_alive() and used < seconds:
        with suppress(psutil.NoSuchProcess):
            used = cpu_seconds(process)
        time.sleep(0.005)
    return used


def in_mlflow(project):
    with closing(sqlite3.connect(project.folder / "mlflow.db")) as database:
        queries = (
            "select name, status from runs where lifecycle_stage = 'active'",
            "select name, version from model_versions",
            "select name, alias, version from registered_model_aliases",
        )
        return [sorted(database.execute(query)) for query in queries]


@pytest.mark.parametrize(("night", "kills"), [("first", 6), ("third", 14)])
def test_a_killed_run_leaves_a_readable_catalog_and_the_next_gives_the_tables_of_an_unbroken_one(
    tmp_path, night, kills
):
    if night == "first":
        before, arguments = create_park(tmp_path / "before", park_readings()), ["--as-of", "2024-03-05"]
    else:
        before, arguments = park_before_its_third_file(tmp_path / "before"), ["--as-of", "2024-03-07", "--retrain"]
    log, folder = tmp_path / "log", tmp_path / "project"

    def begin():
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(before.folder, folder)
        return Project.open(folder), start(log, "run", "-p", folder, *arguments)

    project, process = begin()
    duration = run_until(process, np.inf)
    assert process.exitcode == 0, log.read_text()
    unbroken, mirrored = tables_without_ids(project), in_mlflow(project)
    published = [unbroken["forecasts"], *([tables_without_ids(before)["forecasts"]] if night == "third" else [])]

    # One random moment in each stretch of the run, so that no stage is missed.
    for moment in duration * (np.arange(kills) + np.random.default_rng(0).random(kills)) / kills:
        while process.exitcode == 0:
            project, process = begin()
            run_until(process, moment)
            process.kill()
            process.join()
            moment *= 0.95  # for another try, if the run was quicker this time and had ended
        if night == "third" or project.catalog.exists():
            assert tables_without_ids(project)["forecasts"] in published
        process = start(log, "run", "-p", folder, *arguments)
        process.join()
        assert process.exitcode == 0, log.read_text()
        assert tables_without_ids(project) == unbroken
        assert in_mlflow(project) == mirrored
        with dg.DagsterInstance.from_config(str(folder / "dagster")) as instance:
            assert all(run.is_finished for run in instance.get_runs())


def test_of_two_runs_at_once_the_second_says_that_it_waits_and_then_has_nothing_to_do(tmp_path):
    project = park_before_its_third_file(tmp_path / "park")
    logs, arguments = [tmp_path / "one", tmp_path / "other"], ["run", "-p", project.folder, "--as-of", "2024-03-07"]
    first = start(logs[0], *arguments)
    assert finish(logs[1], *arguments)[0] == 0
    first.join()
    assert first.exitcode == 0
    printed = [log.read_text() for log in logs]
    assert sorted(("Waiting for it" in text, "No new forecast" in text) for text in printed) == [(0, 0), (1, 1)]
    assert len(tables(project)["forecasts"]) == 1 + 3 * 4 * 24
