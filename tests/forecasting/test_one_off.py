from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forecasting import accuracy, backtest, compare_models, forecast
from forecasting.errors import InputError
from forecasting.one_off import Study
from forecasting.sources import Reading, load_from_frame
from forecasting.track import Track
from tests.forecasting.recipes.small_recipes import small
from tests.simulated_site import ZONE, local, readings

FRAME = readings(50)
PAST, TOMORROW = FRAME[:-24], FRAME[-24:]
OPTIONS = {"model": "linear", "timezone": ZONE, "load": "load"}


def error(rows):
    return np.abs(rows["q50"] - TOMORROW["load"].to_numpy()).mean()


def test_a_weather_forecast_continues_the_history_in_the_load_file():
    whole = forecast(PAST[["time", "load"]], weather=FRAME[["time", "temperature"]], **OPTIONS)
    joined = forecast(PAST, weather=TOMORROW[["time", "temperature"]], **OPTIONS)
    pd.testing.assert_frame_equal(whole, joined)


def test_three_hourly_weather_after_hourly_history_is_interpolated():
    weather = pd.concat([PAST, TOMORROW[::3], TOMORROW[-1:]])[["time", "temperature"]]
    rows = forecast(PAST[["time", "load"]], weather=weather, **OPTIONS)

    assert set(rows["status"]) == {"ok"}
    assert error(rows) < 2


def test_weather_for_other_sites_only_is_refused():
    with pytest.raises(InputError, match="'Berlin'"):
        forecast(PAST[["time", "load"]], weather=FRAME[["time", "temperature"]].assign(site="Berlin"), **OPTIONS)


def test_a_models_fallbacks_count_in_its_score():
    silent = FRAME["time"].between(local("2024-02-14"), local("2024-02-20"), inclusive="left")
    frame = FRAME.assign(load=FRAME["load"].mask(silent))
    rows = backtest(frame, start="2024-02-12", days=12, **OPTIONS | {"model": ["linear", "naive"]})

    assert "fallback" in set(rows["status"])
    assert rows["model"].value_counts().to_dict() == {"linear": 288, "naive": 288}
    linear, naive = accuracy(rows)["pinball"]
    assert compare_models(rows)["loss_ratio"].item() == pytest.approx(linear / naive)


def test_a_coarser_site_and_one_with_a_single_reading_stop_no_other(caplog):
    sites = {"fine": readings(25, "15min"), "coarse": readings(25), "new": readings(25)[-1:]}
    frame = pd.concat(rows[["time", "load"]].assign(site=name) for name, rows in sites.items())
    rows = forecast(frame, site="site", **OPTIONS)

    assert rows["site"].value_counts().to_dict() == {"fine": 96, "coarse": 24}
    assert "new is left out" in caplog.text


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: forecast(PAST, horizont="6d"), "Choose from: horizon"),
        (lambda: forecast("load.csv"), "data frames"),
        (lambda: backtest(PAST, [], load="load"), "at least one"),
        (lambda: accuracy(PAST, by="lead"), "'actual'"),
    ],
)
def test_a_wrong_argument_is_named(call, named):
    with pytest.raises(InputError, match=named):
        call()


def test_only_a_joint_recipe_sees_the_other_sites_and_a_new_one_stops_nobody():
    frame = pd.concat([FRAME.assign(site="old"), FRAME[-48:].assign(site="new")])
    alone, joint = small("gru"), replace(small("gru", joint=("old", "new")), name="joint")
    study = Study.of(load_from_frame(frame, Reading(timezone=ZONE, load="load", site="site")), Track())
    origins = study.backtest_origins("2024-02-22", 1)
    runs = study.site_runs([alone, joint], origins)
    assert [(run.recipes, len(run.history.companions)) for run in runs[:2]] == [((alone,), 0), ((joint,), 1)]
    assert set(study.run([joint], origins).query("site == 'old'")["reason"]) == {"no recent readings of new"}
