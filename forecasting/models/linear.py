"""A robust ridge regression for each lead, pooled with its neighbours."""

from dataclasses import dataclass

import numpy as np

from forecasting.features.table import group_of
from forecasting.models.member import Fit, Samples

_FOLDS = 6
_MAX_BANDS = 48


@dataclass(frozen=True)
class LinearPredictor:
    names: tuple[str, ...]
    coefficients: np.ndarray  # (H, F + 1), the intercept last

    def predict(self, samples: Samples) -> np.ndarray:
        gaps = np.einsum("nhf,hf->nh", _design(samples, self.names), self.coefficients)
        return samples.table.to_load(gaps[..., None])


@dataclass(frozen=True)
class Linear:
    """Each band of leads takes the penalty and the pooling whose errors on unseen folds are smallest."""

    penalties: tuple[float, ...] = (1, 5, 25)
    pooling_hours: tuple[float, ...] = (1, 4)
    half_life_origins: float = 500

    def fit(self, samples: Samples, seed: int) -> Fit:
        names = tuple(name for name in samples.table.columns if group_of(name) != "spread" or "q50" in name)
        design, gap, folds = _design(samples, names), samples.gap, samples.folds(_FOLDS)
        count, horizon = gap.shape
        good, gap = ~np.isnan(gap), np.nan_to_num(gap)
        width = max(samples.windows.grid.steps_in(1), -(-horizon // (3 * _MAX_BANDS)))
        bands = [slice(start, start + width) for start in range(0, horizon, width)]
        band_hours = np.arange(len(bands)) * width * min(samples.windows.grid.step.longest_minutes / 60, 1)
        recency = (0.5 ** (np.arange(count)[::-1, None] / self.half_life_origins)).astype(np.float32)
        # Indicators keep their unit size, so that a rare holiday is shrunk no more than a common one.
        sizes = np.sqrt(np.einsum("nhf,nhf->f", design, design) / gap.size) + 0.05

        errors = gap
        for choices in (
            [(self.penalties[1], self.pooling_hours[0])],
            [(p, h) for p in self.penalties for h in self.pooling_hours],
        ):
            weights = good * recency * _huber_weights(errors, good) / width
            moments = _moments(design, gap, weights, folds, bands)
            moments = np.concatenate([moments.sum(0, keepdims=True) - moments, moments.sum(0, keepdims=True)])
            solutions = [_solve(moments, band_hours, hours, penalty * sizes**2) for penalty, hours in choices]
            unseen = np.stack([_apply(design, solution, folds, width) for solution in solutions])
            losses = np.add.reduceat(
                (np.abs(gap - unseen) * good * recency).sum(1), np.arange(0, horizon, width), axis=1
            )
            losses = losses @ _kernel(band_hours, 3).T
            shares = np.exp(-100 * (losses / (losses.min(0) + 1e-9) - 1))
            shares = np.repeat(shares / shares.sum(0), width, axis=1)[:, :horizon].astype(np.float32)
            predicted = np.einsum("cnh,ch->nh", unseen, shares)
            errors = gap - predicted

        final = np.repeat(np.stack([solution[-1] for solution in solutions]), width, axis=1)[:, :horizon]
        coefficients = np.einsum("chf,ch->hf", final, shares).astype(np.float32)
        effects = (np.abs(coefficients) * design[-200:].std(0)).mean(0)[:-1]
        return Fit(
            LinearPredictor(names, coefficients),
            samples.table.to_load(predicted[..., None]),
            dict(zip(names, effects.tolist(), strict=True)),
        )


def _design(samples: Samples, names: tuple[str, ...]) -> np.ndarray:
    return samples.table.extended({"intercept": np.ones((1, 1))}).matrix((*names, "intercept"))


def _huber_weights(errors: np.ndarray, good: np.ndarray) -> np.ndarray:
    size = np.abs(errors)
    typical = (size * good).sum(0) / np.maximum(good.sum(0), 1) + 1e-6
    return (1 / np.maximum(size / (0.8 * typical), 1)).astype(np.float32)


def _moments(
    design: np.ndarray, gap: np.ndarray, weights: np.ndarray, folds: np.ndarray, bands: list[slice]
) -> np.ndarray:
    """(folds, bands, F + 2, F + 2) weighted cross-products of the design with the target appended."""
    size = design.shape[-1] + 1
    moments = np.zeros((_FOLDS, len(bands), size, size))
    for fold in np.unique(folds):
        rows = folds == fold
        weighted = np.dstack([design[rows], gap[rows]]) * np.sqrt(weights[rows], dtype=np.float32)[..., None]
        for index, band in enumerate(bands):
            flat = weighted[:, band].reshape(-1, size)
            moments[fold, index] = flat.T @ flat
    return moments


def _kernel(band_hours: np.ndarray, hours: float) -> np.ndarray:
    # The first leads follow the newest readings closely, so they borrow least.
    reach = hours * np.minimum(1, (np.minimum.outer(band_hours, band_hours) + 0.5) / 6)
    return np.exp(-np.abs(np.subtract.outer(band_hours, band_hours)) / reach)


def _solve(moments: np.ndarray, band_hours: np.ndarray, hours: float, penalty: np.ndarray) -> np.ndarray:
    pooled = (_kernel(band_hours, hours) @ moments.reshape(*moments.shape[:2], -1)).reshape(moments.shape)
    return np.linalg.solve(pooled[..., :-1, :-1] + np.diag(penalty), pooled[..., :-1, -1:])[..., 0].astype(np.float32)


def _apply(design: np.ndarray, solution: np.ndarray, folds: np.ndarray, width: int) -> np.ndarray:
    by_lead = np.repeat(solution[:-1], width, axis=1)[:, : design.shape[1]]
    every_fold = design.transpose(1, 0, 2) @ by_lead.transpose(1, 2, 0)
    return every_fold[:, np.arange(len(folds)), folds].T
