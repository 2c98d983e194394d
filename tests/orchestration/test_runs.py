import shutil
import signal

import dagster as dg
import duckdb
import numpy as np
import pandas as pd
import pytest

import forecasting
from assets.nightly import site_forecast
from assets.nightly.group_forecast import GroupOrder, forecast_group
from assets.nightly.tables import ALERTS, FORECASTS
from assets.training.ledger import champions_at
from orchestration.cli import main
from orchestration.runs import run_pipeline
from tests.operated_project import (
    FIRST,
    ODD,
    SECOND,
    THIRD,
    configure,
    copy_of_park,
    create_park,
    free_port,
    park_readings,
    tables,
    webhook,
)
from tests.simulated_site import QUANTILES, ZONE, readings


def issued(project, site, origin):
    return project.lake.read(FORECASTS, "site = ? and origin = ?", [site, origin])


def test_every_site_has_the_day_from_local_midnight_and_a_young_one_a_marked_fallback(tmp_path):
    project = copy_of_park(tmp_path)
    for site, status in {"mill": "ok", ODD: "ok", "park": "ok", "new": "fallback"}.items():
        rows = issued(project, site, FIRST)
        assert list(rows["time"]) == list(pd.date_range(FIRST, periods=24, freq="h"))
        assert set(rows["status"]) == {status}
        assert (np.diff(rows[QUANTILES]) >= 0).all()
    provenance = issued(project, "mill", FIRST).iloc[0]
    assert (provenance["model"], provenance["model_version"], provenance["data_through"]) == ("linear", 1, FIRST)
    assert len(provenance["mlflow_run_id"]) == 32


def test_a_groups_median_is_its_members_sum_and_its_interval_is_narrower_than_theirs_added_up(tmp_path):
    project = copy_of_park(tmp_path)
    total = issued(project, "park", SECOND)
    summed = issued(project, "mill", SECOND)[QUANTILES] + issued(project, ODD, SECOND)[QUANTILES]
    np.testing.assert_allclose(total["q50"], summed["q50"])
    assert (total["q90"] - total["q10"]).mean() < (summed["q90"] - summed["q10"]).mean()


def test_running_again_changes_no_table_even_while_an_analyst_holds_the_catalog_open(tmp_path, capsys):
    project = copy_of_park(tmp_path)
    assert main(["sql", "-p", str(project.folder), "select 1"]) == 0
    before = tables(project)
    with duckdb.connect(project.catalog, read_only=True) as analyst:
        assert main(["run", "-p", str(project.folder), "--as-of", "2024-03-06"]) == 0
        assert analyst.sql("select count(*) from forecasts").fetchall() == [(2 * 4 * 24,)]
    assert tables(project) == before
    with dg.DagsterInstance.from_config(str(project.folder / "dagster")) as instance:
        assert [(run.job_name, run.is_success) for run in instance.get_runs()] == [("nightly", True)] * 3


def test_the_backtest_gives_the_nightly_forecast_for_the_same_model_and_origin(tmp_path):
    project = copy_of_park(tmp_path)
    cutoff = champions_at(project.lake, FIRST)["mill", "day-ahead"].model.cutoff
    backtest = forecasting.backtest(
        readings(), "linear", start=cutoff, days=6, timezone=ZONE, load="load", known=("temperature",)
    )
    expected = backtest[(backtest["origin"] == FIRST) & (backtest["model"] == "linear")]
    np.testing.assert_allclose(issued(project, "mill", FIRST)[QUANTILES], expected[QUANTILES], rtol=1e-6)


def test_changing_everything_that_was_unavailable_changes_no_model_and_no_forecast(tmp_path):
    frame = park_readings()
    frame.loc[frame["time"] >= FIRST, "load"] *= 10
    # The temperature is known ahead, so that of the forecast day is available.
    frame.loc[frame["time"] >= SECOND + pd.Timedelta(hours=2), "temperature"] *= 3
    frame.loc[frame["time"].between(FIRST, FIRST + pd.Timedelta(hours=30)), "load"] = np.nan
    changed, original = create_park(tmp_path / "changed", frame), copy_of_park(tmp_path)
    assert run_pipeline(changed.folder, FIRST).succeeded
    for sql in (
        "select * exclude (mlflow_run_id) from forecasts where origin = ? order by all",
        "select * exclude (dagster_run_id) from trained_models where trained_at = ? order by all",
        "from champions where effective_at = ? order by all",
    ):
        found, expected = (project.lake.query(sql, [FIRST]) for project in (changed, original))
        assert len(found)
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_a_bug_at_one_site_fails_the_run_and_alerts_but_every_site_gets_its_forecast(tmp_path, monkeypatch):
    real = site_forecast.issue_checked

    def broken_for_the_mill(model, timeline, *rest):
        if model and timeline.site.name == "mill":
            raise ZeroDivisionError("planted")
        return real(model, timeline, *rest)

    monkeypatch.setattr(site_forecast, "issue_checked", broken_for_the_mill)
    with webhook() as server:
        addresses = {"webhook_url": f"{server.url}/alerts", "heartbeat_url": f"{server.url}/alive"}
        project = copy_of_park(tmp_path, operation=addresses | {"contracted_peaks": {ODD: 100, "park": 10_000}})
        configure(project.folder, weather=[{"files": "gone/*.csv"}])
        assert main(["run", "-p", str(project.folder), "--as-of", "2024-03-07"]) == 1
    statuses = {site: set(issued(project, site, THIRD)["status"]) for site in ("mill", ODD, "park")}
    assert statuses == {"mill": {"fallback"}, ODD: {"ok"}, "park": {"degraded"}}
    assert "planted" in issued(project, "mill", THIRD)["reason"][0]
    [(path, payload)] = server.requests
    assert path == "/alerts"
    expected = {("mill", "failure"), ("mill", "fallback"), ("new", "fallback"), (ODD, "peak"), ("", "source")}
    assert {(alert["site"], alert["kind"]) for alert in payload["alerts"]} == expected


def test_a_lost_model_is_replaced_the_same_night_while_a_remote_mlflow_is_down_and_no_secret_is_written(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("PASSWORD", "hunter2")
    dead = f"http://user:$PASSWORD@127.0.0.1:{free_port()}"
    project = copy_of_park(tmp_path, operation={"mlflow_uri": dead, "webhook_url": dead, "heartbeat_url": dead})
    shutil.rmtree(project.folder / champions_at(project.lake)["mill", "day-ahead"].model.path)
    assert main(["run", "-p", str(project.folder), "--as-of", "2024-03-07"]) == 0
    row = issued(project, "mill", THIRD).iloc[0]
    assert (row["status"], row["model_version"]) == ("ok", 5)
    assert pd.isna(row["mlflow_run_id"])
    printed = "".join(capsys.readouterr())
    assert "MLflow could not be updated" in printed
    assert "hunter2" not in printed + str(tables(project))
    assert not [file for file in project.folder.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]


def test_when_a_step_before_the_forecasts_crashes_they_are_issued_from_what_is_stored(tmp_path, monkeypatch):
    monkeypatch.setattr("assets.training.stage_assets.due_trainings", lambda *_: 1 / 0)
    project = copy_of_park(tmp_path)
    outcome = run_pipeline(project.folder, THIRD)
    assert "ZeroDivisionError" in outcome.crashes[0]
    with duckdb.connect(project.catalog, read_only=True) as catalog:
        assert catalog.sql("select count(distinct (site, origin)) from forecasts").fetchall() == [(3 * 4,)]
        assert "failed in features" in catalog.sql("select message from alerts where site = ''").fetchall()[0][0]


def test_ctrl_c_ends_a_run_without_an_alert_or_a_further_run(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("assets.raw.ingest_load", lambda *_: signal.raise_signal(signal.SIGINT))
    project = copy_of_park(tmp_path)
    assert main(["run", "-p", str(project.folder), "--as-of", "2024-03-07"]) == 130
    assert "Traceback" not in capsys.readouterr().err
    assert project.lake.row_count("forecast_issues") == 8
    assert project.lake.read(ALERTS, "kind = 'failure'").empty


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [([], "--as-of 2024-03-18"), (["--as-of", "2999-01-01"], "in the future"), (["--as-of", "soon"], "2024-03-01")],
)
def test_a_time_that_does_not_fit_the_data_is_refused_with_one_that_does(tmp_path, capsys, arguments, remedy):
    project = copy_of_park(tmp_path)
    assert main(["run", "-p", str(project.folder), *arguments]) == 2
    assert remedy in capsys.readouterr().err
    assert project.lake.row_count("forecast_issues") == 8


def test_a_group_has_a_total_on_the_first_night_of_a_new_member(tmp_path):
    project = copy_of_park(tmp_path, groups={"young": ["mill", "new"]})
    project.lake.delete(FORECASTS, "site = 'new' and origin < ?", [SECOND])
    total = forecast_group(project, GroupOrder("young", "day-ahead", SECOND, {"mill": None, "new": None})).frame
    np.testing.assert_allclose(total["q50"], sum(issued(project, site, SECOND)["q50"] for site in ("mill", "new")))
