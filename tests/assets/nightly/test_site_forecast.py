from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from assets.histories import load_history
from assets.nightly import site_forecast
from assets.nightly.checked import issue_checked
from assets.nightly.drift import measure_drift
from assets.nightly.issues import publish, recent_forecasts
from assets.nightly.site_forecast import Order, forecast_site
from assets.settings.training import DriftSettings
from assets.training.ledger import champions_at, read_versions
from forecasting.timeline import lay_out
from tests.operated_project import SECOND, THIRD, copy_of_park
from tests.simulated_site import QUANTILES

MILL = ("mill", "day-ahead")
HOUR = pd.Timedelta(hours=1)


def night_with_file_at(tmp_path, monkeypatch, hour, **settings):
    """Returns a function that runs the mill at some hour of the third night, whose file comes at `hour`."""
    project = copy_of_park(tmp_path, **settings)
    history = load_history(project, "mill")
    last_day = history.readings["time"].between(SECOND, THIRD, "left")
    history.readings.loc[last_day, "available_at"] = THIRD + hour * HOUR
    monkeypatch.setattr(site_forecast, "load_history", lambda *_: history)

    def run_at(now, wait=True, replay_day=None):
        recent = recent_forecasts(project.lake, ["mill"], THIRD, 10)
        champion = champions_at(project.lake)[MILL].model
        outcome = forecast_site(
            project, Order(*MILL, THIRD + now * HOUR, replay_day, wait, champion, None, SECOND, recent)
        )
        if not outcome.issued:
            return "waits" if outcome.waiting else None
        [issue] = publish(project.lake, [outcome.issued], False, "run").itertuples()
        return issue.revision, issue.status, (issue.issued_at - THIRD) / HOUR

    return run_at


@pytest.mark.parametrize(
    ("file_at", "expected"),
    [
        (2, {0: "waits", 2: (0, "ok", 2), 3: None}),
        (7, {0: "waits", 3: (0, "degraded", 3), 5: None, 7: (1, "ok", 7), 8: None}),
        (13, {0: "waits", 3: (0, "degraded", 3), 13: None}),
    ],
)
def test_a_late_file_is_waited_for_until_the_deadline_and_revises_until_the_cutoff(
    tmp_path, monkeypatch, file_at, expected
):
    run_at = night_with_file_at(tmp_path, monkeypatch, file_at)
    assert {hour: run_at(hour) for hour in expected} == expected


def test_a_tracks_own_deadline_and_cutoff_replace_the_projects(tmp_path, monkeypatch):
    operation = {"tracks": {"day-ahead": {"deadline": "1h", "cutoff": "4h"}}}
    run_at = night_with_file_at(tmp_path, monkeypatch, 7, operation=operation)
    assert [run_at(hour) for hour in (0, 1, 7)] == ["waits", (0, "degraded", 1), None]


def test_a_run_by_hand_never_waits(tmp_path, monkeypatch):
    assert night_with_file_at(tmp_path, monkeypatch, 2)(0, wait=False) == (0, "degraded", 0)


@pytest.mark.parametrize(("file_at", "expected"), [(2, (0, "ok", 2)), (13, (0, "degraded", 3))])
def test_a_replay_issues_when_a_live_run_would_have_and_only_once(tmp_path, monkeypatch, file_at, expected):
    run_at = night_with_file_at(tmp_path, monkeypatch, file_at)
    day = pd.Timestamp("2024-03-07").date()
    assert [run_at(500, replay_day=day), run_at(500, replay_day=day)] == [expected, None]


def test_a_champion_from_before_the_track_changed_gives_way_to_a_fallback_that_says_so(tmp_path):
    project = copy_of_park(tmp_path, tracks=[{"horizon": "48h"}])
    recent = recent_forecasts(project.lake, ["mill"], THIRD, 10)
    order = Order(*MILL, THIRD, None, False, champions_at(project.lake)[MILL].model, None, SECOND, recent)
    frame = forecast_site(project, order).issued.frame
    assert (len(frame), set(frame["status"])) == (48, {"fallback"})
    assert "track's settings changed" in frame["reason"][0]


def test_each_failed_check_moves_the_forecast_down_the_ladder(tmp_path, monkeypatch):
    project = copy_of_park(tmp_path)
    linear, naive = (read_versions(project.lake)[MILL][number].load(project.folder) for number in (1, 2))
    history = load_history(project, "mill")

    def check(model, hours_missing):
        absent = history.readings["time"].isin([THIRD - hours * HOUR for hours in hours_missing])
        timeline = lay_out(replace(history, readings=history.readings[~absent]), model.track, THIRD, THIRD)
        forecast, checks = issue_checked(model, timeline, ())
        return *set(forecast.frame["status"]), *(name for name, passed in vars(checks).items() if not passed)

    assert check(naive, []) == ("ok",)
    assert check(naive, [1, 2]) == ("degraded", "fresh")
    assert check(naive, range(5, 15)) == ("degraded", "complete")
    real = type(linear).predict
    monkeypatch.setattr(type(linear), "predict", lambda *a: replace(sane := real(*a), quantiles=1000 * sane.quantiles))
    assert check(linear, []) == ("fallback", "plausible")


@pytest.mark.parametrize(
    ("actual", "expected_loss", "status", "trained_days_ago", "drifted"),
    [
        (3, 1.0, "ok", 7, False),
        (3, 0.1, "ok", 7, True),
        (5, 10.0, "ok", 7, True),
        (50, 1.0, "degraded", 7, False),
        (50, 1.0, "ok", 2, False),
    ],
)
def test_drift_is_a_high_loss_or_low_coverage_on_sound_data_since_the_last_training(
    actual, expected_loss, status, trained_days_ago, drifted
):
    origins = pd.date_range(end=SECOND, periods=7)
    past = pd.DataFrame(
        {"origin": origins, "actual": actual, "status": status} | dict(zip(QUANTILES, np.arange(-4, 5.0), strict=True))
    )
    drift = measure_drift(past, expected_loss, THIRD - pd.Timedelta(days=trained_days_ago), DriftSettings(), False)
    assert drift.drifted == drifted


@pytest.mark.parametrize(
    ("odd_days", "new_level", "loss_ratio", "drifted"),
    [(1, False, 2, False), (1, True, 2, True), (2, False, 2, True), (2, False, 20, False)],
)
def test_one_odd_day_is_no_drift_unless_the_level_has_changed(odd_days, new_level, loss_ratio, drifted):
    past = pd.DataFrame({"origin": pd.date_range(end=SECOND, periods=7), "status": "ok"})
    past = past.assign(actual=100 * (past.index < odd_days), **dict(zip(QUANTILES, np.arange(-4, 5.0), strict=True)))
    drift = measure_drift(past, 1.0, THIRD - 7 * 24 * HOUR, DriftSettings(loss_ratio=loss_ratio), new_level)
    assert drift.drifted == drifted
