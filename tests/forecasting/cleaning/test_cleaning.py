import numpy as np
import pandas as pd
import pytest

from forecasting.cleaning import MONTH, CleaningRules, clean, interval_ends, latest_scale_jump, native_step
from forecasting.cleaning.grid import reading_ends
from forecasting.errors import InputError

DAY = 96


def office(days=56, seed=0):
    times = pd.date_range("2024-01-01", periods=days * DAY, freq="15min", tz="UTC", unit="us")
    at_work = (times.day_of_week < 5) & (times.hour >= 8) & (times.hour < 17)
    noise = np.random.default_rng(seed).normal(0, 2, len(times))
    return pd.Series(100 + 30 * at_work + 15 * np.sin(np.arange(len(times)) * 2 * np.pi / DAY) + noise, times)


def readings(series, **columns):
    times = series.index
    return pd.DataFrame(
        {"time": times, "reading": series.to_numpy(), "flagged": False, "available_at": times} | columns
    )


def cleaned(series, zone="UTC", **rules):
    return clean(readings(series), zone, CleaningRules(**rules))


def faults(series, **rules):
    quality = cleaned(series, **rules)["quality"]
    return quality[quality != "ok"].to_dict()


def test_sound_readings_come_out_as_they_went_in():
    result = cleaned(series := office())
    assert (result["quality"] == "ok").all()
    assert result["load"].tolist() == result["reading"].tolist() == series.tolist()


def test_a_meter_stuck_for_30_hours_then_silent_for_3_is_flagged_and_not_bridged():
    series = office()
    series.iloc[1000:1120] = series.iloc[999]
    result = cleaned(series.drop(series.index[1120:1132]))
    assert result["quality"][999:1133].tolist() == ["ok"] + ["stuck"] * 120 + ["gap"] * 12 + ["ok"]
    assert result["load"][1000:1132].isna().all()
    assert (result["reading"][1000:1120] == series.iloc[999]).all()


def test_a_spike_keeps_its_reading_and_gets_the_mean_of_its_neighbours():
    series = office()
    series.iloc[500] = 9999
    row = cleaned(series).iloc[500]
    assert (row["quality"], row["reading"]) == ("spike", 9999)
    assert row["load"] == pytest.approx((series.iloc[499] + series.iloc[501]) / 2)


@pytest.mark.parametrize("position", [0, 56 * DAY - 1])
def test_an_absurd_first_or_last_reading_is_a_spike(position):
    series = office()
    series.iloc[position] = 9999
    assert faults(series) == {position: "spike"}


def test_brief_zeros_are_false_unless_the_rules_say_that_zeros_are_real():
    series = office()
    series.iloc[700:720] = 0
    assert faults(series) == dict.fromkeys(range(700, 720), "false_zero")
    assert faults(series, zeros="real") == {}


def test_the_rules_say_how_long_a_shutdown_is():
    series = office()
    series.iloc[700:720] = 0
    assert (len(faults(series, shutdown_hours=5.25)), len(faults(series, shutdown_hours=5))) == (20, 0)


def test_the_rules_say_how_long_a_fault_is_bridged():
    series = office(7)
    series = series.drop(series.index[100:112])
    assert [cleaned(series, fill_hours=hours)["load"].isna().sum() for hours in (2.75, 3)] == [12, 0]


def test_stuck_readings_and_spikes_stay_if_their_rules_are_off():
    series = office()
    series.iloc[500], series.iloc[900:950] = 9999, series.iloc[899]
    assert faults(series, stuck=False) == {500: "spike"}
    assert faults(series, outliers="none") == dict.fromkeys(range(900, 950), "stuck")


@pytest.mark.parametrize("standby", [0.0, 5.0, np.random.default_rng(1).normal(5, 0.1, 7 * DAY)])
def test_a_week_of_shutdown_is_load_and_no_jump_in_scale(standby):
    series = office()
    series.iloc[21 * DAY : 28 * DAY] = standby
    assert faults(series) == {}
    assert latest_scale_jump(cleaned(series)) is None


def test_a_source_that_writes_zero_for_missing_can_say_so():
    series = office()
    series.iloc[21 * DAY : 28 * DAY] = 0
    assert len(faults(series, zeros="missing")) == 7 * DAY


@pytest.mark.parametrize("level", [0.0, 12.0])
def test_flat_nights_and_weekends_are_the_sites_habit(level):
    series = office()
    series[(series.index.day_of_week > 4) | (series.index.hour < 6)] = level
    assert faults(series) == {}


@pytest.mark.parametrize("heats", [30, 300])
def test_a_furnaces_recurring_spikes_stay_and_a_glitch_among_them_goes(heats):
    series, random = office(), np.random.default_rng(2)
    series.iloc[random.choice(np.arange(10, len(series) - 10, 8), heats, replace=False)] += random.normal(
        400, 20, heats
    )
    series.iloc[2006] = 99999
    assert faults(series) == {2006: "spike"}


def test_negative_net_load_and_its_passages_through_zero_stay():
    series = (office() - 100).round()
    assert (series == 0).any() and (series < 0).any()
    assert faults(series, stuck=False) == {}


def test_a_heat_wave_survives_the_default_but_not_the_textbook_rules():
    series = office()
    series.iloc[3000:3048] += 150 * np.hanning(48)
    low, high = np.quantile(series, [0.25, 0.75])
    assert faults(series) == {}
    assert set(faults(series, outliers="iqr")) == set(np.flatnonzero(series > high + 1.5 * (high - low)))
    assert set(faults(series, outliers="three-sigma")) == set(np.flatnonzero(series > series.mean() + 3 * series.std()))


@pytest.mark.parametrize("factor", [1e-3, 1e6])
def test_the_unit_does_not_matter(factor):
    series = office()
    series.iloc[500], series.iloc[700:720], series.iloc[900:950] = 900, 0, series.iloc[899]
    assert faults(series * factor) == faults(series) != {}


def test_the_newest_version_counts_in_whatever_order_the_rows_come():
    series = office(7)
    later = series.index[10] + pd.Timedelta(days=2)
    correction = readings(series.iloc[[10]] + 1, available_at=later, flagged=True)
    result = clean(pd.concat([correction, readings(series)]).sample(frac=1, random_state=0), "UTC", CleaningRules())
    assert (len(result), result["reading"][10], result["quality"][10]) == (len(series), series.iloc[10] + 1, "flagged")


def test_stamps_a_few_seconds_off_land_on_their_own_interval():
    series = office(7)
    jitter = pd.to_timedelta(np.random.default_rng(0).integers(-5, 6, len(series)), "s")
    result = cleaned(series.set_axis(series.index + jitter))
    assert result["time"].tolist() == series.index.tolist()
    assert result["reading"].tolist() == series.tolist()


def test_an_extra_reading_off_the_grid_is_averaged_into_its_interval():
    series = office(2)
    extra = pd.Series([90.0], [series.index[4] + pd.Timedelta(minutes=7)])
    assert cleaned(pd.concat([series, extra]))["reading"][4] == pytest.approx((series.iloc[4] + 90) / 2)


@pytest.mark.parametrize(
    ("zone", "frequency", "step"),
    [
        ("Asia/Kolkata", "1h", "1h"),
        ("Europe/Berlin", "D", "1D"),
        ("America/Chicago", "W-MON", "7D"),
        ("Asia/Seoul", "MS", MONTH),
    ],
)
def test_the_grid_follows_the_local_calendar(zone, frequency, step):
    times = pd.date_range("2024-01-01", periods=120, freq=frequency, tz=zone).tz_convert("UTC")
    series = pd.Series(np.linspace(50, 60, 120), times).drop(times[100])
    result = cleaned(series, zone)
    assert native_step(series.index) == pd.Timedelta(step)
    assert result["time"].tolist() == times.tolist()
    assert result["quality"].tolist() == ["ok"] * 100 + ["gap"] + ["ok"] * 19
    assert interval_ends(times[:-1], pd.Timedelta(step), zone).tolist() == times[1:].tolist()


@pytest.mark.parametrize("values", [[], [5.0], [5.0] * 200, [0.0] * 200, [np.nan] * 5])
def test_degenerate_series_are_left_as_they_are(values):
    series = pd.Series(values, office().index[: len(values)], dtype=float)
    result = cleaned(series)
    assert result["load"].tolist() == series.dropna().tolist()
    assert latest_scale_jump(result) is None


def test_a_mistyped_year_is_refused_before_it_fills_the_memory():
    times = pd.date_range("2024-01-01", periods=100, freq="1s", tz="UTC", unit="us")
    with pytest.raises(InputError, match="mistyped date"):
        cleaned(pd.Series(1.0, times.append(pd.DatetimeIndex(["2204-01-01"], tz="UTC"))))


@pytest.mark.parametrize(("factor", "position"), [(0.001, 3000), (1000, 3000), (10, 3000), (0.001, 55 * DAY)])
def test_a_change_of_scale_is_found_to_the_interval(factor, position):
    series = office()
    series.iloc[position:] *= factor
    jump = latest_scale_jump(cleaned(series))
    assert jump.time == series.index[position]
    assert jump.ratio == pytest.approx(factor, rel=0.15)


def test_quarterly_readings_are_refused_by_their_step():
    times = pd.date_range("2020-01-01", periods=12, freq="QS", tz="UTC")
    readings = pd.DataFrame({"time": times, "reading": 1.0, "flagged": False, "available_at": times})
    with pytest.raises(InputError, match=r"every 9\d days, and the longest step is a month"):
        clean(readings, "UTC", CleaningRules())


@pytest.mark.parametrize(("step", "stop", "level"), [("h", slice(700, 724), 0), ("D", slice(700, 702), 10)])
def test_a_stop_of_a_day_or_two_is_load(step, stop, level):
    times = pd.date_range("2020-01-01", periods=1000, freq=step, tz="UTC")
    values = np.random.default_rng(0).normal(100, 2, 1000)
    values[stop] = level
    readings = pd.DataFrame({"time": times, "reading": values, "flagged": False, "available_at": times})
    assert set(clean(readings, "UTC", CleaningRules())["quality"]) == {"ok"}


@pytest.mark.parametrize("is_energy", [False, True])
def test_a_meter_set_from_quarter_hours_to_hours_still_fills_every_interval(is_energy):
    series = office()
    hourly = series[50 * DAY :].resample("h").mean()
    hourly.iloc[30], hourly.iloc[50:62] = 9000, hourly.iloc[49]
    sent = pd.concat([series[: 50 * DAY], hourly.drop(hourly.index[100]) * (4 if is_energy else 1)])
    result = clean(readings(sent), "UTC", CleaningRules(), is_energy)
    assert result["time"].tolist() == series.index.tolist()
    quality = pd.Series("ok", hourly.index)
    quality.iloc[30], quality.iloc[50:62], quality.iloc[100] = "spike", "stuck", "gap"
    assert result["quality"].tolist() == ["ok"] * 50 * DAY + quality.repeat(4).tolist()
    assert result["load"][-DAY:].tolist() == hourly[-24:].repeat(4).tolist()
    ends = reading_ends(sent.index, pd.Timedelta("15min"), "UTC")
    assert (ends - sent.index)[[0, -1]].tolist() == [pd.Timedelta("15min"), pd.Timedelta("1h")]
