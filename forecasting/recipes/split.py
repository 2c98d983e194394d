"""What a recipe decomposes, with which settings, and what its members do with the components."""

from dataclasses import dataclass
from typing import Literal

from forecasting.errors import InputError

_LIMITS = {
    "periods": (2, 42),
    "modes": (1, 20),
    "alpha": (1, 100_000),
    "agents": (2, 500),
    "stl_periods": (1, 21),
    "stl_seasonal": (3, 99),
    "trials": (1, 2_000),
    "noise": (0.001, 1),
    "denoise": (0, 20),
}


@dataclass(frozen=True)
class Split:
    """`of` is the load, its gap to the usual load, the load and each kept input, or the residuals of an ARIMA.

    With "residuals", the members learn what that ARIMA's forecast leaves, with or without a decomposition.
    """

    of: Literal["load", "gap", "inputs", "residuals"] = "load"
    periods: int = 7  # in a window: days or, for longer steps, weeks or years
    modes: int = 4
    alpha: float = 962.0  # of VMD
    tuner: Literal["lemmings", "whales", "none"] = "none"  # chooses VMD's modes and alpha
    agents: int = 12  # of the tuner
    stl_periods: int = 1  # in STL's season
    stl_seasonal: int = 7
    trials: int = 8  # of EEMD, CEEMD and CEEMDAN
    noise: float = 0.2  # of those trials, in standard deviations
    denoise: int = 0  # a network reads the sum of this many modes, and not the components
    summed: bool = False  # each component is forecast, and the forecasts are summed

    def __post_init__(self) -> None:
        for name, (low, high) in _LIMITS.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"split.{name} is {getattr(self, name)}. Give a value from {low} to {high}.")
        if self.stl_seasonal % 2 == 0:
            raise InputError(f"split.stl_seasonal is {self.stl_seasonal}. Give an odd number.")
        if self.periods < 2 * self.stl_periods:
            raise InputError("STL needs two seasons: make split.periods at least twice split.stl_periods.")
        if self.summed and self.of != "gap":
            raise InputError('Only components of the gap sum to the forecast: split.summed needs split.of = "gap".')
        if self.denoise and self.of not in ("gap", "residuals"):
            raise InputError('split.denoise needs split.of = "gap" or "residuals".')
