"""What a recipe decomposes, with which settings, and what its members do with the components."""

from dataclasses import dataclass
from typing import Literal

from forecasting.errors import InputError
from forecasting.models.setting import Decomposed, check_settings, setting


@dataclass(frozen=True)
class Split:
    """What a recipe decomposes at each origin, and how."""

    of: Decomposed = setting(
        "load",
        "The load, its gap to the usual load, the load and each kept input, or the residuals of an ARIMA. "
        "With residuals, the members learn what that ARIMA's forecast leaves, with or without a decomposition.",
    )
    periods: int = setting(7, "The window, in days or, for longer steps, in weeks or years.", (2, 42))
    modes: int = setting(4, "Of the EMD family or, where there is one, of the VMD.", (1, 20))
    alpha: float = setting(962.0, "Of VMD: the larger, the narrower each mode's band.", (1, 100_000))
    tuner: Literal["lemmings", "whales", "none"] = setting("none", "Chooses VMD's modes and alpha in their place.")
    agents: int = setting(12, "Of the tuner.", (2, 500))
    stl_periods: int = setting(1, "Periods in STL's season.", (1, 21))
    stl_seasonal: int = setting(7, "Seasons over which STL smooths; an odd number.", (3, 99))
    trials: int = setting(8, "Noisy copies in EEMD, CEEMD and CEEMDAN.", (1, 2_000))
    noise: float = setting(0.2, "Of those copies, in standard deviations of the window.", (0.001, 1))
    denoise: int = setting(0, "If above 0, a network reads the sum of this many modes, not the components.", (0, 20))
    summed: bool = setting(False, "A network or ARIMA forecasts each component, and the forecasts are summed.")

    def __post_init__(self) -> None:
        check_settings(self, "split")
        if self.stl_seasonal % 2 == 0:
            raise InputError(f"split.stl_seasonal is {self.stl_seasonal}. Give an odd number.")
        if self.periods < 2 * self.stl_periods:
            raise InputError("STL needs two seasons: make split.periods at least twice split.stl_periods.")
        if self.summed and self.of != "gap":
            raise InputError('Only components of the gap sum to the forecast: split.summed needs split.of = "gap".')
        if self.denoise and self.of not in ("gap", "residuals"):
            raise InputError('split.denoise needs split.of = "gap" or "residuals".')
