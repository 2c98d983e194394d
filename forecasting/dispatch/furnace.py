"""An electric arc furnace, which works in heats: a ramp, a fluctuating plateau and a shutdown."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field, model_validator

LONGEST_DELAY_MINUTES = 240


class Furnace(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    power_mw: float = Field(gt=0, description="Power on the plateau of a heat.")
    heat_minutes: float = Field(gt=0, description="Length of a heat, from striking the arc to power off.")
    ramp_minutes: float = Field(3, gt=0, description="Time from striking the arc to full power.")
    shutdown_minutes: float = Field(0.5, gt=0, description="Time from full power to power off.")
    rest_minutes: float = Field(15, ge=0, description="Shortest pause between two heats.")
    max_delay_minutes: float = Field(
        30, ge=0, le=LONGEST_DELAY_MINUTES, description="How much later than planned a heat may start."
    )
    max_turndown: float = Field(0, ge=0, le=1, description="Share of its power that it can shed in an emergency.")

    @model_validator(mode="after")
    def _has_a_plateau(self) -> Self:
        if self.ramp_minutes + self.shutdown_minutes > self.heat_minutes:
            raise ValueError("heat_minutes must be at least ramp_minutes plus shutdown_minutes")
        return self

    @property
    def cycle_minutes(self) -> float:
        """The shortest time from one heat's start to the next."""
        return self.heat_minutes + self.rest_minutes

    def heat_load(self, edges: np.ndarray, swing: np.ndarray | float = 0.0) -> np.ndarray:
        """Mean power of one heat between `edges`, which are minutes after its start along the last axis.

        `swing` is the plateau's relative fluctuation in each interval. A plan uses its expectation, zero.
        """
        plateau_end = self.heat_minutes - self.shutdown_minutes
        ramp = np.clip(edges, 0, self.ramp_minutes) ** 2 / (2 * self.ramp_minutes)
        plateau = np.clip(edges, self.ramp_minutes, plateau_end)
        shutdown = -(np.clip(self.heat_minutes - edges, 0, self.shutdown_minutes) ** 2) / (2 * self.shutdown_minutes)
        minutes_at_full_power = np.diff(ramp + shutdown) + (1 + swing) * np.diff(plateau)
        return self.power_mw * minutes_at_full_power / np.diff(edges)


@dataclass(frozen=True)
class Heat:
    """One row of the production plan. Without a `max_delay_minutes` of its own, its furnace's applies."""

    furnace: str
    start: pd.Timestamp
    max_delay_minutes: float | None = None
