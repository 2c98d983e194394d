from dataclasses import replace

import numpy as np
import pytest

from forecasting.features.apparent_temperature import apparent_temperature
from forecasting.models.sequences import Sequences, View, pooled
from forecasting.models.trainer import infer
from forecasting.recipes.members import build_member
from tests.forecasting.recipes.small_recipes import prepared, small
from tests.simulated_site import history_of, readings


def test_tokens_are_means_over_spans_that_double_with_age():
    tokens = pooled(np.arange(8.0)[None, None], 4)

    assert tokens[0, :, 0].tolist() == [1.5, 4.5, 6, 7]


@pytest.mark.parametrize("tokens", [9, 10, 500])
def test_with_enough_tokens_every_step_is_its_own(tokens):
    assert pooled(np.arange(9.0)[None, None], tokens)[0, :, 0].tolist() == list(range(9))


def test_each_component_is_forecast_and_the_forecasts_sum_to_the_median():
    recipe = small("ceemdan-vmd-transformer-lstm", 200)
    samples, splitter = prepared(recipe, history_of(readings(110)))
    predictor = build_member(recipe.members[0], recipe, splitter).fit(samples, 0).predictor
    inputs, targets = predictor.sequences.inputs(samples), predictor.sequences.targets(samples)

    outputs = infer(lambda: predictor.build(inputs, samples.levels), predictor.weights[0], inputs)

    median, parts = outputs[..., samples.levels.index(0.5)], outputs[..., len(samples.levels) :]
    assert parts.shape[-1] == 5
    own, equal_shares = (np.nanmean(np.abs(one - targets[..., 1:])) for one in (parts, median[..., None] / 5))
    assert own < 0.8 * equal_shares
    np.testing.assert_allclose(parts.sum(-1), median, atol=1e-5)
    np.testing.assert_allclose(targets[..., 1:].sum(-1), targets[..., 0], atol=1e-4)


def test_the_arima_hybrid_reads_its_residuals_less_the_slowest_modes():
    samples, splitter = prepared(small("arima-ceemd-narx", selector="none"), history_of(readings(30)))
    sequences = Sequences.of(samples, View(splitter, tokens=500, denoise=3))

    read = sequences.inputs(samples)["past"][..., 0] * sequences.gap_size * samples.table.scale

    slow = samples.components[:, 3:].sum(1)
    assert np.abs(slow).max() > 0.1
    np.testing.assert_allclose(read, splitter.series(samples.windows)[:, 0] - slow, atol=1e-3)


def test_temperature_humidity_and_wind_are_decomposed_as_one_apparent_temperature():
    random = np.random.default_rng(0)
    frame = readings(30).assign(humidity=random.uniform(20, 90, 720), wind_speed=random.uniform(0, 9, 720))
    history = history_of(frame, known=("temperature", "humidity", "wind_speed"))
    recipe = small("woa-vmd-tcn-igru", selector="all")

    samples, splitter = prepared(recipe, history)

    felt = apparent_temperature(frame["temperature"], frame["humidity"], frame["wind_speed"])
    load_modes, felt_modes = np.split(samples.components[-2], 2)
    assert np.corrcoef(felt_modes.sum(0), felt[-191:-23])[0, 1] > 0.9999
    np.testing.assert_allclose(load_modes.sum(0), frame["load"][-216:-48], rtol=1e-4)
    assert len(splitter.inputs) == 1
    assert len(prepared(replace(recipe, apparent_temperature=False), history)[1].inputs) == 3
