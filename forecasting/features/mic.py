"""The maximal information coefficient (Reshef et al., "Detecting Novel Associations in Large Data Sets", 2011)."""

import math

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from forecasting.errors import InputError

Cuts = NDArray[np.int64]  # rising positions in sorted order, from 0 to the number of points
FIXED_POINT_RANGE = 2**30  # entropies are 32-bit integers, whose minima vectorise and are exact


def mic(x: ArrayLike, y: ArrayLike, alpha: float = 0.6, c: float = 15) -> float:
    """Dependence of any shape, from 0 to 1, by Reshef's approximation. Pairs with a missing value are left out.

    Grids have at most n ** alpha cells, and c candidate cuts for each column. Equal values always share a cell.
    """
    first, second = np.asarray(x, dtype=np.float64), np.asarray(y, dtype=np.float64)
    if first.ndim != 1 or first.shape != second.shape:
        raise InputError(f"MIC needs two series of one length, not shapes {first.shape} and {second.shape}")
    if not (0 < alpha <= 1 and c >= 1):
        raise InputError(f"MIC needs alpha in (0, 1] and c of at least 1, not {alpha} and {c}")
    present = np.isfinite(first) & np.isfinite(second)
    first, second = first[present], second[present]
    if len(first) < 2:
        return 0.0
    cells = max(len(first) ** alpha, 4)
    return min(1.0, max(_best_grid(first, second, cells, c), _best_grid(second, first, cells, c)))


def _best_grid(x: NDArray[np.float64], y: NDArray[np.float64], cells: float, c: float) -> float:
    """The highest normalised mutual information of grids with even rows of y and freely cut columns of x."""
    points = len(x)
    x_order, y_order = np.argsort(x), np.argsort(y)
    x_ties, y_ties = _between_ties(x[x_order]), _between_ties(y[y_order])
    y_rank = np.argsort(y_order)[x_order]
    counts = np.arange(points + 1)
    unit = FIXED_POINT_RANGE / (points * math.log(points))
    n_log_n = np.rint(unit * counts * np.log(np.maximum(counts, 1))).astype(np.int32)

    best, previous = 0.0, y_ties[[0, -1]]
    for wanted_rows in range(2, int(cells / 2) + 1):
        row_cuts = _equipartition(y_ties, wanted_rows, np.empty_like(y_ties))
        if np.array_equal(row_cuts, previous):  # ties gave the same rows again, now with fewer columns allowed
            continue
        previous, rows, columns = row_cuts, len(row_cuts) - 1, int(cells / wanted_rows)
        if rows == 1:
            continue
        row_of = np.arange(rows).repeat(row_cuts[1:] - row_cuts[:-1]).take(y_rank)
        cuts = _clumps(row_of, x_ties, np.empty_like(x_ties))
        if len(cuts) - 1 > int(c * columns):
            cuts = _equipartition(cuts, int(c * columns), np.empty_like(cuts))
        entropy = np.zeros((columns + 1, len(cuts)), np.int32)
        _least_entropy(row_of, cuts.astype(np.uint32), n_log_n, np.zeros((rows, len(cuts)), np.uint32), entropy)
        information = (entropy[1, -1] - entropy[2:, -1]) / (unit * points)
        best = max(best, float(np.max(information / np.log(np.minimum(np.arange(2, columns + 1), rows)))))
    return best


def _between_ties(ordered: NDArray[np.float64]) -> Cuts:
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _equipartition(allowed: Cuts, bins: int, cuts: Cuts) -> Cuts:
    """Those of the allowed cuts that make at most `bins` bins of nearly equal size."""
    points = allowed[-1]
    cuts[0], made, wanted = 0, 1, points / bins
    for i in range(1, len(allowed) - 1):
        start = cuts[made - 1]
        if abs(allowed[i + 1] - start - wanted) >= abs(allowed[i] - start - wanted):
            cuts[made] = allowed[i]
            wanted = (points - allowed[i]) / (bins - made)
            made += 1
    cuts[made] = points
    return cuts[: made + 1]


@numba.njit(cache=True, nogil=True)
def _clumps(row_of: NDArray[np.int64], ties: Cuts, cuts: Cuts) -> Cuts:
    """The cuts worth trying: a best grid never splits a run of points that lie in one row."""
    made, previous = 0, -1
    for group in range(len(ties) - 1):
        row = row_of[ties[group]]
        for i in range(ties[group] + 1, ties[group + 1]):
            if row_of[i] != row:
                row = -1  # equal values in several rows are a clump of their own
                break
        cuts[made] = ties[group]
        made += (row != previous) | (row == -1)
        previous = row
    cuts[made] = ties[-1]
    return cuts[: made + 1]


@numba.njit(cache=True, nogil=True)
def _least_entropy(
    row_of: NDArray[np.int64],
    cuts: NDArray[np.uint32],
    n_log_n: NDArray[np.int32],
    below: NDArray[np.uint32],
    entropy: NDArray[np.int32],
) -> None:
    """Set entropy[k, t] to the least total entropy of rows within at most k columns that end at cut t.

    `below[row, t]` is set to the number of the row's points before cut t. Row 0 of `entropy` is scratch space.
    """
    last_column = entropy[0]
    for end in range(1, len(cuts)):
        for row in range(len(below)):
            below[row, end] = below[row, end - 1]
        for point in range(cuts[end - 1], cuts[end]):
            below[row_of[point], end] += 1
        total = cuts[end]
        for start in range(end):
            last_column[start] = n_log_n[np.uint32(total - cuts[start])]
        for row in range(len(below)):
            counts, total = below[row], below[row, end]
            for start in range(end):
                last_column[start] -= n_log_n[np.uint32(total - counts[start])]
        entropy[1, end] = last_column[0]
        for columns in range(2, len(entropy)):
            earlier, least = entropy[columns - 1], last_column[0]
            for start in range(end):
                candidate = np.int32(earlier[start] + last_column[start])
                least = candidate if candidate < least else least
            entropy[columns, end] = least
