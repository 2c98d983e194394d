import numpy as np
import pandas as pd
import pytest

from forecasting import accuracy, backtest, forecast
from forecasting.errors import InputError
from forecasting.evaluation import replay
from forecasting.track import Track
from tests.simulated_site import QUANTILES, ZONE, history_of, local, readings


def run(frame, **options):
    return backtest(frame, **{"model": "linear", "timezone": ZONE, "load": "load", "known": "temperature"} | options)


@pytest.mark.parametrize(("issued", "steps"), [("2024-03-30", 92), ("2024-04-10", 96), ("2024-10-26", 100)])
def test_a_bid_covers_every_interval_of_the_next_local_day(issued, steps):
    frame = readings(45, "15min", start=str(pd.Timestamp(issued) - pd.Timedelta(days=40)))
    rows = run(frame, start=issued, days=1, horizon="next-day", issue_time="10:00", delay="2h")

    tomorrow = pd.Timestamp(issued) + pd.Timedelta(days=1)
    assert list(rows["time"]) == list(pd.date_range(local(tomorrow), periods=steps, freq="15min"))
    assert set(rows["origin"]) == {local(f"{issued} 10:00")}
    assert set(rows["status"]) == {"ok"}
    assert accuracy(rows)["wape"].item() < 3


def test_the_working_day_stays_on_the_local_clock_after_the_clocks_change():
    rows = run(readings(63, start="2024-02-05"), start="2024-03-31", days=3)

    assert rows.groupby("origin").size().tolist() == [24, 24, 24]
    assert (rows["q50"] - rows["actual"]).abs().max() < 15  # a shift by an hour would cost 40


@pytest.mark.parametrize(("step", "steps"), [("5min", 288), ("10min", 144), ("30min", 48), ("1h", 24)])
def test_lags_and_seasons_follow_the_step(step, steps):
    rows = run(readings(42, step), start="2024-02-15", days=3)

    assert len(rows) == 3 * steps
    assert accuracy(rows)["wape"].item() < 2


@pytest.mark.parametrize(("unit", "combine"), [("kW", "mean"), ("kWh", "sum")])
def test_a_coarser_step_averages_power_and_adds_energy_over_local_days(unit, combine):
    frame = readings(98)
    rows = run(frame, unit=unit, step="1d", horizon="3d", start="2024-03-30", days=1)

    daily = frame.set_index("time")["load"].tz_convert(ZONE).resample("1D").agg(combine)
    np.testing.assert_allclose(rows["actual"], daily["2024-03-30":"2024-04-01"])
    np.testing.assert_allclose(rows["q50"], rows["actual"], rtol=0.03)


def test_a_daily_step_is_calibrated_on_daily_errors():
    frame = readings(140, noise=10)
    hourly, daily = (accuracy(run(frame, step=step, days=28)).iloc[0] for step in ("1h", "1d"))

    assert daily["width80"] < 0.5 * hourly["width80"]  # independent noise averages out
    assert daily["cover80"] > 0.6


def test_months_continue_their_trend_and_season():
    months = pd.date_range("2005-01-01", periods=192, freq="MS")
    load = (
        500 + np.arange(192) + 60 * np.sin(2 * np.pi * months.month / 12) + np.random.default_rng(0).normal(0, 3, 192)
    )
    rows = forecast(pd.DataFrame({"time": months, "load": load})[:-6], "fast", timezone=ZONE, horizon="6mo")

    assert list(rows["time"]) == [local(month) for month in months[-6:]]
    np.testing.assert_allclose(rows["q50"], load[-6:], rtol=0.02)


def test_weeks_start_on_the_readings_own_weekday():
    weeks = pd.date_range("2020-01-03", periods=120, freq="W-FRI")
    frame = pd.DataFrame({"time": weeks, "load": 50 + np.random.default_rng(0).normal(0, 1, 120).cumsum()})
    rows = forecast(frame, "linear", timezone=ZONE, horizon="2w")

    assert list(rows["time"]) == [local(weeks[-1] + pd.Timedelta(weeks=ahead)) for ahead in (1, 2)]


@pytest.mark.parametrize(("week_start", "first_day"), [("thursday", "2024-10-03"), ("sunday", "2024-10-06")])
def test_days_add_up_to_weeks_from_the_given_week_start(week_start, first_day):
    track = Track(step="1w", horizon="1w", week_start=week_start)
    origins = track.origins(local("2024-10-01"), local("2024-10-08"), ZONE)
    rows = replay(None, history_of(daily(), track=track, unit="kWh"), track, origins)

    assert list(rows["time"]) == [local(first_day)]
    assert rows["actual"].item() == pytest.approx(daily().set_index("time")["load"][first_day:].head(7).sum())


def test_readings_stamped_on_the_half_hour_keep_their_intervals():
    rows = run(readings(35, zone="UTC"), timezone="Asia/Kolkata", days=1)

    assert set(rows["time"].dt.minute) == {0}
    assert rows["actual"].notna().all()


def test_a_forecast_starts_where_the_readings_end():
    frame = readings(30)[:-9]
    rows = forecast(frame[["time", "load"]], "linear", timezone=ZONE)

    assert rows["time"].iloc[0] == frame["time"].iloc[-1] + pd.Timedelta(hours=1)
    assert list(rows.columns) == ["site", "model", "origin", "time", *QUANTILES, "status", "reason"]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"horizon": "soon"}, "horizon"),
        ({"horizon": "6M"}, "6mo"),
        ({"horizon": "12m"}, "6mo"),
        ({"horizon": 24}, "24h"),
        ({"delay": "999999d"}, "at most"),
        ({"horizon": "0h"}, "empty"),
        ({"step": "7min"}, "divide a day"),
        ({"issue_time": "25:00"}, "issue time"),
        ({"step": "1mo", "horizon": "next-day"}, "a day or less"),
    ],
)
def test_a_wrong_track_is_named(settings, named):
    with pytest.raises(InputError, match=named):
        Track(**settings)


@pytest.mark.parametrize(("options", "named"), [({"step": "15min"}, "finer than"), ({"horizon": "2y"}, "5,000 steps")])
def test_a_track_that_the_readings_cannot_serve_is_refused(options, named):
    with pytest.raises(InputError, match=named):
        run(readings(20), **options)


def daily(start="2024-01-01", days=330):
    times = pd.date_range(start, periods=days, freq="D")
    return pd.DataFrame({"time": times, "load": 1000 + 200 * (times.day_of_week < 5) + np.arange(days) % 5})


@pytest.mark.parametrize("day", ["2024-03-31", "2024-10-27"])
def test_daily_energy_is_kept_as_read_when_the_clocks_change(day):
    rows = backtest(daily(), "naive", day, 1, timezone=ZONE, unit="kWh")
    assert rows["actual"].item() == pytest.approx(daily().set_index("time").loc[day, "load"])


def test_days_that_start_in_the_morning_are_not_blended():
    frame = daily("2024-05-01 06:00", 90)
    rows = backtest(frame, "linear", "2024-07-08", 7, timezone=ZONE)

    np.testing.assert_allclose(rows["actual"], frame["load"][68:75])
    assert set(rows["status"]) == {"ok"}


@pytest.mark.parametrize("track", [{"delay": "24h"}, {"issue_time": "03:00"}])
def test_complete_readings_are_not_late_when_the_clocks_go_forward(track):
    rows = run(readings(63, start="2024-02-05"), start="2024-03-30", days=4, **track)
    assert set(rows["status"]) == {"ok"}


def test_a_bid_ends_at_midnight_where_the_clocks_skip_midnight():
    zone = "America/Santiago"
    frame = readings(45, start="2024-08-01", zone=zone)
    assert len(run(frame, timezone=zone, start="2024-09-07", days=1, horizon="next-day", issue_time="10:00")) == 23
