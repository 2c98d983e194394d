"""The leak that flatters published results: decompose the whole series once, test days included, then cut windows.

It exists to be measured. No recipe can ask for it.
"""

from dataclasses import dataclass, field

import numpy as np

from forecasting.models.splitter import Splitter
from forecasting.recipes.components import Components
from forecasting.timeline import Timeline
from forecasting.windows import Windows


@dataclass(frozen=True)
class WholeSeries(Splitter):
    whole: np.ndarray = field(default_factory=lambda: np.empty(0))  # (S x C, time)
    first: int = 0  # the first target of the window with which `whole` starts

    def __call__(self, windows: Windows) -> np.ndarray:
        return self.whole[:, (windows.first - self.first)[:, None] + np.arange(self.length)].transpose(1, 0, 2)


def leaking(honest: Components, training: Windows, timeline: Timeline) -> Components:
    """The same series and decomposition as `honest`, applied once to the whole timeline."""
    splitter = honest.splitter
    assert splitter.decomposition is not None
    origins = timeline.grid.track.origins(training.origins[0], timeline.origin, timeline.site.timezone)
    every_day = Windows(timeline, origins)
    pieces, starts = splitter.series(every_day), every_day.first - every_day.first[0]
    series = np.zeros((pieces.shape[1], starts[-1] + splitter.length))
    # Newest first, so that each step keeps the value that it had when it was new.
    for piece, start in zip(pieces[::-1], starts[::-1], strict=True):
        series[:, start : start + splitter.length] = piece
    whole = splitter.decomposition(series).astype(np.float32).reshape(-1, series.shape[1])
    leaky = WholeSeries(**vars(splitter), whole=whole, first=int(every_day.first[0]))
    return Components(leaky, leaky(training))
