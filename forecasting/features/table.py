"""The feature table: one row for each origin and lead."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

Columns = dict[str, np.ndarray]
"""By "group/name": finite arrays that broadcast to (N, H). An input's columns are the group "input:NAME"."""


@dataclass(frozen=True)
class Table:
    """Models learn the gap (load - `baseline`) / `scale`, so that neither the unit nor the level matters."""

    baseline: np.ndarray  # (N, H) the usual load of similar days
    scale: np.ndarray  # (N, 1) how much the load varies in the window
    columns: Columns

    def gap(self, load: np.ndarray) -> np.ndarray:
        return (load - self.baseline) / self.scale

    def to_load(self, gaps: np.ndarray) -> np.ndarray:
        """(N, H, Q) gaps in the unit of the load."""
        return self.baseline[..., None] + self.scale[..., None] * gaps

    def matrix(self, names: Iterable[str]) -> np.ndarray:
        """(N, H, F)"""
        names = list(names)
        stacked = np.empty((len(names), *self.baseline.shape), np.float32)
        for plane, name in zip(stacked, names, strict=True):
            plane[:] = self.columns[name]
        return np.ascontiguousarray(stacked.transpose(1, 2, 0))

    def extended(self, columns: Columns) -> Self:
        return replace(self, columns=self.columns | columns)


def group_of(column: str) -> str:
    return column.rpartition("/")[0]


def finite(group: str, columns: Columns) -> Columns:
    """Columns named under a group, where what is missing counts as nothing unusual."""
    return {
        f"{group}/{name}": np.clip(np.nan_to_num(values.astype(np.float32)), -30, 30)
        for name, values in columns.items()
    }
