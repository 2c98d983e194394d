"""Agreement with vmdpy, statsmodels and PyEMD."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PyEMD import CEEMDAN, EMD
from statsmodels.tsa.seasonal import STL
from vmdpy import VMD

from forecasting.decomposition import (
    Ceemd,
    Ceemdan,
    CeemdanVmd,
    Eemd,
    Emd,
    Stl,
    StlVmd,
    Vmd,
    ceemdan,
    reference_difference,
    stl,
    vmd,
)
from tests.forecasting.decomposition.signals import PERIOD, load_windows

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning:PyEMD")


def standardised(window):
    return (window - window.mean()) / window.std()


@pytest.mark.parametrize(("length", "modes", "alpha"), [(336, 6, 962), (170, 3, 100), (64, 10, 3000)])
@pytest.mark.parametrize("zigzag", [0, 40])
def test_vmd_gives_the_modes_of_vmdpy(length, modes, alpha, zigzag):
    window = standardised(load_windows(1, length)[0] + zigzag * (-1) ** np.arange(length))

    assert_allclose(vmd([window], modes, alpha)[0, :-1], VMD(window, alpha, 0, modes, 0, 1, 1e-7)[0], atol=1e-3)


@pytest.mark.parametrize(
    ("length", "period", "seasonal"),
    [(336, 24, 7), (233, 24, 13), (48, 24, 7), (49, 24, 3), (100, 7, 7), (4, 2, 7), (9000, 4, 7)],
)
def test_stl_gives_the_components_of_statsmodels(length, period, seasonal):
    window = load_windows(1, length)[0]
    fitted = STL(window, period, seasonal).fit()

    assert_allclose(stl([window], period, seasonal)[0], [fitted.trend, fitted.seasonal, fitted.resid], atol=1e-8)


def test_stl_with_a_period_too_long_to_fit_every_edge_point_stays_close():
    window = standardised(load_windows(1, 2000)[0])
    fitted = STL(window, 900).fit()

    assert_allclose(stl([window], 900)[0], [fitted.trend, fitted.seasonal, fitted.resid], atol=1e-4)


def test_stl_vmd_splits_the_remainder_of_statsmodels_as_vmdpy_does():
    window = load_windows(1, 240)[0]
    remainder = STL(window, PERIOD).fit().resid
    expected = VMD(standardised(remainder), 962, 0, 4, 0, 1, 1e-7)[0] * remainder.std()
    expected[0] += remainder.mean()

    assert_allclose(StlVmd(PERIOD, modes=4)([window])[0, 2:-1], expected, atol=1e-3 * remainder.std())


@pytest.mark.parametrize("resolution", [1e-6, 40], ids=["fine", "with flat tops"])
@pytest.mark.parametrize("length", [9, 30, 200])
def test_emd_gives_the_modes_of_pyemd(length, resolution):
    for window in np.round(load_windows(12, length) / resolution) * resolution:
        window[:2] += 0.1, 0.2  # PyEMD misjudges a flat start
        reference = EMD()
        reference(standardised(window))
        expected = np.zeros((8, length))
        expected[: len(reference.imfs)] = reference.imfs

        assert_allclose(Emd()([standardised(window)])[0, :-1], expected, atol=1e-9)


def test_ceemdan_gives_the_modes_of_pyemd_for_the_same_seed():
    window = standardised(load_windows(1, 200)[0])
    expected = CEEMDAN(trials=6, epsilon=0.1, parallel=False, seed=3)(window)

    components = ceemdan([window], trials=6, noise=0.1, seed=3)[0]

    assert_allclose(components[components.any(axis=1)], expected, atol=1e-6)


@pytest.mark.parametrize(
    "decomposition",
    [
        Vmd(),
        Stl(PERIOD),
        StlVmd(PERIOD),
        Emd(2),
        Eemd(trials=3),
        Ceemd(trials=2),
        Ceemdan(trials=3),
        CeemdanVmd(trials=3),
    ],
    ids=lambda kind: type(kind).__name__,
)
def test_the_reference_difference_is_small_on_awkward_windows(decomposition):
    odd_with_gaps = load_windows(1, 121)[0]
    odd_with_gaps[[0, 1, 50]] = np.nan

    assert reference_difference(decomposition, odd_with_gaps) < 1e-3
    assert reference_difference(decomposition, np.full(96, 0.1)) < 1e-3


def test_the_reference_difference_reports_a_wrong_result_in_standard_deviations():
    @dataclass(frozen=True)
    class Biased(Stl):
        def extract(self, windows, out):
            super().extract(windows, out)
            out[:, 0] += 7

    window = load_windows(1, 96)[0]

    assert reference_difference(Biased(PERIOD), window) == pytest.approx(7 / window.std())
