"""On a tiny Chronos-2 with random weights, so that no download is needed."""

import numpy as np
import pandas as pd
import pytest

from forecasting import accuracy, backtest
from forecasting.errors import InputError
from forecasting.issuing import issue_forecast
from forecasting.models.pretrained import SOURCE_VARIABLE
from forecasting.recipes import Recipe, find_recipe
from forecasting.recipes.recipe import DECILES
from forecasting.recipes.stages import train
from forecasting.track import Track
from tests.simulated_site import QUANTILES, ZONE, history_of, local, readings

FRAME = readings(42)
OPTIONS = {"start": "2024-02-12", "days": 2, "timezone": ZONE, "load": "load", "known": "temperature"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    import torch
    from chronos.chronos2 import Chronos2CoreConfig, Chronos2Model

    torch.manual_seed(0)
    patches = dict.fromkeys(["input_patch_size", "input_patch_stride", "output_patch_size"], 16)
    forecasting = patches | {"context_length": 512, "quantiles": list(DECILES), "max_output_patches": 8}
    forecasting["use_reg_token"] = True
    config = Chronos2CoreConfig(d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2, chronos_config=forecasting)
    path = tmp_path_factory.mktemp("chronos")
    Chronos2Model(config).save_pretrained(path)
    return path


def test_chronos_loads_from_a_folder_and_sees_nothing_unavailable(folder, monkeypatch):
    monkeypatch.setenv(SOURCE_VARIABLE, str(folder))
    changed = FRAME.assign(load=FRAME["load"].where(FRAME["time"] < local("2024-02-11 22:00"), FRAME["load"] * 10))
    honest, tempted = (backtest(frame, "chronos", delay="2h", **OPTIONS)[QUANTILES] for frame in (FRAME, changed))

    pd.testing.assert_frame_equal(honest[:24], tempted[:24], check_exact=True)
    assert not np.allclose(honest[24:], tempted[24:])


def test_a_useless_pretrained_member_does_not_spoil_the_blend(folder, monkeypatch):
    monkeypatch.setenv(SOURCE_VARIABLE, str(folder))
    rows = backtest(FRAME, ["linear", Recipe("both", ("linear", "chronos"))], **OPTIONS)
    alone, both = accuracy(rows)["pinball"]
    assert both < 1.15 * alone


def test_auto_with_chronos_blends_four_members(folder, monkeypatch):
    monkeypatch.setenv(SOURCE_VARIABLE, str(folder))
    model = train(find_recipe("auto+chronos"), history_of(FRAME), Track(), local("2024-02-12"))
    members = issue_forecast(model, history_of(FRAME), Track(), local("2024-02-12")).explanation["members"]

    assert list(members) == ["linear", "trees", "network", "chronos"]
    assert members["chronos"]["weight"] < members["linear"]["weight"]


def test_a_folder_without_a_model_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv(SOURCE_VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match=SOURCE_VARIABLE):
        backtest(FRAME, "chronos", **OPTIONS)
