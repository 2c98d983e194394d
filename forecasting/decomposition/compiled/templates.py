"""The pair counting behind sample entropy."""

import numba
import numpy as np
from numpy.typing import NDArray


@numba.njit(cache=True, nogil=True)
def count_matches(series: NDArray[np.float64], tolerance: float) -> tuple[int, int]:
    """Pairs of positions from which the series stays within `tolerance` of itself for two points, and for three."""
    two = three = 0
    for i in range(len(series) - 3):
        first, second, third, later = series[i], series[i + 1], series[i + 2], series[i + 1 :]
        for j in range(len(later) - 2):
            close = (abs(later[j] - first) <= tolerance) & (abs(later[j + 1] - second) <= tolerance)
            two += close
            three += close & (abs(later[j + 2] - third) <= tolerance)
    return two, three
