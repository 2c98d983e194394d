"""One air conditioner and its room, as an equivalent thermal parameter (ETP) model.

The room obeys C dT/dt = (outdoor - T) / R - cooling, and a thermostat switches the compressor at the two
edges of a dead band around the set point. Temperatures are in °C.
"""

import numpy as np
from pydantic import BaseModel, Field

Celsius = np.ndarray | float


class AirConditioner(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    power_kw: float = Field(1.2, gt=0, description="Electric power while the compressor runs.")
    cop: float = Field(3.0, gt=0, description="Cooling for each unit of electric power.")
    resistance: float = Field(5.5, gt=0, description="The room's thermal resistance, in °C per kW.")
    capacity: float = Field(0.2, gt=0, description="The room's heat capacity, in kWh per °C.")
    dead_band: float = Field(1.0, gt=0, description="Width of the thermostat's dead band, in °C.")

    @property
    def pull_down(self) -> float:
        """How far below the outdoor temperature a compressor that never stops holds the room."""
        return self.resistance * self.cop * self.power_kw

    def on_hours(self, outdoor: Celsius, set_point: Celsius) -> np.ndarray:
        """Time to cool across the dead band: infinite in heat that the compressor cannot beat."""
        return self._hours_across(set_point - (outdoor - self.pull_down))

    def off_hours(self, outdoor: Celsius, set_point: Celsius) -> np.ndarray:
        """Time to warm across the dead band: infinite in weather too cool to restart the compressor."""
        return self._hours_across(outdoor - set_point)

    def duty_cycle(self, outdoor: Celsius, set_point: Celsius) -> np.ndarray:
        on, off = self.on_hours(outdoor, set_point), self.off_hours(outdoor, set_point)
        return np.divide(on, on + off, out=np.where(np.isinf(off), 0.0, 1.0), where=np.isfinite(on + off))

    def _hours_across(self, drive: Celsius) -> np.ndarray:
        """`drive` is the distance from the set point to the temperature that the room is heading for."""
        left = np.asarray(drive - self.dead_band / 2)
        ratio = np.divide(self.dead_band, left, out=np.full(left.shape, np.inf), where=left > 0)
        return self.resistance * self.capacity * np.log1p(ratio)
