"""What a model is given and what it must return. Shapes are those of `forecasting.windows`; Q counts levels."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from forecasting.features.table import Table
from forecasting.windows import Windows


@dataclass(frozen=True)
class Samples:
    """N origins, oldest first, with the selected inputs only."""

    windows: Windows
    table: Table
    inputs: tuple[str, ...]
    components: np.ndarray | None  # (N, C, W) of each origin's newest W readings, in the unit of the load
    levels: tuple[float, ...]

    @property
    def gap(self) -> np.ndarray:
        """(N, H) the target in the table's terms; NaN where there is no good reading."""
        return self.table.gap(self.windows.target)

    @property
    def overlap(self) -> int:
        """How many origins forecast the same step, and so repeat each other's evidence."""
        first = self.windows.first
        return max(1, round(self.windows.horizon / np.median(np.diff(first)))) if len(first) > 1 else 1

    def median(self, forecast: np.ndarray) -> np.ndarray:
        """(N, H) of quantiles or of a point forecast."""
        return forecast[..., self.levels.index(0.5) if forecast.shape[-1] > 1 else 0]

    def folds(self, count: int) -> np.ndarray:
        """(N,) a fold for each origin. Runs of neighbours stay together, since they share errors and targets."""
        windows = self.windows
        run = max(7 * windows.grid.cycle if windows.grid.has_days else 6, 3 * windows.horizon)
        run = min(run, max(1, np.ptp(windows.first) // (2 * count)))
        runs = np.unique((windows.first[-1] - windows.first) // run, return_inverse=True)[1]
        return runs % count


class Predictor(Protocol):
    """A fitted member: a dataclass that `forecasting.storage` can store."""

    def predict(self, samples: Samples) -> np.ndarray:
        """(N, H, Q) at `samples.levels`, or (N, H, 1) for a point forecast, in the unit of the load."""


@dataclass(frozen=True)
class Fit:
    """`unseen` is like `predict`, by fits that did not learn from that origin; NaN for origins without one."""

    predictor: Predictor
    unseen: np.ndarray
    importances: dict[str, float] = field(default_factory=dict)  # by column of the table


class Member(Protocol):
    def fit(self, samples: Samples, seed: int) -> Fit: ...
