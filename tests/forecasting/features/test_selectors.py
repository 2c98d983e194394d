import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import spearmanr
from sklearn.decomposition import KernelPCA

from forecasting.errors import InputError
from forecasting.features.selectors import SELECTORS, drop_redundant

every_selector = pytest.mark.parametrize("selector", SELECTORS.values(), ids=list(SELECTORS))


@every_selector
def test_a_driver_outscores_noise_and_empty_columns_score_nothing(selector):
    driver, noise, error = np.random.default_rng(0).normal(size=(3, 6000))
    load = np.exp(driver) + 0.1 * error
    driver[::7], load[::11] = np.nan, np.nan
    nearly_empty = np.where(np.arange(6000) < 5, load, np.nan)

    scores = selector(np.column_stack([driver, noise, np.ones(6000), nearly_empty]), load)

    assert 1 >= scores[0] > scores[1] > 0
    assert_allclose(scores[2:], 0, atol=1e-6)


@every_selector
def test_scores_repeat_and_do_not_depend_on_units(selector):
    inputs = np.random.default_rng(0).normal(size=(4500, 2))
    load = inputs @ [1, 2]

    assert_allclose(selector(inputs * [1000, 0.01] + 7, load / 1000), selector(inputs, load), atol=1e-9)


@every_selector
def test_no_columns_or_no_load_are_not_errors(selector):
    assert selector(np.empty((50, 0)), np.arange(50)).shape == (0,)
    assert_array_equal(selector(np.arange(100).reshape(50, 2), np.full(50, np.nan)), [0, 0])


@every_selector
def test_a_target_of_another_length_is_refused(selector):
    with pytest.raises(InputError, match="one value for each row"):
        selector(np.ones((20, 2)), np.ones(19))


def test_mic_sees_the_heating_and_cooling_that_spearman_misses():
    temperature = np.random.default_rng(0).uniform(0, 36, (1000, 1))
    load = np.abs(temperature[:, 0] - 18)

    assert SELECTORS["mic"](temperature, load)[0] > 0.99
    assert SELECTORS["spearman"](temperature, load)[0] < 0.1


def test_spearman_is_the_size_of_scipys_with_ties_and_gaps():
    x, noise = np.random.default_rng(0).integers(0, 6, (2, 300)).astype(float)
    load = noise - x
    x[::9] = np.nan

    assert_allclose(SELECTORS["spearman"](x[:, np.newaxis], load), -spearmanr(x, load, nan_policy="omit").statistic)


def test_kernel_pca_weights_the_dependence_on_scikit_learns_components_by_their_variance():
    column, error = np.random.default_rng(0).normal(size=(2, 200))
    load = column + 0.4 * error
    fitted = KernelPCA(kernel="rbf", gamma=1)
    components = fitted.fit_transform((column / column.std())[:, np.newaxis])
    leading = np.searchsorted(fitted.eigenvalues_.cumsum(), 0.85 * fitted.eigenvalues_.sum()) + 1
    deciles = components[load.argsort(), :leading].reshape(10, 20, leading)
    dependence = deciles.mean(axis=1).var(axis=0) / deciles.var(axis=(0, 1))

    expected = np.average(dependence, weights=fitted.eigenvalues_[:leading])

    assert_allclose(SELECTORS["kernel-pca"](column[:, np.newaxis], load), [expected])


def test_kernel_pca_ranks_a_lone_weak_driver_above_noise_that_moves_together():
    driver, shared, error, *own = np.random.default_rng(0).normal(size=(8, 2000))
    inputs = np.column_stack([driver, *(shared + 0.2 * noise for noise in own)])

    first, *others = SELECTORS["kernel-pca"](inputs, driver + 1.5 * error)

    assert first > 3 * max(others)


def test_of_inputs_that_say_the_same_the_best_scored_is_kept():
    celsius, wind, error = np.random.default_rng(0).normal(size=(3, 500))
    inputs = np.column_stack([celsius, wind, 1.8 * celsius + 32, -np.exp(celsius), wind + error])
    inputs[::5, 2] = np.nan

    assert drop_redundant(inputs, [0.5, 0.2, 0.6, 0.4, 0.1]) == [1, 2, 4]
    assert drop_redundant(inputs, [0.5, 0.2, 0.6, 0.4, 0.1], limit=0.5) == [1, 2]
