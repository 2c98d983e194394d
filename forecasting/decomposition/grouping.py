"""Merge a window's modes into a few groups of like complexity: k-means on sample entropy."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from forecasting.decomposition.interface import Series

TOLERANCE = 0.2  # in standard deviations
ENTROPY_POINTS = 4096  # the cost is quadratic, so a longer series is judged by its newest points


def group_by_entropy(parts: NDArray[np.float64], groups: int) -> NDArray[np.float64]:
    """Parts x time -> groups x time, the most irregular first. With too few parts the first groups are zeros."""
    present = parts[parts.any(axis=1)]
    entropies = np.array([sample_entropy(part[-ENTROPY_POINTS:]) for part in present])
    order = np.argsort(entropies, kind="stable")
    grouped = np.zeros((groups, parts.shape[1]))
    for rank, (start, stop) in enumerate(pairwise(k_means_cuts(entropies[order], min(groups, len(present))))):
        grouped[-1 - rank] = present[order[start:stop]].sum(axis=0)
    return grouped


def sample_entropy(series: Series) -> float:
    """Richman and Moorman's, for templates of two points. If none matches for a third, one is taken to."""
    from forecasting.decomposition.compiled.templates import count_matches

    two, three = count_matches(np.array(series, dtype=np.float64), TOLERANCE * float(series.std()))
    return math.log(max(two, 1) / max(three, 1))


def k_means_cuts(ordered: NDArray[np.float64], clusters: int) -> tuple[int, ...]:
    """The bounds of the best clusters of sorted values. In one dimension k-means is exact, and needs no seed."""
    best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0.0, (0,))}  # values covered -> squared error, bounds
    for made in range(1, clusters + 1):
        best = {
            stop: min(
                (error + float(ordered[start:stop].var()) * (stop - start), (*cuts, stop))
                for start, (error, cuts) in best.items()
                if start < stop
            )
            for stop in range(made, len(ordered) + 1)
        }
    return best[len(ordered)][1]
