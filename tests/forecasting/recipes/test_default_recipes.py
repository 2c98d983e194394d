import subprocess
import sys
import zipfile
import zlib

import holidays
import numpy as np
import pandas as pd
import pytest

from forecasting import accuracy, backtest, storage
from forecasting.errors import InputError
from forecasting.issuing import issue_forecast
from forecasting.recipes import Recipe, find_recipe
from forecasting.recipes.stages import build_features, decompose, fit, select, train
from forecasting.track import Track
from tests.simulated_site import QUANTILES, ZONE, history_of, local, readings

FRAME, CUTOFF = readings(112), local("2024-04-01")
OPTIONS = {"timezone": ZONE, "load": "load", "known": "temperature"}


def test_auto_comes_close_to_the_noise_and_its_intervals_hold():
    scores = accuracy(backtest(FRAME, ["auto", "naive"], days=28, **OPTIONS)).set_index("model")

    unavoidable = 1.5 * np.sqrt(2 / np.pi)
    assert unavoidable * 0.9 < scores.loc["auto", "mae"] < unavoidable * 1.35
    assert scores.loc["auto", "pinball"] < 0.3 * scores.loc["naive", "pinball"]
    assert 0.73 < scores.loc["auto", "cover80"] < 0.87


def test_naive_is_the_same_time_last_week():
    rows = backtest(FRAME, "naive", start="2024-02-05", days=1, **OPTIONS)
    np.testing.assert_allclose(rows["q50"], FRAME["load"][21 * 24 : 22 * 24], rtol=1e-6)


def test_stages_read_back_from_files_give_the_same_forecast(tmp_path):
    def stored(result):
        storage.save(result, tmp_path / "result")
        return storage.load(tmp_path / "result")

    history, recipe, cutoff = history_of(FRAME), find_recipe("auto"), local("2024-02-05")
    features = stored(build_features(history, Track(), cutoff))
    selection = stored(select(recipe, features))
    model = stored(fit(recipe, features, selection, stored(decompose(recipe, features, selection))))

    direct = train(recipe, history, Track(), cutoff)
    forecasts = [issue_forecast(one, history, Track(), local("2024-02-08")).frame for one in (model, direct)]
    pd.testing.assert_frame_equal(*forecasts, check_exact=True)
    assert all(name.endswith(".npy") for name in zipfile.ZipFile(tmp_path / "result").namelist())


def test_a_file_of_a_newer_format_is_refused(tmp_path):
    np.savez(tmp_path / "model.npz", tree=np.frombuffer(zlib.compress(b'{"format": 99}'), np.uint8))
    with pytest.raises(InputError, match="newer"):
        storage.load(tmp_path / "model.npz")


def test_kilowatts_and_megawatts_give_the_same_forecast():
    kilo, mega = (backtest(FRAME.assign(load=FRAME["load"] * by), "fast", days=2, **OPTIONS) for by in (1, 1e-3))
    np.testing.assert_allclose(kilo[QUANTILES], 1e3 * mega[QUANTILES], rtol=2e-3)


def test_selection_keeps_the_weather_and_drops_noise_and_copies():
    frame = readings(490, start="2022-12-01")
    frame = frame.assign(
        noise=np.random.default_rng(1).normal(size=len(frame)), fahrenheit=32 + 1.8 * frame["temperature"]
    )
    features = build_features(history_of(frame, known=("temperature", "noise", "fahrenheit")), Track(), CUTOFF)

    reasons = select(find_recipe("fast"), features).to_frame().set_index("input")["reason"]
    assert reasons["noise"] == "below the threshold"
    assert sorted(reasons[["temperature", "fahrenheit"]]) == ["informative", "repeats a better input"]
    assert select(Recipe("strict", ("linear",), threshold=0.99), features).kept == ()


def test_importances_name_the_input_that_drives_the_load():
    importances = train(find_recipe("fast"), history_of(FRAME), Track(), CUTOFF).importances
    assert next(iter(importances)) == "input:temperature"
    assert sum(importances.values()) == pytest.approx(1)


def test_a_holiday_is_forecast_as_a_free_day():
    frame = FRAME.assign(
        load=FRAME["load"] - 40 * FRAME["time"].between(local("2024-03-29 08:00"), local("2024-03-29 16:00"))
    )
    aware, unaware = (backtest(frame, "fast", "2024-03-29", 1, country=code, **OPTIONS) for code in ("DE", None))
    assert accuracy(aware)["mae"].item() < 0.3 * accuracy(unaware)["mae"].item()


def test_a_level_shift_after_training_is_followed_within_days():
    frame = FRAME.assign(load=FRAME["load"] + 60 * (FRAME["time"] >= local("2024-04-03 12:00")))
    rows = backtest(frame, "fast", "2024-04-01", 14, **OPTIONS)
    later = rows[rows["origin"] >= local("2024-04-06")]
    assert (later["q50"] - later["actual"]).abs().mean() < 12


@pytest.mark.parametrize("day", ["2024-04-08", "2024-04-10"])
def test_a_level_shift_just_before_training_is_followed_too(day):
    frame = FRAME.assign(load=FRAME["load"] + 60 * (FRAME["time"] >= local("2024-04-03 12:00")))
    rows = backtest(frame, "fast", day, 1, **OPTIONS)
    assert accuracy(rows)["mae"].item() < 8


def test_a_make_up_sunday_is_forecast_as_a_working_day():
    clock, calendar = FRAME["time"].dt.tz_convert(ZONE).dt, holidays.country_holidays("CN", years=2024)
    extra_work = clock.date.map(calendar.is_working_day).astype(int) - (clock.day_of_week < 5)
    frame = FRAME.assign(load=FRAME["load"] + 40 * extra_work * clock.hour.between(8, 16))
    aware, unaware = (backtest(frame, "linear", "2024-04-28", 1, country=code, **OPTIONS) for code in ("CN", None))
    assert accuracy(aware)["mae"].item() < 0.5 * accuracy(unaware)["mae"].item()


def test_intervals_are_wide_when_the_load_is_noisy_and_narrow_when_it_is_calm():
    daytime = FRAME["time"].dt.tz_convert(ZONE).dt.hour.between(8, 15)
    frame = FRAME.assign(load=FRAME["load"] + daytime * np.random.default_rng(2).normal(0, 10, len(FRAME)))
    rows = backtest(frame, "fast", days=28, **OPTIONS)
    scores = accuracy(rows.assign(daytime=rows["lead"].between(9, 16)), by=["daytime"]).set_index("daytime")

    assert scores.loc[True, "width80"] > 3 * scores.loc[False, "width80"]
    assert scores["cover80"].between(0.7, 0.9).all()


def test_intervals_widen_between_retrainings_when_errors_grow():
    noise = np.random.default_rng(3).normal(0, 6, len(FRAME)) * (FRAME["time"] >= CUTOFF)
    rows = backtest(FRAME.assign(load=FRAME["load"] + noise), "linear", "2024-04-01", 28, **OPTIONS)
    assert accuracy(rows[rows["origin"] >= local("2024-04-15")])["cover80"].item() > 0.68


def test_fast_never_loads_torch():
    program = (
        "import sys; from forecasting import forecast; from tests.simulated_site import readings;"
        "forecast(readings(21)[['time', 'load']], 'fast'); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_an_input_that_acts_hours_later_is_read_at_its_delay():
    plan = np.random.default_rng(4).normal(size=len(FRAME))
    frame = FRAME.assign(plan=plan, load=FRAME["load"] + 10 * np.roll(plan, 7))
    rows = backtest(frame, "linear", **OPTIONS | {"known": "temperature,plan"})
    assert accuracy(rows)["mae"].item() < 3  # 8 without the plan


def test_from_the_third_day_of_a_level_shift_every_day_is_at_the_new_level_and_the_first_weekend_too():
    frame = FRAME.assign(load=FRAME["load"] * np.where(FRAME["time"] >= local("2024-03-26"), 1.5, 1))
    rows = backtest(frame, "linear", "2024-03-25", 14, **OPTIONS)
    assert accuracy(rows[rows["origin"] >= local("2024-03-28")], by="date")["wape"].max() < 6
    assert accuracy(rows[rows["origin"] >= local("2024-04-06")])["wape"].item() < 3


def test_a_shift_on_the_day_after_a_holiday_is_not_expected_after_the_next_one():
    frame = readings(125)
    clock = frame["time"].dt.tz_convert(ZONE).dt
    closed = clock.date.isin(list(holidays.country_holidays("DE", years=2024))) & clock.hour.between(8, 16)
    frame["load"] = (frame["load"] - 40 * closed) * np.where(frame["time"] >= local("2024-04-02"), 1.5, 1)
    rows = backtest(frame, "linear", "2024-05-02", 1, country="DE", **OPTIONS)
    assert accuracy(rows)["wape"].item() < 3


def test_the_restart_after_a_planned_outage_is_forecast_on_its_day():
    frame, starts = readings(200), [local(day) for day in ("2024-02-26", "2024-04-16", "2024-06-05", "2024-07-15")]
    is_out = sum(frame["time"].between(start, start + pd.Timedelta(days=8), "left") for start in starts)
    frame = frame.assign(load=frame["load"] * (1 - 0.7 * is_out), plan=1 - is_out)
    rows = backtest(frame, "fast", "2024-07-23", 1, **OPTIONS | {"known": "temperature,plan"})
    assert accuracy(rows)["wape"].item() < 10
