"""The replay of benchmarks/replay.py, on simulated sites."""

import shutil

import holidays
import pandas as pd
import pytest

from assets.nightly.tables import ALERTS, BASELINE_FORECASTS, FORECAST_ISSUES, FORECASTS
from assets.project import Project
from assets.training.tables import CHAMPIONS, FEATURES, TRAINED_MODELS
from benchmarks import replay
from benchmarks.replay import CORRUPTED, DAY, SHIFTED, SITES, STUCK
from orchestration.runs import backfill
from tests.simulated_site import QUANTILES, readings

pytestmark = pytest.mark.drill
FIRST_NIGHT = pd.Timestamp("2024-03-18", tz="UTC")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    # One seed, so that all have the same weather.
    sites = {name: readings(131, zone="UTC", noise=2 + index).set_index("time") for index, name in enumerate(SITES)}
    load = pd.DataFrame({name: frame["load"] for name, frame in sites.items()})
    # The project has England's calendar, and a plant that worked through a holiday would look like drift.
    closed = pd.Index(load.index.date).isin(list(holidays.country_holidays("GB", subdiv="ENG", years=2024)))
    load[closed & (load.index.day_of_week < 5) & (load.index.hour >= 8) & (load.index.hour < 17)] -= 40
    return replay.replay(load, sites[STUCK][["temperature"]], FIRST_NIGHT, tmp_path_factory.mktemp("nights"), "linear")


def nights(project, table, column="origin"):
    return replay.by_night(project.lake.read(table), column, FIRST_NIGHT)


def test_every_site_has_a_whole_ordered_forecast_every_night(project):
    rows = nights(project, FORECASTS)
    assert rows.groupby(["site", "night"]).size().to_dict() == {(s, n): 24 for s in SITES for n in range(replay.NIGHTS)}
    assert (rows[QUANTILES].diff(axis=1).iloc[:, 1:] >= 0).all(axis=None)


def test_each_fault_degrades_the_sites_that_it_touches_says_why_and_passes(project):
    issues = nights(project, FORECAST_ISSUES).set_index(["site", "night"])
    expected = {(site, night): "temperature is missing" for site in SITES for night in replay.WEATHER_OUTAGE}
    expected |= {(STUCK, replay.STUCK_NIGHTS[-1]): "stuck", (CORRUPTED, replay.CORRUPT_NIGHT): "no good reading since"}
    assert [key for key, cause in expected.items() if cause not in issues.loc[key, "reason"]] == []
    assert set(issues.index[issues["status"] != "ok"]) <= {*expected, (STUCK, replay.STUCK_NIGHTS[0])}
    assert "fallback" not in set(issues["status"])
    [message] = project.lake.read(ALERTS, "kind = 'source'")["message"]
    assert f"{CORRUPTED}-{replay.CORRUPT_NIGHT}.csv" in message


def test_the_shift_raises_an_alert_and_a_retraining_and_accuracy_comes_back(project):
    trainings = nights(project, TRAINED_MODELS, "trained_at").query("trigger == 'drift' and site == @SHIFTED")
    assert replay.SHIFT_NIGHT < trainings["night"].min() <= replay.SHIFT_NIGHT + 5
    assert len(project.lake.read(ALERTS, "kind = 'drift' and site = ?", [SHIFTED]))
    scores = replay.shifted_sites_scores(project, FIRST_NIGHT)
    assert scores.loc["first week", "wape"] > 2 * scores.loc["before", "wape"]
    assert scores.loc["afterwards", "wape"] < 1.3 * scores.loc["before", "wape"]
    assert 0.7 < scores.loc["afterwards", "cover80"] < 0.92


def test_a_backfill_of_thirty_days_gives_each_as_it_was_issued_and_only_once(project, tmp_path):
    again = Project.open(shutil.copytree(project.folder, tmp_path / "again"))
    for table in (FORECASTS, BASELINE_FORECASTS, FORECAST_ISSUES, FEATURES, TRAINED_MODELS, CHAMPIONS):
        again.lake.delete(table, "true")
    (again.folder / "mlflow.db").unlink()
    first, last = FIRST_NIGHT.date(), (FIRST_NIGHT + 29 * DAY).date()
    assert backfill(again.folder, first, last).succeeded
    assert backfill(again.folder, last - DAY.to_pytimedelta(), last).issues.empty
    found, live = (nights(one, FORECASTS).query("night < 30").drop(columns="mlflow_run_id") for one in (again, project))
    pd.testing.assert_frame_equal(found, live.reset_index(drop=True), check_exact=True)
