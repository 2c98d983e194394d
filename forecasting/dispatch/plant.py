"""A site's flexible equipment, and what a plan for it should achieve."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from forecasting.dispatch.furnace import Furnace
from forecasting.dispatch.households import Households
from forecasting.dispatch.mill import Mill
from forecasting.dispatch.tariff import Tariff


class Plant(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    furnaces: dict[str, Furnace] = Field({}, description="Arc furnaces, by name.")
    mills: dict[str, Mill] = Field({}, description="Rolling mills, by name.")
    households: Households | None = Field(None, description="A cluster of air conditioners.")
    tariff: Tariff | None = Field(None, description="What electricity costs.")
    objective: Literal["peak", "cost"] = Field(
        "peak", description="Cut the peak and then the variance, or cut the cost under the tariff."
    )
    limit_mw: float | None = Field(None, description="A load that no interval to come may exceed, as in a contract.")
    delay_step_minutes: int = Field(5, ge=1, description="Heats are delayed by multiples of this.")
    time_limit_seconds: float = Field(8, gt=0, description="After this long, the best plan so far is returned.")

    @property
    def longest_cycle_minutes(self) -> float:
        return max(furnace.cycle_minutes for furnace in self.furnaces.values())

    @model_validator(mode="after")
    def _can_be_planned(self) -> Self:
        if not (self.furnaces or self.mills or self.households):
            raise ValueError("there is nothing to plan: add furnaces, mills or households")
        if self.objective == "cost" and self.tariff is None:
            raise ValueError('objective = "cost" needs a tariff')
        return self
