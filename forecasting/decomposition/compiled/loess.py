"""STL's smoothers. On evenly spaced points LOESS is a fixed linear filter, with other weights at the ends."""

from functools import lru_cache

import numba
import numpy as np
from numpy.typing import NDArray

EDGE_FITS = 768  # a longer edge is fitted at this many points and interpolated, or its weights would grow as span²


def loess(rows: NDArray[np.float64], span: int, reach: int = 0) -> NDArray[np.float64]:
    """Smooth each row by local lines through `span` points, and extrapolate it by `reach` points at both ends."""
    length = rows.shape[1]
    fitted_at, start, interior, end = _filters(length, span, reach)
    fits = np.zeros((len(rows), len(fitted_at)))
    _apply(np.ascontiguousarray(rows), start, interior, end, fits)
    if len(fitted_at) == length + 2 * reach:
        return fits
    wanted = np.arange(-reach, length + reach)
    return np.array([np.interp(wanted, fitted_at, row) for row in fits]).reshape(len(rows), len(wanted))


@lru_cache(maxsize=8)
def _filters(length: int, span: int, reach: int) -> tuple[NDArray[np.float64], ...]:
    """The positions fitted, then weights for the start (taps x positions), the interior (taps) and the end.

    The thresholds are those of Cleveland's code, which statsmodels follows.
    """
    width = min(span, length)
    half, taps = width // 2, np.arange(width)[:, np.newaxis]
    edge = np.linspace(-reach, half - 1, min(half + reach, EDGE_FITS)).round()
    positions = np.append(edge, half)
    radius = np.maximum(positions, width - 1 - positions) + (span - width) // 2
    distance = np.abs(taps - positions) / radius
    weights = np.where(distance <= 0.001, 1.0, np.where(distance <= 0.999, (1 - distance**3) ** 3, 0.0))
    weights /= weights.sum(axis=0)
    centre = (weights * taps).sum(axis=0)
    variance = (weights * (taps - centre) ** 2).sum(axis=0)
    sloped = np.sqrt(variance) > 0.001 * (length - 1)
    weights *= 1 + (taps - centre) * np.divide(positions - centre, variance, out=np.zeros_like(centre), where=sloped)
    start = weights[:, :-1]
    fitted_at = np.concatenate([edge, np.arange(half, length - half), length - 1 - edge[::-1]], dtype=np.float64)
    return fitted_at, start.copy(), weights[:, -1].copy(), start[::-1, ::-1].copy()


@numba.njit(cache=True, nogil=True)
def _apply(
    rows: NDArray[np.float64],
    start: NDArray[np.float64],
    interior: NDArray[np.float64],
    end: NDArray[np.float64],
    fits: NDArray[np.float64],
) -> None:
    width, edge = start.shape
    inner = fits.shape[1] - 2 * edge
    for row in range(len(rows)):
        head, body, tail = fits[row, :edge], fits[row, edge:], fits[row, edge + inner :]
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


@numba.njit(cache=True, nogil=True, error_model="numpy")
def average_in_place(rows: NDArray[np.float64], widths: tuple[int, ...]) -> None:
    """Take moving averages one after another. Each shortens the rows by its width less one, from the end."""
    for row in rows:
        length = len(row)
        for width in widths:
            length -= width - 1
            total, share, ahead = 0.0, 1 / width, row[width - 1 :]
            for i in range(width - 1):
                total += row[i]
            leaving = 0.0
            for i in range(length):
                total += ahead[i] - leaving
                leaving = row[i]
                row[i] = total * share
