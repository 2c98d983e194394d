"""What a recipe decomposes at each origin, and how."""

from dataclasses import dataclass

import numpy as np

from forecasting.decomposition import Decomposition
from forecasting.models.arima import ArimaTerms
from forecasting.models.setting import Decomposed
from forecasting.models.trailing import InputSeries, trailing_gap, trailing_load
from forecasting.windows import Windows


@dataclass(frozen=True)
class Splitter:
    """`of` is the load, its gap to the usual load, the load and each of `inputs`, or the residuals of `arima`."""

    decomposition: Decomposition | None
    length: int  # W
    of: Decomposed = "load"
    inputs: tuple[InputSeries, ...] = ()
    arima: ArimaTerms | None = None
    input_scale: float = 1.0  # brings standardised inputs to the unit of the load, which all components are in

    def series(self, windows: Windows) -> np.ndarray:
        """(N, S, W)"""
        if self.of in ("load", "inputs"):
            inputs = [self.input_scale * series(windows, self.length) for series in self.inputs if self.of == "inputs"]
            return np.stack([trailing_load(windows, self.length), *inputs], axis=1)
        gap = trailing_gap(windows, self.length)[0]
        return (self.arima.residuals(gap) if self.arima else gap)[:, None]

    def __call__(self, windows: Windows) -> np.ndarray | None:
        """(N, S x C, W) the components of each series in turn."""
        if self.decomposition is None:
            return None
        return self.decomposition(self.series(windows)).astype(np.float32).reshape(len(windows), -1, self.length)
