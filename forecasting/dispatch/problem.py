"""What is to be planned, what a plan may do, and the load that follows from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forecasting.dispatch.furnace import Heat
from forecasting.dispatch.households import Response
from forecasting.dispatch.intervals import Intervals
from forecasting.dispatch.plant import Plant


@dataclass(frozen=True)
class Actions:
    """`delays` has minutes for each heat, `turned_down` is mills x intervals, `raises` has °C for each interval."""

    delays: np.ndarray
    turned_down: np.ndarray
    raises: np.ndarray


@dataclass(frozen=True)
class Problem:
    """`forecast` is the site's whole load with the heats at their planned times and nothing turned down.

    `heats` are sorted, and include the neighbours of the planned period, whose rest times also bind.
    `outdoor` is needed for households. Nothing that starts before `not_before` can be changed any more.
    """

    plant: Plant
    intervals: Intervals
    forecast: np.ndarray
    heats: tuple[Heat, ...] = ()
    outdoor: np.ndarray | None = None
    not_before: pd.Timestamp | None = None

    @property
    def first_change(self) -> pd.Timestamp:
        return max(self.intervals.start, self.not_before or self.intervals.start)

    @cached_property
    def changeable(self) -> np.ndarray:
        return np.asarray(self.intervals.times >= self.first_change)

    @cached_property
    def billets_per_hour(self) -> list[np.ndarray]:
        return [self.intervals.sample(mill.billets_per_hour) for mill in self.plant.mills.values()]

    @cached_property
    def mill_savings(self) -> np.ndarray:
        """Mills x intervals: what turning down saves."""
        rates = zip(self.plant.mills.values(), self.billets_per_hour, strict=True)
        return np.array([mill.reducible_load(rate) for mill, rate in rates]).reshape(-1, self.intervals.count)

    @property
    def turndown_budgets(self) -> list[int]:
        """The number of intervals for which each mill may be turned down."""
        return [int(mill.max_turndown_hours / self.intervals.hours + 1e-9) for mill in self.plant.mills.values()]

    @cached_property
    def response(self) -> Response | None:
        if self.plant.households is None:
            return None
        assert self.outdoor is not None, "households need the outdoor temperature"
        return self.plant.households.response(self.intervals, self.outdoor)

    def no_actions(self) -> Actions:
        return Actions(
            np.zeros(len(self.heats)), np.zeros(self.mill_savings.shape, bool), np.zeros(self.intervals.count)
        )

    def heat_load(self, heat: Heat, delays: np.ndarray | float) -> np.ndarray:
        """One heat's load in each interval, for each of `delays`."""
        edges = self.intervals.edges_after(heat.start) - np.asarray(delays)[..., None]
        return self.plant.furnaces[heat.furnace].heat_load(edges)

    def furnace_loads(self, delays: np.ndarray) -> np.ndarray:
        """Furnaces x intervals."""
        names = list(self.plant.furnaces)
        loads = np.zeros((len(names), self.intervals.count))
        for heat, delay in zip(self.heats, delays, strict=True):
            loads[names.index(heat.furnace)] += self.heat_load(heat, delay)
        return loads

    @cached_property
    def other_load(self) -> np.ndarray:
        """The forecast less the heats that it already holds, so that a moved heat is counted once."""
        return self.forecast - self.furnace_loads(self.no_actions().delays).sum(axis=0)

    def load_after(self, actions: Actions) -> np.ndarray:
        load = self.other_load + self.furnace_loads(actions.delays).sum(axis=0)
        load -= (self.mill_savings * actions.turned_down).sum(axis=0)
        return load + self.response.load_change(actions.raises) if self.response else load

    def reducible_load(self, actions: Actions) -> np.ndarray:
        """What the furnaces' tap changers and the mills could still shed at a moment's notice."""
        turndowns = np.array([furnace.max_turndown for furnace in self.plant.furnaces.values()])
        return turndowns @ self.furnace_loads(actions.delays) + (self.mill_savings * ~actions.turned_down).sum(axis=0)
