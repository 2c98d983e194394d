"""Cut each origin's leads into spans on which the same documents bear, so that finer steps cost no more to fit."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forecasting.text.view import View


@dataclass(frozen=True)
class Spans:
    """S spans tile the (N, H) table in order. Entry p of the view covers those from `low[p]` up to `high[p]`."""

    shape: tuple[int, int]
    edges: np.ndarray  # (S + 1,) positions in the flattened table
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, view: View, origins: int, horizon: int) -> Self:
        start, stop = view.origin * horizon + view.start, view.origin * horizon + view.stop
        edges = np.unique(np.concatenate([np.arange(origins + 1) * horizon, start, stop]))
        return cls((origins, horizon), edges, np.searchsorted(edges, start), np.searchsorted(edges, stop))

    def of_entries(self, kept: np.ndarray) -> Self:
        return replace(self, low=self.low[kept], high=self.high[kept])

    @property
    def origin(self) -> np.ndarray:
        """(S,)"""
        return self.edges[:-1] // self.shape[1]

    def add_up(self, by_entry: np.ndarray) -> np.ndarray:
        """(S,) the sum over the entries that cover each span, of values that are not negative."""
        size = len(self.edges)
        running = np.cumsum(np.bincount(self.low, by_entry, size) - np.bincount(self.high, by_entry, size))
        return np.where(running > 1e-7, running, 0)[:-1]  # without what rounding leaves of earlier entries

    def covered_by(self, by_span: np.ndarray) -> np.ndarray:
        """(P,) the sum over the spans that each entry covers."""
        running = np.append(0, np.cumsum(by_span))
        return running[self.high] - running[self.low]

    def sums(self, table: np.ndarray) -> np.ndarray:
        """(N, H) to (S,)"""
        return np.add.reduceat(table.ravel().astype(np.float64), self.edges[:-1])

    def to_table(self, by_span: np.ndarray) -> np.ndarray:
        """(S,) to (N, H)"""
        return np.repeat(by_span, np.diff(self.edges)).reshape(self.shape)
