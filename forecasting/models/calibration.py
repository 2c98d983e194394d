"""Turn a member's forecast into quantiles, by quantile regression on the errors that it made on unseen origins."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forecasting.features.load_columns import ANALOGUE_LEVELS
from forecasting.features.profiles import mean_of, moving_mean, or_else
from forecasting.features.table import Table
from forecasting.models.member import Samples

_MAX_ROWS = 12_000
_ITERATIONS = 12
_RIDGE_ORIGINS, _FEW_ORIGINS = 1.8, 40
_POOLED_ORIGINS = 4


@dataclass(frozen=True)
class Calibration:
    """Each level is the member's median plus a weighted sum of signs of uncertainty, so width follows the situation."""

    lead_errors: np.ndarray  # (1, H) the usual size of the error
    coefficients: np.ndarray  # (Q, G)

    @classmethod
    def fit(cls, samples: Samples, unseen: np.ndarray, seed: int) -> Self:
        gaps = _as_gaps(samples.table, unseen)
        errors = samples.gap - samples.median(gaps)
        usable = ~np.isnan(errors)
        origins, lead_errors = int(usable.any(axis=1).sum()), _lead_errors(samples, errors)
        shared, own = _signs(samples, gaps, lead_errors)
        rows = np.random.default_rng(seed).permutation(np.flatnonzero(usable))[:_MAX_ROWS]
        errors, shared, own = errors.ravel()[rows], *(part.reshape(errors.size, -1)[rows] for part in (shared, own))

        # With few origins, stay near the member's own quantiles or, without any, near its plain errors by lead.
        # A few weeks are one spell of weather or orders, so they count for even less than their number.
        evidence = max(origins, 1) / samples.overlap
        strength = _RIDGE_ORIGINS / evidence * (1 + (_FEW_ORIGINS / evidence) ** 3)
        coefficients = np.zeros((len(samples.levels), shared.shape[1] + 2))
        coefficients[:, -1] = 1
        if origins and gaps.shape[-1] == 1:
            coefficients[:, 0] = np.quantile(errors / shared[:, 0], samples.levels) - np.median(errors / shared[:, 0])
        for index, level in enumerate(samples.levels if origins else ()):
            design = np.column_stack([shared, own[:, 2 * index : 2 * index + 2]])
            coefficients[index] = _regress(design, errors, level, coefficients[index], strength)
        # Uncertainty must not move the median: after a level shift it would add what the final fit has learned too.
        coefficients[:, :-2] -= coefficients[samples.levels.index(0.5), :-2]
        return cls(lead_errors, coefficients.astype(np.float32))

    def apply(self, samples: Samples, forecast: np.ndarray) -> np.ndarray:
        """(N, H, Q) ordered quantiles of the gap."""
        gaps = _as_gaps(samples.table, forecast)
        shared, own = _signs(samples, gaps, self.lead_errors)
        offsets = shared @ self.coefficients[:, :-2].T + (own * self.coefficients[:, -2:]).sum(-1)
        return np.sort(samples.median(gaps)[..., None] + offsets, axis=-1)


def _as_gaps(table: Table, forecast: np.ndarray) -> np.ndarray:
    return (forecast - table.baseline[..., None]) / table.scale[..., None]


def _lead_errors(samples: Samples, errors: np.ndarray) -> np.ndarray:
    grid, size = samples.windows.grid, np.abs(errors)
    reach = round(30 / grid.step.longest_minutes)
    overall = np.nan_to_num(mean_of(size.reshape(1, -1)))
    by_lead = or_else(moving_mean(mean_of(size, axis=0), reach, reach), overall)
    pooled = _POOLED_ORIGINS / (_POOLED_ORIGINS + np.count_nonzero(~np.isnan(size).all(axis=1)))
    return ((1 - pooled) * by_lead + pooled * overall + 1e-6).astype(np.float32)


def _signs(samples: Samples, gaps: np.ndarray, lead_errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Signs shared by all levels (N, H, G - 2), and two for each level (N, H, Q, 2)."""
    table, median = samples.table, samples.median(gaps)
    columns = table.columns
    # Errors grow quickly over the first hours, and slowly after them.
    hours = np.arange(1, median.shape[1] + 1) * min(samples.windows.grid.step.longest_minutes / 60, 1)
    grown, usual = 1 - np.exp(-hours / 3, dtype=np.float32), columns["spread/of the kind"]
    special = free = np.zeros((1, 1), np.float32)
    if samples.windows.grid.has_days:
        special, free = columns["holidays/holiday"] + columns["holidays/bridge"], columns["calendar/free"]
    signs = [
        lead_errors,
        usual * grown,
        columns["spread/lately"] * grown,
        columns["spread/last day"] * lead_errors,
        columns["spread/roughness"],
        np.maximum(median, 0) * grown,
        np.maximum(-median, 0) * grown,
        special * lead_errors,
        free * lead_errors,
    ]
    to_levels = np.stack([np.interp(samples.levels, ANALOGUE_LEVELS, row) for row in np.eye(len(ANALOGUE_LEVELS))])

    def at_levels(prefix: str) -> np.ndarray:
        return table.matrix(f"{prefix} q{100 * level:.0f}" for level in ANALOGUE_LEVELS) @ to_levels.astype(np.float32)

    if "input:text/change" in columns:
        gaps = gaps + at_levels("input:text/doubt")  # an announced change may not come
    own = np.broadcast_arrays(at_levels("spread/analogue") - median[..., None], gaps - median[..., None])
    return np.stack(np.broadcast_arrays(*signs), axis=-1, dtype=np.float32), np.stack(own, axis=-1)


def _regress(design: np.ndarray, errors: np.ndarray, level: float, prior: np.ndarray, strength: float) -> np.ndarray:
    """Minimise the pinball loss, with a ridge towards `prior`, by reweighted least squares."""
    size = max(float(np.abs(errors).mean()), 1e-6)
    ridge = np.diag(strength * ((design**2).mean(0, dtype=np.float64) + 0.02 * size**2) / size)
    pull, coefficients = (level - 0.5) * design.mean(0) + ridge @ prior, prior
    for _ in range(_ITERATIONS):
        weighted = design.T * (0.5 / np.maximum(np.abs(errors - design @ coefficients.astype(np.float32)), 0.03 * size))
        coefficients = np.linalg.solve(weighted @ design / len(errors) + ridge, weighted @ errors / len(errors) + pull)
    return coefficients
