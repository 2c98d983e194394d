"""A simulated industrial park in the tropics, where air conditioners run in whatever month it is shown.

Its steelworks and households are the physical models that dispatch plans with, plus what no plan knows:
late heats, swinging arcs, uneven rolling, weather that departs from its forecast.
"""

from dataclasses import dataclass
from datetime import time

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from forecasting.day_kinds import WORKING, describe_days
from forecasting.dispatch.furnace import Furnace, Heat
from forecasting.dispatch.households import Households
from forecasting.dispatch.intervals import MINUTE, Intervals
from forecasting.dispatch.mill import Mill
from forecasting.dispatch.plant import Plant
from forecasting.dispatch.problem import Actions
from forecasting.dispatch.tariff import Tariff
from forecasting.site import Site

TIMEZONE, COUNTRY, STEP_MINUTES = "Asia/Singapore", "SG", 15
STEELWORKS, HOMES, BASE_LOAD, PARK = "simulated-steelworks", "simulated-homes", "simulated-base-load", "simulated-park"
HOUSEHOLDS = Households(count=2000)
SHIFTS = {time(6): 32.0, time(14): 28.0, time(22): 12.0}
PLANT = Plant(
    furnaces={
        f"furnace-{number}": Furnace(power_mw=power, heat_minutes=minutes, max_turndown=0.1)
        for number, (power, minutes) in enumerate([(45, 55), (40, 50), (35, 45), (35, 45), (30, 40)], start=1)
    },
    mills={
        "roughing-mill": Mill(idle_mw=2, pass_mw=30, passes=5, pass_seconds=8, billets_per_hour=SHIFTS),
        "finishing-mill": Mill(idle_mw=3, pass_mw=24, passes=7, pass_seconds=11, billets_per_hour=SHIFTS),
    },
    households=HOUSEHOLDS,
    tariff=Tariff(prices={time(7): 130, time(17): 190, time(21): 130, time(23): 80}, demand_charge=400),
)
DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Outage:
    """Maintenance of a furnace, or of part of the base-load plant, announced two days ahead."""

    equipment: str
    start: pd.Timestamp
    end: pd.Timestamp


class SimulatedPark:
    """Chance is drawn once, so that the same days can be lived with and without a plan."""

    def __init__(self, first_day: pd.Timestamp, days: int, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        self.intervals = Intervals(first_day, STEP_MINUTES, days * 24 * 60 // STEP_MINUTES)
        times, count = self.intervals.times, self.intervals.count
        hour = np.asarray(times.hour + times.minute / 60)
        self.outages = _outages(first_day, days, random)
        self.heats = tuple(heat for name in PLANT.furnaces for heat in self._production_plan(name, random))
        self.temperature_forecast = 29 + 3.5 * np.cos((hour - 14.5) * np.pi / 12) + _drift(random, count, 1.3, 200)
        self.temperature = self.temperature_forecast + _drift(random, count, 0.6, 20)

        self._lateness = random.exponential(2, len(self.heats))
        self._swings = random.uniform(-0.1, 0.1, (len(PLANT.furnaces), count))
        self._rolling_pace = np.clip(1 + _drift(random, count, 0.12, 3), 0, None)
        self._on_rate = self.intervals.sample(HOUSEHOLDS.on_rate) * (1 + _drift(random, count, 0.04, 8))
        kinds = describe_days(Site(PARK, TIMEZONE, COUNTRY), times.tz_localize(None).to_numpy()).kind
        working_day = (kinds == WORKING) * np.exp(-(((hour - 13) / 5) ** 4))
        self._base_load = 285 + 22 * working_day + 1.5 * (self.temperature - 29) + _drift(random, count, 3, 24)
        for outage in self.outages:
            if outage.equipment not in PLANT.furnaces:
                self._base_load[(times >= outage.start) & (times < outage.end)] -= 30

    def planned_furnace_load(self) -> np.ndarray:
        return self._furnace_load(np.zeros(len(self.heats)), 0 * self._swings)

    def loads(self, actions: Actions | None = None) -> pd.DataFrame:
        """MW by time and site. `actions` cover all of the park's heats and intervals."""
        steelworks = 12 + self._furnace_load(self._real_delays(actions), self._swings)
        for index, mill in enumerate(PLANT.mills.values()):
            billets = self.intervals.sample(mill.billets_per_hour) * self._rolling_pace
            steelworks += mill.load(billets)
            if actions:
                steelworks -= actions.turned_down[index] * mill.reducible_load(billets)
        homes = HOUSEHOLDS.load(self.temperature, self._on_rate)
        if actions:
            homes += HOUSEHOLDS.response(self.intervals, self.temperature).load_change(actions.raises)
        return pd.DataFrame({STEELWORKS: steelworks, HOMES: homes, BASE_LOAD: self._base_load}, self.intervals.times)

    def _production_plan(self, name: str, random: np.random.Generator) -> list[Heat]:
        """Each furnace is planned alone, with some time to spare between heats."""
        furnace, heats = PLANT.furnaces[name], []
        stops = [outage for outage in self.outages if outage.equipment == name]
        start = self.intervals.start + 5 * int(random.integers(12)) * MINUTE
        while start < self.intervals.end:
            end = start + furnace.heat_minutes * MINUTE
            if not any(start < stop.end and stop.start < end for stop in stops):
                heats.append(Heat(name, start))
            start += (furnace.cycle_minutes + 5 * int(random.integers(1, 7))) * MINUTE
        return heats

    def _real_delays(self, actions: Actions | None) -> np.ndarray:
        """Heats start a little late, and never before their furnace has rested."""
        delays = self._lateness + (actions.delays if actions else 0)
        for index in range(1, len(delays)):
            earlier, heat = self.heats[index - 1], self.heats[index]
            if earlier.furnace == heat.furnace:
                spare = (heat.start - earlier.start) / MINUTE - PLANT.furnaces[heat.furnace].cycle_minutes
                delays[index] = max(delays[index], delays[index - 1] - spare)
        return delays

    def _furnace_load(self, delays: np.ndarray, swings: np.ndarray) -> np.ndarray:
        load, swing = np.zeros(self.intervals.count), dict(zip(PLANT.furnaces, swings, strict=True))
        edges = self.intervals.edges_after(self.intervals.start)
        for heat, delay in zip(self.heats, delays, strict=True):
            furnace = PLANT.furnaces[heat.furnace]
            start = (heat.start - self.intervals.start) / MINUTE + delay
            first = int(start // STEP_MINUTES)
            last = min(int((start + furnace.heat_minutes) // STEP_MINUTES) + 1, len(load))
            load[first:last] += furnace.heat_load(edges[first : last + 1] - start, swing[heat.furnace][first:last])
        return load


def _outages(first_day: pd.Timestamp, days: int, random: np.random.Generator) -> list[Outage]:
    outages = []
    for day in np.flatnonzero(random.random(days) < 0.3):
        start = first_day + int(day) * DAY + pd.Timedelta(hours=int(random.integers(6, 11)))
        equipment = random.choice(list(PLANT.furnaces)) if random.random() < 0.4 else "air separation unit"
        outages.append(Outage(str(equipment), start, start + pd.Timedelta(hours=int(random.integers(4, 10)))))
    return outages


def _drift(random: np.random.Generator, count: int, spread: float, memory: float) -> np.ndarray:
    """Noise with this standard deviation that forgets itself over `memory` intervals."""
    keep = np.exp(-1 / memory)
    return lfilter([spread * np.sqrt(1 - keep**2)], [1, -keep], random.standard_normal(count))
