import pandas as pd
import pytest

from assets.nightly.tables import FORECAST_ISSUES, PROBLEMS
from assets.training.companions import history_at
from assets.training.due import due_trainings
from tests.operated_project import SECOND, THIRD, copy_of_park


def mill_triggers(project, now, demand=None):
    return next((one.triggers for one in due_trainings(project, now, demand) if one.site == "mill"), {})


def test_a_site_is_due_a_week_after_its_training_or_on_demand_but_never_twice_for_one_time(tmp_path):
    project = copy_of_park(tmp_path)
    assert mill_triggers(project, SECOND + pd.Timedelta(days=6)) == {}
    assert mill_triggers(project, SECOND + pd.Timedelta(days=7)) == {"linear": "schedule", "naive": "schedule"}
    assert mill_triggers(project, THIRD, "request") == {"linear": "request", "naive": "request"}
    assert mill_triggers(project, SECOND, "request") == {}


def test_a_backfill_before_the_first_training_does_not_count_on_later_models(tmp_path):
    assert mill_triggers(copy_of_park(tmp_path), SECOND - pd.Timedelta(days=5)) == {"linear": "new", "naive": "new"}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"training": {"challengers": ["fast"]}}, {"fast": "new"}),
        ({"recipes": [{"name": "linear", "members": ["linear"], "seed": 1}]}, {"linear": "settings"}),
        ({"tracks": [{"horizon": "48h"}]}, {"linear": "settings", "naive": "settings"}),
    ],
)
def test_changed_settings_make_due_only_what_they_touch(tmp_path, settings, expected):
    assert mill_triggers(copy_of_park(tmp_path, **settings), THIRD) == expected


def test_a_champion_that_failed_is_trained_anew(tmp_path):
    project = copy_of_park(tmp_path)
    failure = ("mill", "day-ahead", THIRD, "forecasts", "KeyError", True)
    project.lake.append(PROBLEMS, pd.DataFrame([failure], columns=PROBLEMS.column_names))
    assert mill_triggers(project, THIRD) == {}
    assert mill_triggers(project, THIRD + pd.Timedelta(hours=1)) == {"linear": "damaged", "naive": "damaged"}


def test_a_training_late_in_the_day_sees_no_reading_from_that_days_origin_on(tmp_path):
    history = history_at(copy_of_park(tmp_path), "mill", "day-ahead", THIRD + pd.Timedelta(hours=11))
    assert history.readings["time"].max() == THIRD - pd.Timedelta(hours=1)


def test_drift_makes_a_site_due_after_the_forecast_that_showed_it(tmp_path):
    project = copy_of_park(tmp_path)
    last = project.lake.read(FORECAST_ISSUES, "site = 'mill' and origin = ?", [SECOND])
    project.lake.append(FORECAST_ISSUES, last.assign(origin=THIRD, issued_at=THIRD, drifted=True))
    assert mill_triggers(project, THIRD) == {}
    assert mill_triggers(project, THIRD + pd.Timedelta(minutes=5)) == {"linear": "drift", "naive": "drift"}
