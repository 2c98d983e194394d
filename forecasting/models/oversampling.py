"""Synthetic samples of rare day types: k-means on mean load, then SyMProD (Kunakorntum et al., 2020)."""

import warnings
from dataclasses import dataclass

import numpy as np

from forecasting.features.profiles import mean_of, or_else

_DAY_TYPES = 6
_IMBALANCE = 3  # the commonest type ends at most this many times as common as any other
_NEIGHBOURS = 7
_NOISE = 3.0  # standard deviations
_MARGINS = (1.25, 1.0, 0.5, 0.0)  # how much nearer to its own type than to others a sample must be, relaxed in turn
_CURVE_POINTS = 24


@dataclass(frozen=True)
class Blends:
    """Each of M synthetic samples is a weighted mean of real ones of one type."""

    rows: np.ndarray  # (M, K)
    weights: np.ndarray  # (M, K)

    def appended(self, values: np.ndarray, among: np.ndarray) -> np.ndarray:
        """`values`, followed by the blends of `values[among]`."""
        blends = np.einsum("mk,mk...->m...", self.weights.astype(np.float32), values[among[self.rows]])
        return np.concatenate([values, blends])


def balance(load: np.ndarray, seed: int) -> Blends:
    """`load` (N, H) is what followed each origin."""
    level = mean_of(load)
    curves = or_else(load, level)[:, :: max(1, load.shape[1] // _CURVE_POINTS)].astype(np.float64)
    curves = (curves - curves.mean()) / (curves.std() or 1.0)
    types, random = day_types(level[:, 0], seed), np.random.default_rng(seed)
    counts = np.bincount(types)
    blends = [Blends(np.empty((0, _NEIGHBOURS + 1), np.intp), np.empty((0, _NEIGHBOURS + 1)))]
    for kind, count in enumerate(counts):
        if count >= 2 and (lacking := -(-counts.max() // _IMBALANCE) - count) > 0:
            blends.append(symprod(curves, types == kind, lacking, random))
    return Blends(np.concatenate([one.rows for one in blends]), np.concatenate([one.weights for one in blends]))


def day_types(level: np.ndarray, seed: int) -> np.ndarray:
    from scipy.cluster.vq import kmeans2

    standardised = (level.astype(np.float64) - level.mean()) / (level.std() or 1.0)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        count = min(_DAY_TYPES, len(np.unique(standardised)))
        return kmeans2(standardised, count, iter=30, minit="++", rng=seed)[1]


def symprod(points: np.ndarray, is_minority: np.ndarray, count: int, random: np.random.Generator) -> Blends:
    """Blends around the minority points that lie deepest in their own class."""
    from scipy.spatial.distance import cdist

    minority, majority = (_without_noise(points, np.flatnonzero(side)) for side in (is_minority, ~is_minority))
    within, across = cdist(points[minority], points[minority]), cdist(points[minority], points[majority])
    closeness = _closeness(within)
    np.fill_diagonal(within, np.inf)
    own = _pull(within, closeness, min(_NEIGHBOURS, len(minority) - 1))
    other = _pull(across, _closeness(cdist(points[majority], points[majority])), _NEIGHBOURS)
    kept = next(rows for margin in _MARGINS if len(rows := np.flatnonzero(own >= margin * other)) >= 2)

    odds = (own[kept] + 1) / (other[kept] + 1)
    references = random.choice(kept, count, p=odds / odds.sum())
    nearest = np.argsort(within[references][:, kept], axis=1, kind="stable")
    rows = np.column_stack([references, kept[nearest[:, np.arange(_NEIGHBOURS) % (len(kept) - 1)]]])
    weights = random.random(rows.shape) * (closeness[rows] + 1e-6)
    return Blends(minority[rows], weights / weights.sum(axis=1, keepdims=True))


def _without_noise(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    usual = (np.abs(points[rows] - points[rows].mean(0)) <= _NOISE * points[rows].std(0) + 1e-9).all(axis=1)
    return rows[usual] if usual.sum() >= 2 else rows


def _closeness(distances: np.ndarray) -> np.ndarray:
    inverse = 1 / (distances.sum(axis=1) + 1e-9)
    return (inverse - inverse.min()) / np.ptp(inverse) if np.ptp(inverse) else np.ones_like(inverse)


def _pull(distances: np.ndarray, closeness: np.ndarray, neighbours: int) -> np.ndarray:
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :neighbours]
    return (closeness[nearest] / (np.take_along_axis(distances, nearest, axis=1) + 1)).mean(axis=1)
