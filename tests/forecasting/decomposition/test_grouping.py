from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans

from forecasting.decomposition import CeemdanVmd
from forecasting.decomposition.grouping import group_by_entropy, k_means_cuts, sample_entropy
from tests.forecasting.decomposition.signals import load_windows, tones


def test_sample_entropy_counts_templates_as_its_definition_does():
    series = load_windows(1, 300)[0]
    templates = np.lib.stride_tricks.sliding_window_view(series, 3)
    two, three = (np.sum(pdist(templates[:, :size], "chebyshev") <= 0.2 * series.std()) for size in (2, 3))

    assert sample_entropy(series) == pytest.approx(-np.log(three / two))


@pytest.mark.parametrize("seed", range(5))
def test_clusters_are_as_tight_as_the_best_of_many_k_means_runs(seed):
    values = np.sort(np.random.default_rng(seed).exponential(size=9))

    error = sum(values[start:stop].var() * (stop - start) for start, stop in pairwise(k_means_cuts(values, 3)))

    assert error == pytest.approx(KMeans(3, n_init=20, random_state=0).fit(values[:, np.newaxis]).inertia_)


def test_parts_are_grouped_from_irregular_to_regular():
    noises, waves, ramp = np.random.default_rng(0).normal(size=(2, 600)), tones(600, 23.3, 29.1), np.arange(600.0)

    grouped = group_by_entropy(np.array([waves[0], noises[0], np.zeros(600), ramp, noises[1], waves[1]]), 3)

    assert_allclose(grouped, [noises.sum(axis=0), waves.sum(axis=0), ramp])


def test_a_lone_trend_stays_in_the_slowest_group():
    ramp = np.arange(50.0)

    assert_allclose(group_by_entropy(np.array([np.zeros(50), ramp]), 3), [np.zeros(50), np.zeros(50), ramp])


def test_the_cascade_leaves_noise_to_vmd_and_the_level_to_the_slowest_group():
    noise = np.random.default_rng(0).normal(0, 0.3, 672)

    components = CeemdanVmd(groups=3, modes=3, trials=10)([100 + 3 * tones(672, 96)[0] + noise])[0]

    assert np.corrcoef(components[:3].sum(axis=0), noise)[0, 1] > 0.6
    assert components[4].mean() == pytest.approx(100, abs=0.5)
