"""A trained recipe. It keeps no state between forecasts: the same timeline always gives the same result."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecasting.blas import on_one_thread
from forecasting.features.layout import Layout
from forecasting.models.blending import Blend
from forecasting.models.calibration import Calibration
from forecasting.models.level_shift import level_shifts
from forecasting.models.member import Predictor, Samples
from forecasting.models.splitter import Splitter
from forecasting.recipes.recipe import Recipe
from forecasting.timeline import Timeline
from forecasting.track import DAY_MINUTES, Track
from forecasting.windows import Windows

_RECENT_ORIGINS, _SHIFT_ORIGINS = 21, 4
_TRUST_ORIGINS = 20


@dataclass(frozen=True)
class FittedMember:
    name: str
    predictor: Predictor
    calibration: Calibration


@dataclass(frozen=True)
class Prediction:
    """Quantiles are (H, Q), in the unit of the load."""

    quantiles: np.ndarray
    members: dict[str, np.ndarray]
    blend: Blend
    adapted_on: int


@dataclass(frozen=True)
class Forecaster:
    """`importances` are shares by group of inputs. Without `members`, it is the naive baseline."""

    recipe: Recipe
    track: Track
    cutoff: pd.Timestamp
    layout: Layout
    inputs: tuple[str, ...]
    splitter: Splitter
    members: tuple[FittedMember, ...]
    blend: Blend
    importances: dict[str, float]

    @on_one_thread
    def predict(self, timeline: Timeline) -> Prediction:
        """Forecast from the timeline's origin, with the blend adapted to the origins since training."""
        if timeline.origin < self.cutoff:
            raise ValueError(f"A model trained up to {self.cutoff} has seen the future of {timeline.origin}.")
        earlier = recent_origins(timeline)
        unseen = int((earlier >= self.cutoff).sum())
        # A level shift shows even on origins that the model trained on, since it learns little from a few days.
        origins = earlier[-max(unseen, _SHIFT_ORIGINS) :].append(pd.DatetimeIndex([timeline.origin]))
        samples = self._samples(Windows(timeline, origins))
        members, levels, table = self._members(samples), samples.levels, samples.table
        members += level_shifts(samples, self.blend.apply(members, levels))[:, None, None]
        blend = self.blend.updated(members[:, -unseen - 1 :], samples.gap[-unseen - 1 :], levels, _TRUST_ORIGINS)
        names = (member.name for member in self.members)
        return Prediction(
            table.to_load(blend.apply(members, levels))[-1],
            {name: table.to_load(gaps)[-1] for name, gaps in zip(names, members, strict=True)},
            blend,
            unseen,
        )

    @on_one_thread
    def medians(self, windows: Windows) -> np.ndarray:
        """(N, H) without adaptation."""
        samples = self._samples(windows)
        quantiles = samples.table.to_load(self.blend.apply(self._members(samples), samples.levels))
        return quantiles[..., samples.levels.index(0.5)]

    def _samples(self, windows: Windows) -> Samples:
        components = self.splitter(windows)
        return Samples(windows, self.layout.table(windows), self.inputs, components, self.recipe.all_levels)

    def _members(self, samples: Samples) -> np.ndarray:
        return np.stack(
            [member.calibration.apply(samples, member.predictor.predict(samples)) for member in self.members]
        )


def recent_origins(timeline: Timeline) -> pd.DatetimeIndex:
    grid = timeline.grid
    start = timeline.origin - (_RECENT_ORIGINS + 1) * pd.Timedelta(minutes=max(grid.step.longest_minutes, DAY_MINUTES))
    return grid.track.origins(start, timeline.origin, grid.timezone)[-_RECENT_ORIGINS:]
