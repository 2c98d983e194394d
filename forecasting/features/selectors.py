"""Score candidate inputs against the load: MIC, Spearman's correlation or kernel PCA, behind one interface."""

from collections.abc import Mapping
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forecasting.decomposition.threads import map_in_threads
from forecasting.errors import InputError

Column: TypeAlias = NDArray[np.float64]  # rows
Matrix: TypeAlias = NDArray[np.float64]  # rows x columns
Scores: TypeAlias = NDArray[np.float64]  # columns

FEWEST_ROWS = 10
SAMPLED_ROWS = 4000  # MIC's cost grows with about the 1.8th power of the rows
KERNEL_ROWS = 600  # a year of quarter-hours would make a kernel of 10 GB
LEADING_VARIANCE = 0.85
KERNEL_BINS = 10


class Selector(Protocol):
    """One score a column, from 0 to 1, the same in any unit. A constant or nearly empty column scores 0."""

    def __call__(self, inputs: ArrayLike, target: ArrayLike) -> Scores: ...


def mic_scores(inputs: ArrayLike, target: ArrayLike) -> Scores:
    from forecasting.features.mic import mic

    table, load = aligned(inputs, target)

    def score(index: int) -> float:
        rows = sample_rows(np.isfinite(table[:, index]) & np.isfinite(load), SAMPLED_ROWS)
        return mic(table[rows, index], load[rows]) if len(rows) >= FEWEST_ROWS else 0.0

    return np.array(map_in_threads(score, range(table.shape[1])), dtype=np.float64)


def spearman_scores(inputs: ArrayLike, target: ArrayLike) -> Scores:
    table, load = aligned(inputs, target)
    return np.array([abs(spearman(column, load)) for column in table.T], dtype=np.float64)


def kernel_pca_scores(inputs: ArrayLike, target: ArrayLike) -> Scores:
    """The share of the variance of each input's leading kernel components that the target explains.

    Each input has a kernel of its own: in a shared one, inputs that move together lead, whatever the target does.
    """
    table, load = aligned(inputs, target)

    def score(column: Column) -> float:
        rows = sample_rows(np.isfinite(column) & np.isfinite(load), KERNEL_ROWS)
        usable = _varies(column[rows]) and _varies(load[rows])
        return _share_explained(_leading_components(column[rows]), load[rows]) if usable else 0.0

    return np.array([score(column) for column in table.T], dtype=np.float64)


SELECTORS: Mapping[str, Selector] = {"mic": mic_scores, "spearman": spearman_scores, "kernel-pca": kernel_pca_scores}


def drop_redundant(inputs: ArrayLike, scores: ArrayLike, limit: float = 0.95) -> list[int]:
    """The columns to keep, in their own order: of two with a rank correlation beyond `limit`, the better scored."""
    table = np.asarray(inputs, dtype=np.float64)
    _, merit = aligned(table.T, scores)
    table = table[sample_rows(np.ones(len(table), dtype=bool), SAMPLED_ROWS)]
    kept: list[int] = []
    for index in np.argsort(-merit, kind="stable").tolist():
        if all(abs(spearman(table[:, index], table[:, other])) <= limit for other in kept):
            kept.append(index)
    return sorted(kept)


def spearman(x: Column, y: Column) -> float:
    """Signed rank correlation over the rows where both are present; 0 where it is undefined."""
    present = np.isfinite(x) & np.isfinite(y)
    if not (_varies(x[present]) and _varies(y[present])):
        return 0.0
    first, second = _centred_ranks(x[present]), _centred_ranks(y[present])
    return float(np.sum(first * second) / np.sqrt(np.sum(first**2) * np.sum(second**2)))


def aligned(inputs: ArrayLike, target: ArrayLike) -> tuple[Matrix, Column]:
    table, column = np.asarray(inputs, dtype=np.float64), np.asarray(target, dtype=np.float64)
    if table.ndim != 2 or column.shape != table.shape[:1]:
        raise InputError(f"expected a table and one value for each row, not shapes {table.shape} and {column.shape}")
    return table, column


def sample_rows(eligible: NDArray[np.bool_], size: int) -> NDArray[np.intp]:
    """The same rows every time; random ones, because a stride could fall in step with the daily cycle."""
    rows = np.flatnonzero(eligible)
    return rows if len(rows) <= size else np.sort(np.random.default_rng(0).choice(rows, size, replace=False))


def _varies(column: Column) -> bool:
    values = column[np.isfinite(column)]
    return len(values) >= FEWEST_ROWS and bool(values.min() < values.max())


def _centred_ranks(values: Column) -> Column:
    """Not by scipy.stats, which would add half a second of imports to every training."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - sizes / 2 - len(values) / 2)[group]


def _leading_components(column: Column) -> Matrix:
    """Rows x components of the centred radial-basis kernel, each scaled by the root of its variance."""
    kernel = np.exp(-np.square(np.subtract.outer(column, column)) / column.var())
    kernel -= kernel.mean(axis=0)
    kernel -= kernel.mean(axis=1, keepdims=True)
    variances, vectors = np.linalg.eigh(kernel)
    leading = 1 + np.argmax(np.cumsum(variances[::-1]) >= LEADING_VARIANCE * variances.sum())
    return vectors[:, -leading:] * np.sqrt(variances[-leading:])


def _share_explained(components: Matrix, column: Column) -> float:
    """The variance of the components' means over the column's deciles, as a share of all their variance."""
    bins = np.floor(KERNEL_BINS * _centred_ranks(column) / len(column))
    between = sum(np.square(components[bins == label].sum(axis=0)).sum() / np.sum(bins == label) for label in set(bins))
    return float(between / np.square(components).sum())
