"""A project whose readings end now, run by the clock."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import timedelta

import dagster as dg
import pandas as pd
import pytest

from assets.nightly.monitoring import retention
from assets.nightly.tables import FORECAST_ISSUES
from assets.resource import ProjectResource
from orchestration import services
from orchestration.catch_up import missed_days
from orchestration.cli import main
from orchestration.dagster_home import open_instance
from orchestration.definitions import build_definitions
from orchestration.failed_runs import close_killed_runs
from orchestration.runs import backfill, run_pipeline
from orchestration.schedules import build_schedules
from tests.operated_project import FIRST, THIRD, copy_of_park, create, create_live, free_port, webhook
from tests.simulated_site import local, readings


def test_after_downtime_a_run_forecasts_the_missed_days_and_the_project_is_healthy_again(tmp_path, capsys):
    with webhook() as server:
        project = create_live(tmp_path, operation={"heartbeat_url": f"{server.url}/alive"})
        zone = project.settings.timezone
        days = [pd.Timestamp.now(zone).date() - timedelta(days=back) for back in (3, 2, 1, 0)]
        assert backfill(tmp_path, days[0], days[0]).succeeded
        assert main(["status", "-p", str(tmp_path)]) == 1
        assert "1 overdue" in capsys.readouterr().out
        assert missed_days(project, pd.Timestamp.now("UTC")) == []
        project.lake.replace(FORECAST_ISSUES, project.lake.read(FORECAST_ISSUES).assign(by_clock=True))
        definitions = build_definitions(project, days[0])
        context = dg.build_sensor_context(dg.DagsterInstance.ephemeral(), definitions=definitions)
        requests = [definitions.resolve_sensor_def("catch_up")(context) for _ in days[1:]]
        assert [request.partition_key for request in requests] == [str(day) for day in days[1:]]

        assert run_pipeline(tmp_path).succeeded
    issues = project.lake.read(FORECAST_ISSUES)
    assert list(issues["origin"].dt.tz_convert(zone).dt.date) == days
    assert list(issues["issued_at"] == issues["origin"]) == [True, True, True, False]
    assert server.requests == [("/alive", None)]
    assert main(["status", "-p", str(tmp_path)]) == 0
    assert "linear v1" in capsys.readouterr().out


@pytest.mark.parametrize(("days", "expected"), [(0, []), (2, [10, 11]), (30, [7, 8, 9, 10, 11])])
def test_only_the_last_catch_up_days_are_made_up(tmp_path, days, expected):
    project = copy_of_park(tmp_path, operation={"catch_up_days": days})
    project.lake.replace(FORECAST_ISSUES, project.lake.read(FORECAST_ISSUES).assign(by_clock=True))
    assert [day.day for day in missed_days(project, local("2024-03-12 12:00"))] == expected


def test_schedules_follow_each_track_in_local_time_and_everything_starts_running(tmp_path):
    tracks = [{}, {"name": "bid", "horizon": "next-day", "issue_time": "22:30"}]
    project = create(tmp_path, readings(1), tracks=tracks, training={"weekday": "monday", "hour": 4})
    definitions = build_definitions(project, FIRST.date())
    dg.Definitions.validate_loadable(definitions)
    crons = sorted(schedule.cron_schedule for schedule in definitions.schedules)
    assert crons == ["0 0 * * *", "0 3 * * *", "0 4 * * 1", "30 1 * * *", "30 22 * * *"]
    assert {schedule.execution_timezone for schedule in definitions.schedules} == {"Europe/Berlin"}
    assert {one.default_status.value for one in (*definitions.schedules, *definitions.sensors)} == {"RUNNING"}
    for schedule in definitions.schedules:
        context = dg.build_schedule_context(repository_def=definitions.get_repository_def())
        [request] = schedule.evaluate_tick(context).run_requests
        dg.validate_run_config(definitions.resolve_job_def(schedule.job_name), request.run_config)


def test_a_tracks_own_deadline_moves_only_its_own_schedule(tmp_path):
    tracks, operation = [{}, {"name": "bid", "issue_time": "10:00"}], {"tracks": {"bid": {"deadline": "20min"}}}
    schedules = build_schedules(create(tmp_path, readings(1), tracks=tracks, operation=operation))
    assert [one.cron_schedule for one in schedules if "deadline" in one.name] == ["0 3 * * *", "20 10 * * *"]


def test_the_file_sensor_asks_for_a_run_only_when_a_file_is_new(tmp_path):
    project = copy_of_park(tmp_path)
    definitions = build_definitions(project, FIRST.date())
    sensor = definitions.resolve_sensor_def("new_files")
    context = dg.build_sensor_context(dg.DagsterInstance.ephemeral(), definitions=definitions)
    assert not sensor.evaluate_tick(context).run_requests
    readings(1, start="2024-03-18").assign(site="mill").to_csv(project.folder / "data" / "late.csv", index=False)
    [request] = sensor.evaluate_tick(context).run_requests
    assert request.run_config["ops"]["forecasts"]["config"]["wait_for_late_data"]


@pytest.mark.parametrize(
    ("operation", "stage_days", "run_days"), [({}, 7, 90), ({"keep_stages_days": 2, "keep_runs_days": 30}, 2, 30)]
)
def test_old_stages_and_runs_are_removed_and_recent_ones_and_models_stay(tmp_path, operation, stage_days, run_days):
    project = copy_of_park(tmp_path, operation=operation)
    old, *recent = sorted((project.folder / "stages").glob("*/*/*"))
    for stage, days in ((old, stage_days + 0.5), (recent[0], stage_days - 0.5)):
        os.utime(stage, (time.time() - days * 86_400,) * 2)
    with closing(sqlite3.connect(project.folder / "dagster/history/runs.db")) as database, database:
        ages = [(f"-{run_days + 0.5} days", 1), (f"-{run_days - 0.5} days", 2)]
        database.executemany("update runs set create_timestamp = datetime('now', ?) where id = ?", ages)
    with open_instance(project.folder) as instance:
        newer, older = instance.get_run_ids()
        resources = {"project": ProjectResource(folder=str(project.folder))}
        done = dg.materialize([retention], instance=instance, resources=resources)
        assert instance.get_run_ids() == [done.run_id, newer]
    assert list((project.folder / "dagster").rglob(f"{older}*")) == []
    assert sorted((project.folder / "stages").glob("*/*/*")) == recent
    assert len(list((project.folder / "models").glob("*/*/*"))) == 8


def test_on_a_shared_dagster_a_project_closes_only_its_own_runs(tmp_path):
    projects = [create(tmp_path / name, readings(1)) for name in ("a", "b")]
    with dg.DagsterInstance.ephemeral() as instance:
        jobs = [build_definitions(project, FIRST.date()).jobs for project in projects]
        runs = [instance.add_run(dg.DagsterRun(job.name, tags=job.tags)) for job, *_ in jobs]
        close_killed_runs(projects[0], instance)
        assert [instance.get_run_by_id(run.run_id).is_failure for run in runs] == [True, False]


def test_the_drift_sensor_asks_for_a_retraining_only_after_a_drift(tmp_path):
    project = copy_of_park(tmp_path)
    sensor = build_definitions(project, FIRST.date()).resolve_sensor_def("drift")
    assert isinstance(sensor(), dg.SkipReason)
    last = project.lake.read(FORECAST_ISSUES, "site = 'mill'")[-1:]
    project.lake.append(FORECAST_ISSUES, last.assign(origin=THIRD, issued_at=THIRD, drifted=True))
    assert (sensor.job_name, type(sensor())) == ("retrain", dg.RunRequest)


def test_up_refuses_a_port_that_is_in_use_and_names_its_setting(tmp_path, capsys):
    with webhook() as server:
        create(tmp_path, readings(1), operation={"dagster_port": server.server_port})
        assert main(["up", "-p", str(tmp_path)]) == 2
    assert "dagster_port" in capsys.readouterr().err


def test_up_creates_dagsters_databases_before_any_service_can_race_for_them(tmp_path, monkeypatch):
    def start(service, project, home):
        assert {file.name for file in home.rglob("*.db")} >= {"runs.db", "index.db", "schedules.db"}
        raise KeyboardInterrupt

    monkeypatch.setattr(services, "_start", start)
    monkeypatch.setattr(services.signal, "signal", lambda *_: None)
    create(
        tmp_path, readings(1), operation={"dagster_port": free_port(), "mlflow_uri": f"http://127.0.0.1:{free_port()}"}
    )
    assert main(["up", "-p", str(tmp_path)]) == 130


def test_status_loads_no_heavy_library(tmp_path):
    script = (
        "import sys; from orchestration.cli import main; main(['status', '-p', sys.argv[1]]);"
        "assert not {'pandas', 'dagster', 'mlflow'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, copy_of_park(tmp_path).folder], capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "4 overdue")
