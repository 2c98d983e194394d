from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from forecasting.errors import InputError
from forecasting.features.mic import mic


def exhaustive_mic(x, y):
    """Every way to cut one axis against even rows of the other; 36 points allow 8 cells, and divide evenly."""
    best = 0
    for free, even in ((x, y), (y, x)):
        for rows in (2, 3, 4):
            row_of = even.argsort().argsort() * rows // 36
            for columns in range(2, 8 // rows + 1):
                cuts = np.array(list(combinations(range(1, 36), columns - 1)))
                column_of = (free.argsort().argsort() >= cuts[..., np.newaxis]).sum(axis=1)
                joint = np.eye(columns)[column_of].swapaxes(1, 2) @ np.eye(rows)[row_of] / 36
                independent = joint.sum(axis=1, keepdims=True) * joint.sum(axis=2, keepdims=True)
                information = (joint * np.log(np.where(joint > 0, joint / independent, 1))).sum(axis=(1, 2))
                best = max(best, information.max() / np.log(min(rows, columns)))
    return best


@pytest.mark.parametrize("seed", range(6))
def test_mic_equals_an_exhaustive_search_of_grids(seed):
    x, noise = np.random.default_rng(seed).normal(size=(2, 36))
    y = np.cos(2 * x) + 0.5 * noise

    assert mic(x, y) == pytest.approx(exhaustive_mic(x, y), abs=1e-6)


@pytest.mark.parametrize("shape", [lambda x: x, np.square, lambda x: np.sin(12 * x)])
def test_any_noiseless_function_scores_one(shape):
    x = np.random.default_rng(0).uniform(-1, 1, 1000)

    assert mic(x, shape(x)) == pytest.approx(1, abs=1e-6)


def test_independent_series_score_little():
    assert mic(*np.random.default_rng(0).normal(size=(2, 4000))) < 0.1


def test_two_flags_score_their_mutual_information_in_bits():
    random = np.random.default_rng(0)
    x = np.sort(random.random(500) < 0.3)
    y = x ^ (random.random(500) < 0.1)

    assert mic(x, y) == pytest.approx(mutual_info_score(x, y) / np.log(2), abs=1e-6)


def test_the_order_of_rows_the_unit_and_the_order_of_arguments_do_not_matter():
    random = np.random.default_rng(0)
    x = random.integers(0, 12, 600).astype(float)
    y = np.round(np.sin(x) + random.normal(size=600), 1)
    order = np.argsort(y)

    assert mic(x, y) == mic(x[order], y[order]) == mic(1000 * y + 5, np.exp(x))


def test_incomplete_pairs_are_left_out():
    x, y = np.random.default_rng(0).normal(size=(2, 200))

    assert mic([np.nan, *x, 1], [1, *y, np.inf]) == mic(x, y)


@pytest.mark.parametrize(("x", "y"), [([], []), ([1], [2]), ([3] * 50, range(50)), ([np.nan] * 50, range(50))])
def test_nothing_to_compare_scores_zero(x, y):
    assert mic(x, y) == pytest.approx(0, abs=1e-6)


def test_series_of_different_lengths_are_refused():
    with pytest.raises(InputError, match="one length"):
        mic([1, 2, 3], [1, 2])
