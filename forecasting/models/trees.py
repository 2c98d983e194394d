"""Gradient-boosted trees: one booster a fold, each scored on what it did not see, and their mean as the forecast."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from forecasting.models.member import Fit, Samples

_FOLDS, _ROUNDS, _MAX_ROWS = 3, 150, 30_000


@dataclass(frozen=True)
class TreesPredictor:
    names: tuple[str, ...]
    boosters: tuple[str, ...]  # in LightGBM's own text format

    @cached_property
    def _loaded(self) -> list[Any]:
        import lightgbm

        return [lightgbm.Booster(model_str=text) for text in self.boosters]

    def predict(self, samples: Samples) -> np.ndarray:
        rows = samples.table.matrix(self.names).reshape(-1, len(self.names))
        gaps = np.mean([booster.predict(rows, num_threads=1) for booster in self._loaded], axis=0)
        return samples.table.to_load(gaps.reshape(len(samples.windows), -1, 1).astype(np.float32))


class Trees:
    def fit(self, samples: Samples, seed: int) -> Fit:
        import lightgbm

        names, gap = tuple(samples.table.columns), samples.gap
        count, horizon = gap.shape
        rows, gap = samples.table.matrix(names).reshape(-1, len(names)), gap.ravel()
        folds = np.repeat(samples.folds(_FOLDS), horizon)
        # Neighbouring steps repeat each other, so a sample of rows teaches nearly as much as all.
        usable = np.flatnonzero(~np.isnan(gap))
        chosen = np.sort(np.random.default_rng(seed).permutation(usable)[:_MAX_ROWS])
        typical = max(float(np.abs(gap[chosen]).mean()), 1e-6)
        settings = {
            "objective": "huber",
            "alpha": 0.5 * typical,
            "learning_rate": 0.16,
            "num_leaves": 24,
            "min_data_in_leaf": int(np.clip(1.5 * len(chosen) / count, 5, 60)),
            "feature_fraction": 0.35,
            "extra_trees": True,
            "lambda_l2": 10,
            "max_bin": 63,
            "force_col_wise": True,
            "deterministic": True,
            "num_threads": 1,
            "seed": seed,
            "verbosity": -1,
        }
        recency = 0.5 ** ((count - chosen // horizon) / 700)
        binned = lightgbm.Dataset(rows[chosen], gap[chosen], weight=recency, params=settings).construct()
        unseen, boosters, gains = np.zeros(len(rows), np.float32), [], np.zeros(len(names))
        for fold in np.unique(folds):
            booster = lightgbm.train(settings, binned.subset(np.flatnonzero(folds[chosen] != fold).tolist()), _ROUNDS)
            unseen[folds == fold] = booster.predict(rows[folds == fold], num_threads=1)
            boosters.append(booster.model_to_string())
            gains += booster.feature_importance("gain")
        return Fit(
            TreesPredictor(names, tuple(boosters)),
            samples.table.to_load(unseen.reshape(count, horizon, 1)),
            dict(zip(names, gains.tolist(), strict=True)),
        )
