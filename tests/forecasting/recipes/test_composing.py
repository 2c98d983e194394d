import re
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from statsmodels.tsa.seasonal import STL

from assets.settings.root import Settings
from forecasting import storage
from forecasting.errors import InputError
from forecasting.issuing import issue_forecast
from forecasting.recipes import Recipe, find_recipe
from forecasting.recipes.split import Split
from forecasting.recipes.stages import train
from forecasting.track import Track
from tests.forecasting.recipes.small_recipes import prepared, small
from tests.simulated_site import history_of, local, readings

ORIGIN = local("2024-02-06")
PAGE = (Path(__file__).parents[3] / "docs" / "recipes.md").read_text()
(TABLES,) = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
BACKTEST, *OWN_MODELS = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
MISSHAPEN = """
class Misshapen(Perceptron):
    def forward(self, past, future):
        return self.future(future)
"""


@pytest.fixture(scope="module")
def history():
    return history_of(readings(30))


@pytest.fixture
def own_models(tmp_path, monkeypatch):
    (tmp_path / "own_models.py").write_text("".join([*OWN_MODELS, MISSHAPEN]))
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("own_models", None)


def settings_with(tables):
    return Settings.model_validate(tomllib.loads(f"timezone = 'UTC'\n[[load]]\nfiles = ['load.csv']\n{tables}"))


def recipe_in(table):
    return settings_with(f"[[recipes]]\nname = 'mine'\n{table}").recipes[0]


def test_the_manuals_tables_add_two_challengers():
    settings = settings_with(TABLES)

    assert settings.training.challengers == tuple(recipe.name for recipe in settings.recipes)


def test_the_manuals_backtest_compares_a_recipe_with_its_ablation(tmp_path, monkeypatch, capsys):
    readings(25).to_csv(tmp_path / "load.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("forecasting.recipes.find_recipe", small)

    exec(BACKTEST, {})

    assert re.search(r"gru +stl-gru", capsys.readouterr().out)


def test_a_recipe_like_another_differs_only_in_what_it_names():
    mine = recipe_in("like = 'woa-vmd-tcn-igru'\ndecomposition = 'none'\nsizes.updates = 7")
    original = find_recipe("woa-vmd-tcn-igru")

    changes = {"decomposition": None, "sizes": replace(original.sizes, updates=7), "description": mine.description}
    assert mine == replace(original, name="mine", **changes)


def test_parts_of_different_papers_compose_in_toml(history):
    recipe = recipe_in("""
        members = ["cnn-bigru-attention", "linear"]
        selector = "spearman"
        decomposition = "ceemdan-vmd"
        oversampling = true
        error_compensation = true
        split = { of = "residuals", tuner = "whales", agents = 2, trials = 2 }
        sizes = { updates = 4, folds = 2 }
    """)

    forecast = issue_forecast(train(recipe, history, Track(), ORIGIN), history, Track(), ORIGIN)

    assert list(forecast.explanation["members"]) == ["cnn-bigru-attention", "linear"]
    np.testing.assert_allclose(forecast.frame["q50"], readings(30)["load"][-24:], rtol=0.15)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("members = ['grue']", "unknown model 'grue'"),
        ("like = 'nothing'", "no model 'nothing'"),
        ("members = ['gru']\ndecomposition = 'wavelet'", "decomposition"),
        ("members = ['gru']\nsizes.widht = 3", "widht"),
        ("members = ['gru']\nsizes.width = 30", "multiple of sizes.heads"),
        ("members = ['gru']\nsizes.updates = 0", "updates"),
        ("members = ['linear']\noversampling = true", "needs a network"),
        ("members = ['trees']\nsplit = { of = 'gap', summed = true }", "split.summed, which needs a network"),
        ("members = ['arima']\nsplit = { of = 'gap', denoise = 2 }", "split.denoise, which needs a network"),
        ("members = ['gru']\nsplit.summed = true", 'needs split.of = "gap"'),
        ("like = 'stl-vmd-informer-bigru'\ndecomposition = 'emd'", 'split.tuner = "none"'),
    ],
)
def test_a_mistake_in_a_recipe_is_named(table, message):
    with pytest.raises((InputError, ValueError), match=message):
        recipe_in(table)


def test_a_wrong_choice_is_named_in_python_too():
    with pytest.raises(InputError, match=r"'wavelet'\. Choose from: stl, vmd"):
        Recipe("mine", ("gru",), decomposition="wavelet")


@pytest.mark.parametrize("name", ["own_models:Offset", "own_models:Perceptron"])
def test_a_users_own_model_or_network_is_trained_calibrated_and_stored(name, history, own_models, tmp_path):
    storage.save(train(small("gru", members=(name,)), history, Track(), ORIGIN), tmp_path / "model")

    forecast = issue_forecast(storage.load(tmp_path / "model"), history, Track(), ORIGIN)

    assert list(forecast.explanation["members"]) == [name]
    assert (forecast.frame["q10"] < forecast.frame["q90"]).all()
    np.testing.assert_allclose(forecast.frame["q50"], readings(30)["load"][-24:], rtol=0.3)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent_module:Model", "PYTHONPATH"),
        ("own_models:Absent", "cannot be imported"),
        ("own_models:dataclass", "neither a class"),
        ("own_models:Misshapen", "shape.horizon, shape.outputs"),
    ],
)
def test_a_faulty_own_model_is_named(name, message, history, own_models):
    with pytest.raises(InputError, match=message):
        train(small("gru", members=(name,)), history, Track(), ORIGIN)


@pytest.mark.parametrize("name", ["stl", "vmd", "stl-vmd", "emd", "eemd", "ceemd", "ceemdan", "ceemdan-vmd"])
def test_each_decomposition_sums_to_the_week_before_each_origin(name, history):
    samples, _ = prepared(Recipe("mine", ("gru",), selector="none", decomposition=name, split=Split(trials=1)), history)

    np.testing.assert_allclose(samples.components[-1].sum(0), readings(30)["load"][-192:-24], rtol=1e-4)


@pytest.mark.parametrize("name", ["stl", "stl-vmd"])
def test_stl_takes_its_season_and_its_smoothing_from_the_recipe(name):
    recipe = Recipe("mine", ("gru",), selector="none", decomposition=name, split=Split(stl_periods=2, stl_seasonal=13))

    samples, _ = prepared(recipe, history_of(readings(20)))

    fitted = STL(readings(20)["load"][-192:-24].to_numpy(), period=48, seasonal=13).fit()
    np.testing.assert_allclose(samples.components[-1, :2], [fitted.trend, fitted.seasonal], atol=1e-2)


def test_a_tuner_replaces_the_given_modes_and_alpha(history):
    split = Split(modes=1, alpha=50_000, tuner="lemmings", agents=3)

    tuned = prepared(small("stl-vmd-informer-bigru", split=split), history)[1].decomposition

    assert 3 <= tuned.modes <= 10 and 100 <= tuned.alpha <= 3000


def test_reading_the_catalogue_loads_no_numeric_library():
    program = "import sys, forecasting.recipes; print(*{'numpy', 'pandas', 'torch'} & sys.modules.keys())"

    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.strip() == b""
