"""A roughing or finishing mill: idle power, plus a surge for each pass of each billet."""

from typing import Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from forecasting.dispatch.intervals import DailyProfile


class Mill(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    idle_mw: float = Field(ge=0, description="Power with no billet in the stands.")
    pass_mw: float = Field(gt=0, description="Further power during a pass.")
    passes: int = Field(ge=1, description="Passes for each billet.")
    pass_seconds: float = Field(gt=0, description="Length of a pass.")
    billets_per_hour: DailyProfile = Field(description='By local time, as in { "06:00" = 30, "22:00" = 0 }.')
    max_turndown: float = Field(0.15, ge=0, le=1, description="Share of its power that it sheds when turned down.")
    max_turndown_hours: float = Field(2, ge=0, description="Longest total time turned down in one plan.")

    @model_validator(mode="after")
    def _rolls_at_a_possible_rate(self) -> Self:
        if min(self.billets_per_hour.values()) < 0:
            raise ValueError("billets_per_hour cannot be negative")
        return self

    def load(self, billets_per_hour: np.ndarray) -> np.ndarray:
        return self.idle_mw + self.pass_mw * billets_per_hour * self.passes * self.pass_seconds / 3600

    def reducible_load(self, billets_per_hour: np.ndarray) -> np.ndarray:
        """What turning it down saves. Rolling more slowly cannot take it below idle."""
        load = self.load(billets_per_hour)
        return np.minimum(self.max_turndown * load, load - self.idle_mw)
