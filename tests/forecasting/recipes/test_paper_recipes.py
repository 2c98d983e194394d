import os
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch

from forecasting import storage
from forecasting.errors import InputError
from forecasting.evaluation import replay
from forecasting.evaluation.metrics import summarise
from forecasting.issuing import issue_forecast
from forecasting.recipes import find_recipe
from forecasting.recipes.papers import SYSTEMS
from forecasting.recipes.stages import train
from forecasting.track import Track
from tests.forecasting.recipes.small_recipes import small
from tests.simulated_site import QUANTILES, ZONE, history_of, local, readings

TRACK = Track(issue_time="10:00", delay="2h")
CUTOFF, ORIGIN = local("2024-02-08 10:00"), local("2024-02-10 10:00")
every_system = pytest.mark.parametrize("name", [recipe.name for recipe in SYSTEMS])


def site(factor=1):
    """With a gap across the origin, and all that had not arrived by then times `factor`."""
    frame = readings(37).assign(current=lambda rows: rows["load"] / 3)
    frame.loc[(frame["time"] - ORIGIN).abs() < pd.Timedelta(hours=4), "load"] = np.nan
    frame.loc[frame["time"] >= ORIGIN - pd.Timedelta(hours=2), ["load", "current"]] *= factor
    return history_of(frame, track=TRACK)


def trained(name, history, seed=0):
    return train(small(name, selector="all", seed=seed), history, TRACK, CUTOFF)


@cache
def honest(name):
    model = trained(name, site())
    return model, issue_forecast(model, site(), TRACK, ORIGIN).frame


@every_system
def test_training_again_with_a_tenfold_future_gives_the_same_forecast_bit_for_bit(name):
    model, tempting = trained(name, site(10)), site(10)

    pd.testing.assert_frame_equal(
        issue_forecast(model, tempting, TRACK, ORIGIN).frame, honest(name)[1], check_exact=True
    )
    later = [issue_forecast(model, one, TRACK, local("2024-02-11 10:00")).frame["q50"] for one in (tempting, site())]
    assert not later[0].equals(later[1])


@every_system
def test_a_stored_model_forecasts_what_it_did_before(name, tmp_path):
    model, before = honest(name)
    storage.save(model, tmp_path / "model")

    loaded = storage.load(tmp_path / "model")

    assert loaded.recipe == model.recipe
    pd.testing.assert_frame_equal(issue_forecast(loaded, site(), TRACK, ORIGIN).frame, before, check_exact=True)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_model_trained_on_a_gpu_loads_and_forecasts_on_a_cpu(tmp_path):
    torch.cuda.reset_peak_memory_stats()
    idle = torch.cuda.memory_allocated()
    model = trained("stl-vmd-informer-bigru", site())
    assert torch.cuda.max_memory_allocated() > idle
    storage.save((model, site(), TRACK, ORIGIN), tmp_path / "inputs")
    program = (
        "import pathlib, torch; from forecasting import issuing, storage; assert not torch.cuda.is_available();"
        "issuing.issue_forecast(*storage.load(pathlib.Path('inputs'))).frame.to_parquet('forecast')"
    )

    subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, check=True
    )

    forecast = pd.read_parquet(tmp_path / "forecast")
    assert set(forecast["model"]) == {model.recipe.name}
    np.testing.assert_allclose(forecast[QUANTILES], issue_forecast(model, site(), TRACK, ORIGIN).frame[QUANTILES])


@pytest.mark.drill
@every_system
def test_a_papers_own_sizes_train_and_forecast(name):
    preset = find_recipe(f"{name}-paper")
    brief = replace(preset, sizes=replace(preset.sizes, updates=1, folds=2))

    forecast = issue_forecast(train(brief, site(), TRACK, CUTOFF), site(), TRACK, CUTOFF).frame

    actual = readings(37).set_index("time")["load"][forecast["time"]]
    assert (forecast["status"] == "ok").all()
    np.testing.assert_allclose(forecast["q50"], actual, rtol=0.3)


def test_another_seed_gives_another_model():
    name = "ceemdan-vmd-transformer-lstm"
    other = issue_forecast(trained(name, site(), seed=1), site(), TRACK, ORIGIN).frame

    assert not np.allclose(other[QUANTILES], honest(name)[1][QUANTILES])


def test_the_steel_papers_recipe_gives_its_ninety_percent_interval():
    frame = honest("ceemdan-vmd-transformer-lstm")[1]

    assert (frame["q05"] <= frame["q10"]).all() and (frame["q90"] <= frame["q95"]).all()
    assert (frame["q95"] - frame["q05"]).mean() > (frame["q90"] - frame["q10"]).mean()


@pytest.mark.parametrize("name", [*(recipe.name for recipe in SYSTEMS), "lssvm"])
def test_a_recipe_learns_the_weather_that_naive_misses(name):
    history, track = history_of(readings(84)), Track()
    origins = track.origins(local("2024-03-18"), local("2024-03-24"), ZONE)
    models = (train(recipe, history, track, origins[0]) for recipe in (small(name, 60), find_recipe("naive")))

    ours, naive = (summarise(replay(model, history, track, origins)) for model in models)

    assert ours["pinball"] < 0.5 * naive["pinball"]
    assert 0.6 < ours["cover80"] < 0.97


@pytest.mark.parametrize(
    ("name", "step", "horizon"),
    [
        ("stl-vmd-informer-bigru", "MS", "6mo"),
        ("arima-ceemd-lstm", "D", "14d"),
        ("ceemdan-vmd-transformer-lstm", "W-MON", "4w"),
        ("woa-vmd-tcn-igru", "MS", "1mo"),
        ("eemd-arima", "MS", "6mo"),
    ],
)
def test_longer_steps_are_forecast_near_their_level(name, step, horizon):
    times = pd.date_range("2018-01-01", periods=90, freq=step, tz=ZONE)
    frame = pd.DataFrame({"time": times, "load": np.random.default_rng(0).normal(100, 2, 90)})
    track = Track(horizon=horizon)
    history, origin = history_of(frame, track=track), times[-1].tz_convert("UTC")

    forecast = issue_forecast(train(small(name), history, track, origin), history, track, origin).frame

    assert (forecast["status"] == "ok").all()
    np.testing.assert_allclose(forecast["q50"], 100, atol=7)


@pytest.mark.parametrize("name", ["arima-ceemd-narx", "woa-vmd-tcn-igru"])
def test_kilowatts_and_megawatts_give_the_same_forecast(name):
    frame, origin = readings(30), local("2024-02-06")
    histories = (history_of(frame.assign(load=frame["load"] * factor)) for factor in (1, 1024))

    small_unit, large_unit = (
        issue_forecast(train(small(name), history, Track(), origin), history, Track(), origin).frame[QUANTILES]
        for history in histories
    )

    np.testing.assert_allclose(1024 * small_unit, large_unit, rtol=1e-3)


def test_a_joint_recipe_forecasts_a_site_from_what_its_companion_did_a_day_earlier():
    frame = readings(100).drop(columns="temperature")
    steady = 100 + np.random.default_rng(1).normal(0, 1, len(frame))
    swings = np.random.default_rng(2).normal(0, 10, 102).repeat(24)
    follower, leader = (
        history_of(frame.assign(load=steady + swings[shift:][: len(frame)]), name=name)
        for name, shift in (("steel", 0), ("cooling", 24))
    )
    recipe = small("ceemdan-vmd-transformer-lstm", 200, joint=("steel", "cooling"))
    origins = Track().origins(local("2024-03-21"), local("2024-03-29"), ZONE)

    def error(history):
        return summarise(replay(train(recipe, history, Track(), origins[0]), history, Track(), origins))["mae"]

    assert error(replace(follower, companions=(leader,))) < 0.6 * error(follower)


def test_sites_in_different_time_zones_are_not_learned_together():
    abroad = history_of(readings(30), zone="America/New_York", name="abroad")
    home = replace(history_of(readings(30), name="home"), companions=(abroad,))

    with pytest.raises(InputError, match="one time zone"):
        train(small("gru", joint=("home", "abroad")), home, Track(), local("2024-02-06"))
