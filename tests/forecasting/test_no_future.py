from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forecasting import backtest
from forecasting.issuing import issue_forecast
from forecasting.recipes import find_recipe
from forecasting.recipes.stages import build_features, train
from forecasting.timeline import lay_out
from forecasting.track import Track
from forecasting.windows import Windows
from tests.simulated_site import QUANTILES, ZONE, history_of, local, readings


@pytest.mark.parametrize(
    ("model", "track", "gap"),
    [
        ("auto", {}, False),
        ("fast", {"issue_time": "10:00", "delay": "3h", "horizon": "next-day"}, True),
        ("linear", {"step": "1d", "horizon": "6d", "issue_time": "06:00"}, False),
        ("naive", {"horizon": "9d"}, True),
    ],
)
def test_what_was_unavailable_at_an_origin_changes_no_forecast(model, track, gap):
    frame = readings(50).assign(current=lambda rows: rows["load"] / 3)
    origin = local(f"2024-02-16 {track.get('issue_time', '00:00')}")
    if gap:
        frame.loc[(frame["time"] - origin).abs() < pd.Timedelta(hours=5), "load"] = np.nan
    changed = frame.copy()
    changed.loc[frame["time"] >= origin - pd.Timedelta(track.get("delay", "0h")), ["load", "current"]] *= 10

    options = {"start": "2024-02-14", "days": 4, "timezone": ZONE, "load": "load", "known": "temperature"} | track
    honest, tempted = (backtest(data, model, **options) for data in (frame, changed))
    issued = honest["origin"] <= origin
    columns = [*QUANTILES, "status", "reason"]
    pd.testing.assert_frame_equal(honest.loc[issued, columns], tempted.loc[issued, columns], check_exact=True)
    assert not honest.loc[~issued, QUANTILES].equals(tempted.loc[~issued, QUANTILES])


def test_a_training_origin_has_the_features_that_it_would_have_had_live():
    track = Track(issue_time="10:00", delay="2h", horizon="3d")
    history = history_of(readings(60).assign(current=lambda rows: rows["load"] / 3), track=track)
    features = build_features(history, track, local("2024-03-05 10:00"))
    origin = features.windows.origins[-10]
    live = features.layout.table(Windows(lay_out(history, track, origin, origin), pd.DatetimeIndex([origin])))

    names = list(live.columns)
    assert "input:current/anomaly" in names
    np.testing.assert_allclose(features.table.matrix(names)[-10], live.matrix(names)[0], atol=1e-4)


def test_of_two_weather_runs_the_one_published_before_the_origin_is_used():
    history, origin = history_of(readings(20)), local("2024-01-20")
    early = history.inputs.assign(value=1.0, available_at=origin - pd.Timedelta(hours=6))
    late = history.inputs.assign(value=2.0, available_at=origin + pd.Timedelta(hours=1))
    timeline = lay_out(replace(history, inputs=pd.concat([late, early])), Track(), *[local("2024-01-22")] * 2)
    windows = Windows(timeline, pd.DatetimeIndex([origin, local("2024-01-21")]))

    np.testing.assert_allclose(windows.input("temperature")[:, windows.lookback], [1, 2])


def test_a_correction_counts_only_from_when_it_arrived():
    history, origin = history_of(readings(35)), local("2024-02-08")
    model = train(find_recipe("linear"), history, Track(), local("2024-02-05"))
    evening = history.readings[history.readings["time"].between(origin - pd.Timedelta(hours=6), origin)]
    correction = evening.assign(reading=evening["reading"] + 9, available_at=origin + pd.Timedelta(hours=2))
    corrected = replace(history, readings=pd.concat([history.readings, correction]))

    before = issue_forecast(model, history, Track(), origin).frame
    assert issue_forecast(model, corrected, Track(), origin).frame.equals(before)
    assert not issue_forecast(model, corrected, Track(), origin, origin + pd.Timedelta(hours=3)).frame.equals(before)


def test_a_model_refuses_an_origin_that_it_trained_past():
    history = history_of(readings(30))
    model = train(find_recipe("linear"), history, Track(), local("2024-02-05"))
    with pytest.raises(ValueError, match="seen the future"):
        issue_forecast(model, history, Track(), local("2024-02-01"))


@pytest.mark.parametrize(("plan_hour", "seen"), [(2, True), (3, False)])
def test_a_past_origin_sees_the_inputs_that_came_with_its_late_readings_and_no_later_ones(plan_hour, seen):
    history = history_of(readings(20))

    def midnight(rows):
        return rows["time"].dt.tz_convert(ZONE).dt.normalize().dt.tz_convert("UTC")

    history = replace(
        history,
        readings=history.readings.assign(available_at=lambda rows: midnight(rows) + pd.Timedelta(hours=26)),
        inputs=history.inputs.assign(available_at=lambda rows: midnight(rows) + pd.Timedelta(hours=plan_hour)),
    )
    timeline = lay_out(history, Track(), local("2024-01-25"), local("2024-01-25 04:00"))
    windows = Windows(timeline, pd.DatetimeIndex([local("2024-01-20")]))
    assert np.isfinite(windows.input("temperature")[0, windows.lookback + 12]) == seen
