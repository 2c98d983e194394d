"""Blend calibrated members by the weights, and stretch the blend by the factor, that did best on unseen origins."""

from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np

_MAX_ROWS = 6_000
_MOVES = (0.2, 0.1, 0.05, 0.025)
_CHANCE_STRETCH = 0.3
_STRETCH_LIMITS = (0.5, 4.0)


def pinball_loss(quantiles: np.ndarray, actual: np.ndarray, levels: tuple[float, ...]) -> np.ndarray:
    """The mean over levels, which are the last axis of `quantiles`."""
    errors = actual[..., None] - quantiles
    return (errors @ np.array(levels, errors.dtype) - np.minimum(errors, 0).sum(-1)) / len(levels)


@dataclass(frozen=True)
class Blend:
    weights: tuple[float, ...]
    stretch: float = 1.0

    def apply(self, members: np.ndarray, levels: tuple[float, ...]) -> np.ndarray:
        """(M, ..., Q) to (..., Q). Where a member has no forecast, the others share its weight."""
        return stretched(_mix(members, np.array(self.weights)), self.stretch, levels)

    def updated(self, members: np.ndarray, actual: np.ndarray, levels: tuple[float, ...], trust: float) -> Self:
        """The blend after seeing (M, N, H, Q) forecasts of (N, H). This one counts as `trust` origins of evidence."""
        usable = ~np.isnan(actual) & ~np.isnan(members[..., 0]).all(0)
        if not (origins := np.count_nonzero(usable.any(axis=1))):
            return self
        rows = np.flatnonzero(usable)
        if len(rows) > _MAX_ROWS:
            rows = np.random.default_rng(0).permutation(rows)[:_MAX_ROWS]
        members, actual = members.reshape(len(members), -1, len(levels))[:, rows], actual.ravel()[rows]
        weights = _best_weights(members, actual, levels, np.array(self.weights), trust / origins)
        stretch = covering_stretch(_mix(members, weights), actual, levels)
        # A small change in the errors' size is probably chance, and a large one is not.
        evidence = origins * (1 + (np.log(stretch / self.stretch) / _CHANCE_STRETCH) ** 2 * origins / trust)
        share = evidence / (evidence + trust)
        return type(self)(tuple(weights.tolist()), float(stretch**share * self.stretch ** (1 - share)))


def stretched(quantiles: np.ndarray, factor: np.ndarray | float, levels: tuple[float, ...]) -> np.ndarray:
    median = quantiles[..., levels.index(0.5), None]
    return median + (quantiles - median) * factor


def covering_stretch(quantiles: np.ndarray, actual: np.ndarray, levels: tuple[float, ...]) -> float:
    """The factor at which 80% of the readings lie between the first and the last decile."""
    low, median, high = (quantiles[:, levels.index(level)] for level in (0.1, 0.5, 0.9))
    reach = np.where(actual > median, high - median, median - low)
    return float(np.clip(np.quantile(np.abs(actual - median) / (reach + 1e-6), 0.8), *_STRETCH_LIMITS))


def _mix(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if not np.isnan(members[..., 0]).any():
        return np.tensordot(weights.astype(members.dtype), members, 1)
    shares = (~np.isnan(members[..., :1])) * (weights + 1e-9).reshape(-1, *[1] * (members.ndim - 1)).astype(
        members.dtype
    )
    return (np.nan_to_num(members) * shares).sum(0) / shares.sum(0)


def _best_weights(
    members: np.ndarray, actual: np.ndarray, levels: tuple[float, ...], start: np.ndarray, doubt: float
) -> np.ndarray:
    """Move weight between pairs of members while that helps; a useless member ends at exactly zero."""
    first_loss = pinball_loss(_mix(members, start), actual, levels).mean() + 1e-12

    def cost(weights: np.ndarray) -> float:
        return (
            pinball_loss(_mix(members, weights), actual, levels).mean() / first_loss
            + 0.1 * doubt * ((weights - start) ** 2).sum()
        )

    weights, best = start, cost(start)
    for move in _MOVES:
        improved = True
        while improved:
            improved = False
            for giver, taker in permutations(range(len(start)), 2):
                if not (amount := min(move, weights[giver])):
                    continue
                trial = weights.copy()
                trial[giver] -= amount
                trial[taker] += amount
                if (trial_cost := cost(trial)) < best - 1e-6:
                    weights, best, improved = trial, trial_cost, True
    return weights
