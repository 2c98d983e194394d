"""Which columns a site's table has, and the few constants that they take from the training data."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from forecasting.features.calendar_columns import calendar_columns
from forecasting.features.input_columns import InputScale, input_columns
from forecasting.features.load_columns import load_table
from forecasting.features.profiles import Profiles
from forecasting.features.table import Table
from forecasting.timeline import Timeline
from forecasting.track import DAY_MINUTES
from forecasting.windows import Windows

if TYPE_CHECKING:
    from forecasting.text.reader import Reader

TEXT = "text"
"""The name under which documents count as an input."""


@dataclass(frozen=True)
class Layout:
    typical_scale: float
    with_year: bool
    inputs: tuple[InputScale, ...]
    reader: "Reader | None" = None

    @classmethod
    def of(cls, timeline: Timeline) -> Self:
        load = timeline.load[~np.isnan(timeline.load)].astype(np.float64)
        variation = np.abs(load - load.mean()).mean() or 0.01 * abs(load.mean()) or 1.0
        scales = (InputScale.of(source, timeline) for source in timeline.inputs)
        days = len(load) * timeline.grid.step.longest_minutes / DAY_MINUTES
        return cls(float(variation), days > 400, tuple(scale for scale in scales if scale))

    def keeping(self, names: tuple[str, ...]) -> Self:
        inputs = tuple(scale for scale in self.inputs if scale.name in names)
        return replace(self, inputs=inputs, reader=self.reader if TEXT in names else None)

    def table(self, windows: Windows) -> Table:
        profiles = Profiles(windows)
        table = load_table(profiles, self.typical_scale)
        columns = calendar_columns(profiles, table, self.with_year)
        for scale in self.inputs:
            columns |= input_columns(profiles, scale)
        if self.reader:
            columns |= self.reader.columns(windows, table)
        return table.extended(columns)
