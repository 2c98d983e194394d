import json

import numpy as np
import pandas as pd
import pytest

from forecasting import accuracy, backtest
from forecasting.errors import TooLittleHistoryError
from forecasting.evaluation import replay
from forecasting.issuing import issue_forecast
from forecasting.recipes import Recipe, find_recipe
from forecasting.recipes.stages import train
from forecasting.track import Track
from tests.simulated_site import QUANTILES, ZONE, history_of, local, readings

TRACK, ORIGIN = Track(horizon="48h"), local("2024-03-12")
FRAME = readings(100)


@pytest.fixture(scope="module")
def model():
    return train(find_recipe("fast"), history_of(FRAME), TRACK, local("2024-03-05"))


def issue(model, frame):
    return issue_forecast(model, history_of(frame), TRACK, ORIGIN)


def hours_from_origin(first, end):
    return FRAME["time"].between(ORIGIN + pd.Timedelta(hours=first), ORIGIN + pd.Timedelta(hours=end), inclusive="left")


def width(rows):
    return (rows["q90"] - rows["q10"]).to_numpy()


def is_sound(rows):
    return np.isfinite(rows[QUANTILES].to_numpy()).all() and (np.diff(rows[QUANTILES]) >= 0).all()


def test_a_healthy_forecast_is_ok_and_explains_itself(model):
    forecast = issue(model, FRAME)

    assert set(forecast.frame["status"]) == {"ok"}
    assert forecast.data_through == ORIGIN
    explanation = json.loads(json.dumps(forecast.explanation))
    assert explanation["inputs"] == ["temperature"]
    assert sum(member["weight"] for member in explanation["members"].values()) == pytest.approx(1)
    assert explanation["calibration"]["adapted_on_origins"] == 7


def test_weather_that_ends_at_hour_30_degrades_the_last_18_hours(model):
    rows = issue(model, FRAME.assign(temperature=FRAME["temperature"].mask(hours_from_origin(30, 9999)))).frame

    assert rows["status"].tolist() == ["ok"] * 30 + ["degraded"] * 18
    assert rows["reason"].iloc[-1] == "temperature is missing"
    assert width(rows)[30:].mean() > 2 * width(issue(model, FRAME).frame)[30:].mean()


def test_intervals_still_hold_without_the_weather(model):
    covered = []
    for origin in pd.date_range(local("2024-03-06"), periods=24):
        frame = FRAME.assign(temperature=FRAME["temperature"].mask(FRAME["time"] >= origin))
        rows = replay(model, history_of(frame), TRACK, [origin])
        covered.append(rows["actual"].between(rows["q10"], rows["q90"]).mean())
    assert 0.65 < np.mean(covered) < 0.95


def test_a_stuck_then_silent_meter_is_named_and_not_believed(model):
    load = FRAME["load"].mask(hours_from_origin(-33, -3), 171.5).mask(hours_from_origin(-3, 0))
    rows = issue(model, FRAME.assign(load=load)).frame

    assert set(rows["status"]) == {"degraded"}
    assert "stuck" in rows["reason"].iloc[0]
    assert np.abs(rows["q50"] - FRAME["load"][hours_from_origin(0, 48)].to_numpy()).mean() < 4


@pytest.mark.parametrize("silent_days", [6, 50])
def test_a_long_silence_falls_back_to_the_weekly_profile(model, silent_days):
    rows = issue(model, FRAME.assign(load=FRAME["load"].mask(hours_from_origin(-24 * silent_days, 0)))).frame

    assert set(zip(rows["model"], rows["status"], strict=True)) == {("seasonal-profile", "fallback")}
    assert rows["reason"].iloc[0].startswith("no good reading since")
    assert is_sound(rows)
    assert rows["q50"].iloc[12] - rows["q50"].iloc[0] > 25  # a Tuesday's working hours


def test_a_month_without_most_night_hours_still_gives_a_sane_forecast(model):
    nights = hours_from_origin(-720, 0) & ~FRAME["time"].dt.hour.between(5, 20)
    rows = issue(model, FRAME.assign(load=FRAME["load"].mask(nights))).frame

    assert is_sound(rows)
    assert np.abs(rows["q50"] - FRAME["load"][hours_from_origin(0, 48)].to_numpy()).mean() < 10


def test_a_new_feeder_gets_a_marked_fallback_and_leaves_the_others_alone():
    old = FRAME[["time", "load"]][: 24 * 40].assign(site="old")
    options = {"timezone": ZONE, "site": "site", "days": 1}
    rows = backtest(pd.concat([old, old[-24 * 6 :].assign(site="new")]), "linear", **options)

    young = rows[rows["site"] == "new"]
    assert set(young["status"]) == {"fallback"}
    assert is_sound(young)
    pd.testing.assert_frame_equal(
        rows[rows["site"] == "old"].reset_index(drop=True), backtest(old, "linear", **options)
    )


def test_too_little_history_everywhere_says_how_much_is_needed():
    with pytest.raises(TooLittleHistoryError, match="about 17 days"):
        backtest(FRAME[: 24 * 12], "linear", timezone=ZONE, load="load", days=1)


def test_load_that_is_never_negative_gets_no_negative_quantile_and_net_load_keeps_them():
    idle = FRAME.assign(load=(FRAME["load"] - 135).clip(lower=0))
    solar = FRAME.assign(load=FRAME["load"] - 135)
    idle, solar = (backtest(frame[["time", "load"]], "linear", timezone=ZONE, days=7) for frame in (idle, solar))

    assert idle["q10"].min() == 0
    assert solar["q50"].min() < -10
    assert np.isfinite(accuracy(idle)[["mape", "wape", "pinball"]].to_numpy()).all()


@pytest.mark.parametrize("level", [0.0, 42.0])
def test_a_site_that_never_moves_is_forecast_at_its_level(level):
    rows = backtest(FRAME[["time"]][: 24 * 30].assign(load=level), "fast", timezone=ZONE, days=1)
    np.testing.assert_allclose(rows[QUANTILES], level, atol=0.01)


def test_further_levels_come_as_further_columns():
    recipe = Recipe("wide", ("linear",), levels=(0.05, 0.95))
    rows = backtest(FRAME, recipe, timezone=ZONE, load="load", known="temperature", days=21)

    assert (rows["q05"] < rows["q10"]).all()
    assert 0.84 < rows["actual"].between(rows["q05"], rows["q95"]).mean() < 0.96
