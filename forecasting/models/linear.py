"""A robust ridge regression for each band of leads, pooled with its neighbours."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from forecasting.features.calendar_columns import CALENDAR, NEAR_HOLIDAYS
from forecasting.features.input_columns import is_plain_value
from forecasting.features.table import group_of
from forecasting.models.member import Fit, Samples

_FOLDS = 6
_MAX_BANDS = 72
_PENALTIES = (15, 2, 100)
_POOLING_HOURS = (1, 4)
_HALF_LIFE_ORIGINS = 500


@dataclass(frozen=True)
class LinearPredictor:
    names: tuple[str, ...]
    coefficients: np.ndarray  # (H, F + 1), the intercept last

    def predict(self, samples: Samples) -> np.ndarray:
        gaps = np.einsum("nhf,hf->nh", _design(samples, self.names), self.coefficients)
        return samples.table.to_load(gaps[..., None])


@dataclass(frozen=True)
class Linear:
    """A first pass finds the outliers and the columns that matter. In the second, each band favours the penalty and
    pooling whose errors on unseen folds are smallest."""

    def fit(self, samples: Samples, seed: int) -> Fit:
        names = tuple(filter(_acts_linearly, samples.table.columns))
        regression = _Regression(samples, names)
        choices = [(samples.overlap * penalty, hours) for penalty, hours in product(_PENALTIES, _POOLING_HOURS)]
        # The floor keeps a rare indicator, such as a holiday, from going unpenalised.
        sizes = np.sqrt(np.einsum("nhf,nhf->f", regression.design, regression.design) / regression.gap.size) + 0.05

        (first,) = regression.solve(regression.gap, choices[:1], sizes**2)
        nearby = regression.kernel(6)
        effect = (nearby / nearby.sum(1, keepdims=True)) @ (first * sizes) ** 2
        irrelevance = 1.5 / (effect / (effect.mean(-1, keepdims=True) + 1e-12) + 0.5)
        solutions = regression.solve(regression.gap - regression.unseen(first), choices, sizes**2 * irrelevance)

        unseen = np.stack([regression.unseen(solution) for solution in solutions])
        shares = regression.shares(unseen)
        coefficients = np.einsum("cfh,ch->hf", regression.by_lead(solutions[:, -1].transpose(0, 2, 1)), shares)
        effects = (np.abs(coefficients) * regression.design.std(0)).mean(0)[:-1]
        return Fit(
            LinearPredictor(names, coefficients),
            samples.table.to_load(np.einsum("cnh,ch->nh", unseen, shares)[..., None]),
            dict(zip(names, effects.tolist(), strict=True)),
        )


class _Regression:
    """Solutions are (folds + 1, bands, F + 1): one that leaves out each fold, and last the one on everything."""

    def __init__(self, samples: Samples, names: tuple[str, ...]) -> None:
        grid, gap, columns = samples.windows.grid, samples.gap, samples.table.columns
        count, horizon = gap.shape
        self.design, self.gap, self.folds = _design(samples, names), np.nan_to_num(gap), samples.folds(_FOLDS)
        # An imagined day without any effect, lest a shock on the only day after a holiday pass for that day's effect.
        self.doubt = samples.overlap * np.isin([*map(group_of, names), ""], (CALENDAR, NEAR_HOLIDAYS))
        self.width = max(grid.steps_in(1), -(-horizon // _MAX_BANDS))
        self.starts = np.arange(0, horizon, self.width)
        self.hours = self.starts * min(grid.step.longest_minutes / 60, 1)
        self.counts = ~np.isnan(gap) * 0.5 ** (np.arange(count)[::-1, None] / _HALF_LIFE_ORIGINS)
        spread = columns["spread/lately"] + columns["spread/of the kind"] + 1e-6
        self.calm = np.sqrt(spread.mean(0) / (spread + 0.5 * spread.mean(0)))

    def kernel(self, hours: float) -> np.ndarray:
        # The first leads follow the newest readings closely, so they borrow least.
        reach = hours * np.minimum(1, (np.minimum.outer(self.hours, self.hours) + 0.5) / 6)
        return np.exp(-np.abs(np.subtract.outer(self.hours, self.hours)) / reach)

    def solve(self, errors: np.ndarray, choices: list[tuple[int, int]], penalties: np.ndarray) -> np.ndarray:
        """A solution for each choice, with rows weighted down as Huber's loss would for these errors."""
        size = np.abs(errors)
        typical = (size * self.counts).sum(0) / (self.counts.sum(0) + 1e-6) + 1e-6
        weights = self.calm / np.maximum(size / (1.2 * typical), 1)
        moments = self._moments(self.counts * weights * (0.8 / weights.mean() / self.width))
        solutions = []
        for strength, hours in choices:
            kernel = self.kernel(hours)
            pooled = (kernel @ moments.reshape(*moments.shape[:2], -1)).reshape(moments.shape)
            ridge = (strength * penalties + np.outer(kernel.sum(1), self.doubt))[..., None] * np.eye(len(self.doubt))
            solutions.append(np.linalg.solve(pooled[..., :-1, :-1] + ridge, pooled[..., :-1, -1:])[..., 0])
        return np.stack(solutions, dtype=np.float32)

    def unseen(self, solution: np.ndarray) -> np.ndarray:
        """(N, H) each origin's gap by the solution that left its fold out."""
        every_fold = self.design.transpose(1, 0, 2) @ self.by_lead(solution[:-1].transpose(2, 0, 1)).transpose(2, 0, 1)
        return every_fold[:, np.arange(len(self.folds)), self.folds].T

    def shares(self, unseen: np.ndarray) -> np.ndarray:
        """(choices, H) soft weights, since picking the single best would follow noise."""
        losses = np.add.reduceat((np.abs(self.gap - unseen) * self.counts).sum(1), self.starts, axis=1) @ self.kernel(3)
        shares = np.exp(-30 * losses / (losses.min(0) + 1e-9) + 30) + 1e-30
        return self.by_lead(shares / shares.sum(0)).astype(np.float32)

    def by_lead(self, by_band: np.ndarray) -> np.ndarray:
        return np.repeat(by_band, self.width, axis=-1)[..., : self.gap.shape[1]]

    def _moments(self, weights: np.ndarray) -> np.ndarray:
        """(folds + 1, bands, F + 2, F + 2) weighted cross-products of the design with the target appended."""
        size = self.design.shape[-1] + 1
        moments = np.zeros((_FOLDS + 1, len(self.starts), size, size))
        for fold in np.unique(self.folds):
            rows = self.folds == fold
            weighted = np.dstack([self.design[rows], self.gap[rows]]) * np.sqrt(
                weights[rows, :, None], dtype=np.float32
            )
            for band, start in enumerate(self.starts):
                flat = weighted[:, start : start + self.width].reshape(-1, size)
                moments[fold, band] = flat.T @ flat
        return moments.sum(0) - moments


def _acts_linearly(name: str) -> bool:
    # An input's plain value drifts with the season, and a line through it would extrapolate that drift.
    return not is_plain_value(name) and (group_of(name) != "spread" or name.endswith("q50"))


def _design(samples: Samples, names: tuple[str, ...]) -> np.ndarray:
    return samples.table.extended({"intercept": np.ones((1, 1))}).matrix((*names, "intercept"))
