import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from forecasting.decomposition import Ceemd, Ceemdan, Eemd, Emd, ceemdan
from tests.forecasting.decomposition.signals import load_windows, tones


@pytest.mark.parametrize("decompose", [Emd(), ceemdan])
def test_known_tones_come_out_from_fast_to_slow(decompose):
    parts = tones(672, 7.3, 31, 140)

    modes = decompose([parts.sum(axis=0)])[0]

    assert all(np.corrcoef(mode, tone)[0, 1] > 0.95 for mode, tone in zip(modes, parts, strict=False))


@pytest.mark.parametrize("decompose", [Eemd(), Ceemd(), Ceemdan(noise=0.2)])
def test_added_noise_keeps_a_tone_out_of_the_mode_of_a_burst(decompose):
    slow, fast = tones(600, 100, 5)
    window = slow + 0.3 * fast * (np.abs(np.arange(600) - 300) < 40)
    quiet = slice(0, 200)

    assert Emd()([window])[0, 0, quiet].std() > 0.5  # plain EMD mixes them
    assert decompose([window])[0, 0, quiet].std() < 0.1


def test_paired_noise_cancels_and_unpaired_noise_does_not():
    window = tones(400, 50)

    def roughness(components):
        return np.diff(components[0, -1], 2).std()

    assert roughness(Ceemd(trials=4)(window)) < 0.01 * roughness(Eemd(trials=8)(window))


def test_a_ramp_has_no_modes():
    ramp = np.linspace(3, 9, 100)

    components = Emd(modes=4)([ramp])[0]

    assert not components[:-1].any()
    assert_array_equal(components[-1], ramp)


def test_modes_beyond_the_number_asked_for_stay_in_the_residue():
    windows = load_windows(1, 300)
    few, many = Emd(modes=2)(windows)[0], Emd(modes=8)(windows)[0]

    assert_allclose(few, [many[0], many[1], many[2:].sum(axis=0)])


@pytest.mark.parametrize("kind", [Eemd, Ceemd, Ceemdan])
def test_the_seed_chooses_the_noise(kind):
    windows = load_windows(1, 100)

    assert not np.array_equal(kind(trials=3, seed=1)(windows), kind(trials=3, seed=2)(windows))


def test_noise_too_large_to_cache_gives_the_same_modes(monkeypatch):
    windows = load_windows(1, 150)
    cached = ceemdan(windows, trials=3)
    monkeypatch.setattr("forecasting.decomposition.empirical.CACHED_NOISE_POINTS", 0)

    assert_array_equal(ceemdan(windows, trials=3), cached)
