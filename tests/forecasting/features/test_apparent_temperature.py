import numpy as np
from numpy.testing import assert_allclose

from forecasting.features.apparent_temperature import apparent_temperature


def test_values_worked_from_tabulated_vapour_pressures():
    # Saturated air holds 42.4 hPa at 30 degrees and 6.1 hPa at 0.
    expected = [32.1 + 0.2 * 0.5 * 42.4 - 1.3 - 2.7, 0.2 * 6.1 - 6.5 - 2.7, np.nan]

    assert_allclose(apparent_temperature([30, 0, 20], [50, 100, np.nan], [2, 10, 1]), expected, atol=0.02)
