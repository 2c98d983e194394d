import numpy as np
import pytest
from scipy.signal import hilbert
from scipy.stats import entropy

from benchmarks.standard_functions import STANDARD_FUNCTIONS
from forecasting.decomposition import Lemmings, Vmd, Whales, tune_vmd
from forecasting.decomposition.tuning import mean_envelope_entropy
from forecasting.errors import InputError
from tests.forecasting.decomposition.signals import load_windows, tones

both = pytest.mark.parametrize("minimiser", [Lemmings, Whales])


@both
@pytest.mark.parametrize("name", STANDARD_FUNCTIONS)
def test_minimisers_find_the_minima_of_standard_functions(minimiser, name):
    found = [minimiser(iterations=200)(STANDARD_FUNCTIONS[name], 2, seed).value for seed in range(5)]

    assert np.median(found) < 1e-3  # as many random points typically reach 0.02 at best


@both
def test_a_search_stays_in_the_cube_and_returns_the_best_point_it_saw(minimiser):
    seen = []

    def slope(agents):
        seen.extend(agents)
        return agents @ [1, -1, 2]

    minimum = minimiser(agents=8, iterations=5)(slope, 3, seed=0)

    assert len(seen) == 8 * 6
    assert np.min(seen) >= 0
    assert np.max(seen) <= 1
    assert minimum.value == pytest.approx(np.min(np.array(seen) @ [1, -1, 2]))
    assert minimum.value == pytest.approx(minimum.point @ [1, -1, 2])


@both
def test_a_search_is_fixed_by_its_seed(minimiser):
    first, again, other = (minimiser(10, 5)(STANDARD_FUNCTIONS["Ackley"], 2, seed).value for seed in (1, 1, 2))

    assert first == again != other


@pytest.mark.parametrize("length", [200, 201])
def test_envelope_entropy_is_that_of_the_analytic_signal(length):
    windows = load_windows(2, length)
    modes = Vmd(4, 500)((windows - windows.mean(1, keepdims=True)) / windows.std(1, keepdims=True))[:, :-1]

    assert mean_envelope_entropy(Vmd(4, 500), windows) == pytest.approx(entropy(abs(hilbert(modes)), axis=-1).mean())


@both
def test_tuning_is_as_good_as_a_grid_search_when_the_best_is_not_in_a_corner(minimiser):
    bursts = np.exp(-(((np.arange(256) - np.array([[40], [85], [130], [175], [220]])) / 9) ** 2))
    windows = (bursts * tones(256, 25, 8, 4.5, 3.1, 2.3)).sum(axis=0, keepdims=True)
    windows += np.random.default_rng(0).normal(0, 0.02, 256)
    grid = [Vmd(modes, alpha) for modes in range(3, 11) for alpha in range(100, 3001, 100)]
    best = min(grid, key=lambda candidate: mean_envelope_entropy(candidate, windows))

    tuned = tune_vmd(windows, minimiser(), seed=0)

    assert 3 < best.modes < 10
    assert mean_envelope_entropy(tuned, windows) <= mean_envelope_entropy(best, windows) + 1e-9


def test_tuning_takes_gaps_constant_windows_and_any_unit():
    windows = load_windows(9, 96)
    windows[0] = 3
    windows[-1, 5] = np.nan

    assert tune_vmd(windows, Lemmings(10, 5)) == tune_vmd(1000 * windows, Lemmings(10, 5))


def test_tuning_without_windows_is_refused():
    with pytest.raises(InputError, match="at least one training window"):
        tune_vmd(np.empty((0, 96)))
