"""Turn a member's forecast into quantiles, by quantile regression on the errors that it made on unseen origins."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forecasting.features.load_columns import ANALOGUE_LEVELS
from forecasting.models.member import Samples

_MAX_ROWS = 12_000
_ITERATIONS = 12
_ORIGINS_OF_DOUBT = 12


@dataclass(frozen=True)
class Calibration:
    """Each level is the member's median plus a weighted sum of signs of uncertainty, so width follows the situation."""

    coefficients: np.ndarray  # (Q, G)

    @classmethod
    def fit(cls, samples: Samples, unseen: np.ndarray, seed: int) -> Self:
        median, shared, own = _signs(samples, unseen)
        errors = samples.gap - median
        usable = ~np.isnan(errors)
        origins = np.count_nonzero(usable.any(axis=1))
        rows = np.random.default_rng(seed).permutation(np.flatnonzero(usable))[:_MAX_ROWS]
        errors, shared, own = errors.ravel()[rows], *(part.reshape(errors.size, -1)[rows] for part in (shared, own))
        size = max(float(np.abs(errors).mean()), 1e-6) if len(rows) else 1.0
        coefficients = np.zeros((len(samples.levels), shared.shape[1] + 2))
        for index, level in enumerate(samples.levels):
            design = np.column_stack([shared, own[:, 2 * index : 2 * index + 2]])
            # With few origins, stay near the member's own quantiles or, without any, near the plain errors.
            if unseen.shape[-1] > 1:
                coefficients[index, -1] = 1
            elif len(rows):
                coefficients[index, 0] = np.quantile(errors, level) - np.median(errors)
            if len(rows):
                coefficients[index] = _regress(
                    design, errors, level, coefficients[index], size, _ORIGINS_OF_DOUBT / origins
                )
        return cls(coefficients.astype(np.float32))

    def apply(self, samples: Samples, forecast: np.ndarray) -> np.ndarray:
        """(N, H, Q) ordered quantiles of the gap."""
        median, shared, own = _signs(samples, forecast)
        offsets = shared @ self.coefficients[:, :-2].T + (own * self.coefficients[:, -2:]).sum(-1)
        return np.sort(median[..., None] + offsets, axis=-1)


def _signs(samples: Samples, forecast: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The median (N, H), signs shared by all levels (N, H, G - 2), and two for each level (N, H, Q, 2)."""
    table, levels = samples.table, np.array(samples.levels)
    gaps = (forecast - table.baseline[..., None]) / table.scale[..., None]
    median = gaps[..., samples.levels.index(0.5) if gaps.shape[-1] > 1 else 0]
    columns = table.columns
    # Errors grow quickly over the first hours, and slowly after them.
    hours = np.arange(1, median.shape[1] + 1) * min(samples.windows.grid.step.longest_minutes / 60, 1)
    early, usual = np.exp(-hours / 3, dtype=np.float32), columns["spread/of the kind"]
    special = columns.get("holidays/holiday", 0) + columns.get("holidays/bridge", 0)
    signs = [
        np.float32(1),
        early,
        columns["calendar/lead"],
        usual,
        usual * early,
        usual * columns["calendar/lead"],
        columns["spread/lately"],
        columns["spread/last day"],
        columns["spread/roughness"],
        np.maximum(median, 0),
        np.maximum(-median, 0),
        special * usual,
    ]
    analogues = table.matrix(f"spread/analogue q{100 * level:.0f}" for level in ANALOGUE_LEVELS)
    to_levels = np.stack([np.interp(levels, ANALOGUE_LEVELS, row) for row in np.eye(len(ANALOGUE_LEVELS))])
    own = np.broadcast_arrays(analogues @ to_levels.astype(np.float32) - median[..., None], gaps - median[..., None])
    return median, np.stack(np.broadcast_arrays(*signs), axis=-1, dtype=np.float32), np.stack(own, axis=-1)


def _regress(
    design: np.ndarray, errors: np.ndarray, level: float, prior: np.ndarray, size: float, doubt: float
) -> np.ndarray:
    """Minimise the pinball loss, with a ridge towards `prior`, by reweighted least squares."""
    ridge = np.diag(doubt * 0.15 * ((design**2).mean(0) + 1e-3 * size**2) / size)
    pull, coefficients = (level - 0.5) * design.mean(0) + ridge @ prior, prior
    for _ in range(_ITERATIONS):
        weighted = design.T * (0.5 / np.maximum(np.abs(errors - design @ coefficients.astype(np.float32)), 0.05 * size))
        coefficients = np.linalg.solve(weighted @ design / len(errors) + ridge, weighted @ errors / len(errors) + pull)
    return coefficients
