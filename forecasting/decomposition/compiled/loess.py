"""LOESS on evenly spaced points without robustness weights: a fixed linear filter, with its own weights at the ends."""

from functools import lru_cache

import numba
import numpy as np
from numpy.typing import NDArray


def loess(rows: NDArray[np.float64], span: int, reach: int = 0) -> NDArray[np.float64]:
    """Smooth each row by local lines through `span` points, and extrapolate it by `reach` points at both ends."""
    length = rows.shape[1]
    smoothed = np.zeros((len(rows), length + 2 * reach))
    _apply(np.ascontiguousarray(rows), *_filters(length, span, reach), smoothed)
    return smoothed


@lru_cache(maxsize=16)
def _filters(length: int, span: int, reach: int) -> tuple[NDArray[np.float64], ...]:
    """Weights for the start (taps x positions), the interior (taps) and the end, by the rules of Cleveland's code."""
    width = min(span, length)
    taps = np.arange(width)[:, np.newaxis]
    positions = np.arange(-reach, width // 2 + 1)
    radius = np.maximum(positions, width - 1 - positions) + (span - width) // 2
    distance = np.abs(taps - positions) / radius
    weights = np.where(distance <= 0.001, 1.0, np.where(distance <= 0.999, (1 - distance**3) ** 3, 0.0))
    weights /= weights.sum(axis=0)
    centre = (weights * taps).sum(axis=0)
    variance = (weights * (taps - centre) ** 2).sum(axis=0)
    sloped = np.sqrt(variance) > 0.001 * (length - 1)
    weights *= 1 + (taps - centre) * np.divide(positions - centre, variance, out=np.zeros_like(centre), where=sloped)
    start = weights[:, :-1]
    return start.copy(), weights[:, -1].copy(), start[::-1, ::-1].copy()


@numba.njit(cache=True, nogil=True)
def _apply(
    rows: NDArray[np.float64],
    start: NDArray[np.float64],
    interior: NDArray[np.float64],
    end: NDArray[np.float64],
    smoothed: NDArray[np.float64],
) -> None:
    width, edge = start.shape
    inner = smoothed.shape[1] - 2 * edge
    for row in range(len(rows)):
        head, body, tail = smoothed[row, :edge], smoothed[row, edge:], smoothed[row, edge + inner :]
        # Tap by tap, so that the loops vectorise without reordering any sum.
        for tap in range(width):
            shifted, weight = rows[row, tap:], interior[tap]
            for i in range(inner):
                body[i] += weight * shifted[i]
            early, late = shifted[0], shifted[rows.shape[1] - width]
            for i in range(edge):
                head[i] += start[tap, i] * early
            for i in range(edge):
                tail[i] += end[tap, i] * late
