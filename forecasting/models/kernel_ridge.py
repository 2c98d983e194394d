"""A least-squares support vector machine: ridge regression on a radial kernel, with a fixed number of centres."""

from dataclasses import dataclass, replace

import numpy as np

from forecasting.models.member import Fit, Samples

_FOLDS, _CENTRES, _MAX_ROWS = 4, 400, 20_000
_PENALTIES = (0.01, 0.1, 1, 10, 100)
_CHUNK_ORIGINS = 32


@dataclass(frozen=True)
class KernelRidgePredictor:
    names: tuple[str, ...]
    mean: np.ndarray
    spread: np.ndarray
    centres: np.ndarray  # (M, F), standardised
    coefficients: np.ndarray  # (M + 1,), the bias last

    def rows(self, samples: Samples) -> np.ndarray:
        return np.clip((samples.table.matrix(self.names) - self.mean) / self.spread, -8, 8)

    def kernel(self, rows: np.ndarray) -> np.ndarray:
        """(..., F) to (..., M + 1)"""
        distances = (rows**2).sum(-1, keepdims=True) - 2 * rows @ self.centres.T + (self.centres**2).sum(-1)
        kernel = np.exp(distances / (-4 * len(self.names)))
        return np.concatenate([kernel, np.ones_like(kernel[..., :1])], axis=-1)

    def gaps(self, rows: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        chunks = np.array_split(rows, -(-len(rows) // _CHUNK_ORIGINS))
        return np.concatenate([self.kernel(chunk) @ coefficients for chunk in chunks]).astype(np.float32)

    def predict(self, samples: Samples) -> np.ndarray:
        return samples.table.to_load(self.gaps(self.rows(samples), self.coefficients)[..., None])


class KernelRidge:
    def fit(self, samples: Samples, seed: int) -> Fit:
        names, gap, folds = tuple(samples.table.columns), samples.gap, samples.folds(_FOLDS)
        chosen = np.random.default_rng(seed).permutation(np.argwhere(~np.isnan(gap)))[:_MAX_ROWS]
        origin, lead = chosen.T
        raw = samples.table.matrix(names)[origin, lead]
        shell = KernelRidgePredictor(names, raw.mean(0), raw.std(0) + np.float32(0.05), np.empty(0), np.empty(0))
        rows = shell.rows(samples)
        shell = replace(shell, centres=rows[origin, lead][:_CENTRES].astype(np.float64))
        design, wanted = shell.kernel(rows[origin, lead]), gap[origin, lead]
        ridge = np.pad(shell.kernel(shell.centres)[:, :-1], (0, 1)) + 1e-6 * np.eye(design.shape[1])

        held_out = {fold: folds[origin] == fold for fold in np.unique(folds)}
        moments = {
            fold: design[held].T @ np.column_stack([design[held], wanted[held]]) for fold, held in held_out.items()
        }
        total = np.sum(list(moments.values()), axis=0)

        def solve(moment: np.ndarray, penalty: float) -> np.ndarray:
            return np.linalg.solve(moment[:, :-1] + penalty * ridge, moment[:, -1])

        def unseen_error(penalty: float) -> float:
            errors = (
                wanted[held] - design[held] @ solve(total - moments[fold], penalty) for fold, held in held_out.items()
            )
            return sum(np.abs(error).sum() for error in errors)

        penalty, unseen = min(_PENALTIES, key=unseen_error), np.empty_like(gap)
        for fold, moment in moments.items():
            unseen[folds == fold] = shell.gaps(rows[folds == fold], solve(total - moment, penalty))
        return Fit(replace(shell, coefficients=solve(total, penalty)), samples.table.to_load(unseen[..., None]))
