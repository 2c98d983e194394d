"""Many households' air conditioners as one load, and how it answers a request to raise set points."""

from dataclasses import dataclass
from datetime import time
from typing import Self

import numpy as np
from pydantic import BaseModel, Field, PositiveFloat, model_validator

from forecasting.dispatch.air_conditioner import AirConditioner, Celsius
from forecasting.dispatch.intervals import DailyProfile, Intervals

# The paper describes comfort and willingness in words only. These curves are fitted to those words: both peak
# at 25 °C, willingness at 0.8, and they lose 5% and 1% as the on-rate falls from one to zero. The width makes
# willingness average the paper's 51% over its range of set points, 18 to 30 °C.
PREFERRED_CELSIUS = 25.0
PREFERENCE_WIDTH = 3.6


def comfort(set_point: Celsius, on_rate: np.ndarray | float) -> np.ndarray:
    return _preference(set_point) * (0.95 + 0.05 * on_rate)


def willingness(set_point: Celsius, on_rate: np.ndarray | float) -> np.ndarray:
    """The share of households at this set point that follow a request."""
    return 0.8 * _preference(set_point) * (0.99 + 0.01 * on_rate)


def _preference(set_point: Celsius) -> np.ndarray:
    return np.exp(-0.5 * ((set_point - PREFERRED_CELSIUS) / PREFERENCE_WIDTH) ** 2)


@dataclass(frozen=True)
class Response:
    """The cluster's answer to a raise of set points, which is linear within these limits. One value an interval.

    A warmer room gains less heat (`holding`). While it warms it needs less cooling still, and cooling it
    again takes that energy back (`storing`): the rebound. Both are in kW for each unit and °C.
    """

    responding_units: np.ndarray
    holding: float
    storing: float
    max_raise: np.ndarray
    max_shed_kw: np.ndarray
    max_rebound_kw: np.ndarray

    def unit_change_kw(self, raises: np.ndarray) -> np.ndarray:
        """Each raise is reached by the end of its interval. Time is the last axis."""
        before = np.concatenate([np.zeros_like(raises[..., :1]), raises[..., :-1]], axis=-1)
        return -self.holding * (raises + before) / 2 - self.storing * (raises - before)

    def load_change(self, raises: np.ndarray) -> np.ndarray:
        per_unit = np.clip(self.unit_change_kw(raises), -self.max_shed_kw, self.max_rebound_kw)
        return self.responding_units * per_unit / 1000


class Households(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    count: int = Field(gt=0, description="Number of households.")
    units_per_household: float = Field(1.459, gt=0, description="Air conditioners in each household.")
    unit: AirConditioner = Field(AirConditioner(), description="The typical air conditioner and its room.")
    on_rate: DailyProfile = Field(
        {time(0): 0.55, time(7): 0.3, time(11): 0.55, time(18): 0.75},
        description="Share of air conditioners switched on, by local time.",
    )
    set_points: dict[float, PositiveFloat] = Field(
        {20: 4, 22: 8, 23: 10, 24: 18, 25: 25, 26: 22, 27: 8, 28: 5},
        min_length=1,
        description="The households' own set points in °C, each with its relative frequency.",
    )
    comfort_band: tuple[float, float] = Field((23, 28), description="Set points that a plan keeps within, in °C.")
    max_raise: float = Field(2, gt=0, description="Largest raise of a set point, in °C.")
    max_degree_hours: float = Field(6, ge=0, description="Largest total of raise times duration in one plan.")

    @model_validator(mode="after")
    def _can_respond(self) -> Self:
        if not all(0 <= rate <= 1 for rate in self.on_rate.values()):
            raise ValueError("on_rate is a share, from 0 to 1")
        if not self._asked.any():
            raise ValueError("no set point stays in comfort_band when raised by max_raise: widen the band")
        return self

    def load(self, outdoor: np.ndarray, on_rate: np.ndarray) -> np.ndarray:
        duty = self._shares @ self.unit.duty_cycle(outdoor, self._set_points)
        return self.count * self.units_per_household * on_rate * duty * self.unit.power_kw / 1000

    def response(self, intervals: Intervals, outdoor: np.ndarray) -> Response:
        """Limits are those of the most constrained set point, so that every responding unit can follow."""
        unit, on_rate = self.unit, intervals.sample(self.on_rate)
        asked = self._set_points[self._asked]
        power = unit.power_kw * unit.duty_cycle(outdoor, asked)
        room_to_warm = np.clip(outdoor - asked.max() - unit.dead_band / 2, 0, self.max_raise)
        return Response(
            responding_units=self.count * self.units_per_household * on_rate * self._responding(on_rate).sum(axis=0),
            holding=1 / (unit.resistance * unit.cop),
            storing=unit.capacity / (unit.cop * intervals.hours),
            max_raise=np.where(power.max(axis=0) < unit.power_kw, room_to_warm, 0),
            max_shed_kw=power.min(axis=0),
            max_rebound_kw=unit.power_kw - power.max(axis=0),
        )

    def mean_comfort(self, intervals: Intervals, raises: np.ndarray) -> float:
        """From 0 to 1, over all households and intervals."""
        on_rate = intervals.sample(self.on_rate)
        own = comfort(self._set_points, on_rate)
        change = comfort(self._set_points + raises, on_rate) - own
        return float(np.mean(self._shares @ own + (self._responding(on_rate) * change[self._asked]).sum(axis=0)))

    def _responding(self, on_rate: np.ndarray) -> np.ndarray:
        """Shares of all households: asked set points x intervals."""
        return self._shares[self._asked, None] * willingness(self._set_points[self._asked], on_rate)

    @property
    def _asked(self) -> np.ndarray:
        """Only households that stay in the comfort band through the largest raise are asked."""
        low, high = self.comfort_band
        return np.array([low <= own <= high - self.max_raise for own in self.set_points])

    @property
    def _set_points(self) -> np.ndarray:
        return np.array(list(self.set_points), dtype=float)[:, None]

    @property
    def _shares(self) -> np.ndarray:
        return np.array(list(self.set_points.values())) / sum(self.set_points.values())
