"""What every decomposition promises, and the batching that keeps the promise."""

import math
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forecasting.decomposition.threads import map_in_threads, thread_budget
from forecasting.errors import InputError

Series: TypeAlias = NDArray[np.float64]  # time
Batch: TypeAlias = NDArray[np.float64]  # windows x time
Components: TypeAlias = NDArray[np.float64]  # windows x components x time

CHUNK_POINTS = 2**17  # bounds working memory; smaller chunks make threads queue for the GIL


class Decomposition(Protocol):
    """Splits each window into a fixed number of components, the last being what the others leave.

    A window's result never depends on the rest of its batch. Missing values are first interpolated within the window.
    """

    @property
    def components(self) -> int: ...

    def __call__(self, windows: ArrayLike) -> Components: ...


def decompose_in_chunks(
    windows: ArrayLike, components: int, extract: Callable[[Batch, Components], None]
) -> Components:
    """Apply `extract`, which writes all components but the last, to a few gap-free windows at a time."""
    values = as_windows(windows)
    length = values.shape[-1]
    batch = values.reshape(-1, length)
    result = np.empty((len(batch), components, length))

    def decompose_chunk(rows: slice) -> None:
        chunk, parts = fill_gaps(batch[rows]), result[rows]
        extract(chunk, parts[:, :-1])
        parts[:, -1] = chunk
        for component in range(components - 1):
            parts[:, -1] -= parts[:, component]

    map_in_threads(decompose_chunk, list(_chunks(len(batch), length)))
    return result.reshape(*values.shape[:-1], components, length)


def _chunks(windows: int, length: int) -> Iterator[slice]:
    """Chunks shrink towards the end, so that the threads finish together."""
    start, shares = 0, 2 * thread_budget() - 1
    while start < windows:
        size = max(1, min(CHUNK_POINTS // length, (windows - start) // shares))
        yield slice(start, start + size)
        start += size


def as_windows(windows: ArrayLike) -> NDArray[np.floating]:
    """The input as an array with time last; one of floats is not copied, as it may be a view of overlapping windows."""
    try:
        values = np.asarray(windows)
        values = values if values.dtype.kind == "f" else values.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"windows must be numbers, in rows of one length: {error}") from error
    if values.ndim == 0 or values.shape[-1] == 0:
        raise InputError(f"windows must be an array of windows x time with at least one point, not {values.shape}")
    return values


def fill_gaps(windows: NDArray[np.floating]) -> Batch:
    """A copy with straight lines across gaps and level ends. A window without any value becomes zeros."""
    filled = np.array(windows, dtype=np.float64, order="C")
    present = np.isfinite(filled)
    for row in np.flatnonzero(~present.all(axis=1)):
        known, missing = np.flatnonzero(present[row]), np.flatnonzero(~present[row])
        filled[row, missing] = np.interp(missing, known, filled[row, known]) if len(known) else 0.0
    return filled


def standardise(windows: Batch) -> tuple[Batch, NDArray[np.float64], NDArray[np.float64]]:
    """Standardised windows, then their means and standard deviations as columns; stopping rules are absolute."""
    level = windows.mean(axis=1, keepdims=True)
    centred = windows - level
    spread = np.sqrt(np.square(centred).mean(axis=1, keepdims=True))
    return centred / np.where(spread > 0, spread, 1.0), level, spread


def require_count(name: str, value: int, least: int) -> None:
    if not isinstance(value, Integral) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def require_positive(name: str, value: float) -> None:
    if not 0 < value < math.inf:
        raise InputError(f"{name} must be a positive number, not {value!r}")
