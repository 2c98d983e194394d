"""How warm the weather feels: one input in place of temperature, humidity and wind."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def apparent_temperature(
    celsius: ArrayLike, humidity_percent: ArrayLike, wind_metres_per_second: ArrayLike
) -> NDArray[np.float64]:
    """Steadman's formula, in degrees Celsius. A missing value in any input gives a missing result."""
    air = np.asarray(celsius, dtype=np.float64)
    humidity = np.asarray(humidity_percent, dtype=np.float64) / 100
    vapour_hectopascals = 6.105 * humidity * np.exp(17.27 * air / (237.7 + air))
    return 1.07 * air + 0.2 * vapour_hectopascals - 0.65 * np.asarray(wind_metres_per_second, dtype=np.float64) - 2.7
