"""A time-of-use tariff with a demand charge."""

import numpy as np
from pydantic import BaseModel, Field

from forecasting.dispatch.intervals import DailyProfile, Intervals


class Tariff(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    prices: DailyProfile = Field(description='Price of a MWh by local time, as in { "07:00" = 120, "22:00" = 60 }.')
    demand_charge: float = Field(0, ge=0, description="Price of each MW of the plan's peak above paid_demand_mw.")
    paid_demand_mw: float = Field(0, ge=0, description="Demand already paid for, such as the month's peak so far.")

    def cost_per_mw(self, intervals: Intervals) -> np.ndarray:
        return intervals.sample(self.prices) * intervals.hours

    def cost(self, intervals: Intervals, load: np.ndarray) -> float:
        excess = max(load.max() - self.paid_demand_mw, 0)
        return float(self.cost_per_mw(intervals) @ load + self.demand_charge * excess)
