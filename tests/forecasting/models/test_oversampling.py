import numpy as np
import pytest

from forecasting.models import sequence_network
from forecasting.models.oversampling import balance, day_types, symprod
from forecasting.recipes.members import build_member
from tests.forecasting.recipes.small_recipes import prepared, small
from tests.simulated_site import history_of, readings

COUNTS = [43, 126, 57, 92, 28, 19]  # the paper's


def days():
    levels = np.repeat(100.0 * np.arange(6), COUNTS)
    return levels[:, None] + np.random.default_rng(0).normal(size=(len(levels), 24))


def test_k_means_finds_the_planted_day_types():
    assert sorted(np.bincount(day_types(days().mean(1), seed=0))) == sorted(COUNTS)


def test_rare_types_grow_to_a_third_of_the_commonest_from_days_of_their_own_type():
    load = days()

    grown = balance(load, seed=0).appended(load, np.arange(len(load)))

    np.testing.assert_array_equal(grown[: len(load)], load)
    assert np.bincount((grown.mean(1) / 100).round().astype(int)).tolist() == [43, 126, 57, 92, 42, 42]
    assert np.abs(grown - (grown / 100).round() * 100).max() < 5
    assert len(np.unique(grown, axis=0)) == len(grown)


def test_an_outlier_and_a_point_deep_among_the_majority_are_never_blended():
    random = np.random.default_rng(0)
    points = np.concatenate([[[4, 4], [-60, 0]], random.normal(0, 0.5, (10, 2)), random.normal(0, 2, (30, 2)) * [1, 0]])
    points = np.concatenate([points, random.normal(4, 0.3, (100, 2))])

    blends = symprod(points, np.arange(len(points)) < 42, 500, random)

    assert blends.rows.min() >= 2 and blends.rows.max() < 42
    np.testing.assert_allclose(blends.weights.sum(1), 1)


@pytest.mark.parametrize("load", [np.ones((12, 24)), np.arange(3.0)[:, None]], ids=["constant", "three days"])
def test_days_without_a_rare_type_get_no_blends(load):
    assert len(balance(load, seed=0).rows) == 0


def test_synthetic_days_are_blends_of_training_days_and_are_never_validated_on(monkeypatch):
    recipe, calls, train = small("gru", oversampling=True), [], sequence_network.train
    samples, splitter = prepared(recipe, history_of(readings(120)))
    monkeypatch.setattr(sequence_network, "train", lambda *call: calls.append(call) or train(*call))

    build_member("gru", recipe, splitter).fit(samples, 0)

    real = len(samples.windows)
    assert any(len(target) > real for _, _, target, *_ in calls)
    for _, inputs, target, learn, validate, *_ in calls:
        assert validate.max() < real and set(range(real, len(target))) <= set(learn)
        # A blend lies in the span of the training days, and with the same weights for inputs and targets.
        rows = np.column_stack([inputs["future"].reshape(len(target), -1), np.nan_to_num(target[:, 4:20, 0])])
        sources = rows[learn[learn < real]].T
        np.testing.assert_allclose(sources @ np.linalg.lstsq(sources, rows[real:].T)[0], rows[real:].T, atol=1e-3)
