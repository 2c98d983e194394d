"""How far each heat can be delayed, in whole steps, given its furnace's rest time and its neighbours."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from forecasting.dispatch.furnace import Heat
from forecasting.dispatch.intervals import MINUTE
from forecasting.dispatch.problem import Problem
from forecasting.errors import InputError


class ImpossiblePlanError(InputError):
    """No plan keeps every constraint. The message names those that conflict."""


@dataclass(frozen=True)
class DelayLimits:
    """In steps, one value a heat. A heat's delay may exceed that of the next in the list by at most its `slack`."""

    least: np.ndarray
    most: np.ndarray
    slack: np.ndarray

    def nearest_allowed(self, wanted: np.ndarray) -> np.ndarray:
        """The wanted delays, with each heat pushing its followers as far as the rest times need."""
        steps = np.clip(wanted, self.least, self.most)
        for heat in range(1, len(steps)):
            steps[heat] = max(steps[heat], steps[heat - 1] - self.slack[heat - 1])
        return steps


def delay_limits(problem: Problem) -> DelayLimits:
    heats, step = problem.heats, problem.plant.delay_step_minutes
    allowed = [_allowed_delay(problem, heat) for heat in heats]
    most = np.array([minutes // step for minutes, _ in allowed], dtype=int)
    least, slack = np.zeros_like(most), most.copy()
    for index, (heat, follower) in enumerate(pairwise(heats)):
        # A clash wholly before the first possible change is history, and no reason to refuse a plan.
        if heat.furnace != follower.furnace or follower.start < problem.first_change:
            continue
        furnace = problem.plant.furnaces[heat.furnace]
        spare = (follower.start - heat.start) / MINUTE - furnace.cycle_minutes
        slack[index] = math.floor(spare / step + 1e-9)
        if follower.start >= problem.intervals.end:  # a clash that remains is for the next plan to settle
            slack[index] = max(slack[index], least[index])
        least[index + 1] = max(least[index] - slack[index], 0)
        if least[index + 1] > most[index + 1]:
            first = max(earlier for earlier in range(index + 1) if least[earlier] == 0)
            starts = ", ".join(f"{earlier.start:%H:%M}" for earlier in heats[first : index + 1])
            raise ImpossiblePlanError(
                f"The heat of {heat.furnace!r} planned for {follower.start:%Y-%m-%d %H:%M} needs a delay of "
                f"{least[index + 1] * step} minutes, as it follows the heats of {starts} with heat_minutes = "
                f"{furnace.heat_minutes:g} and rest_minutes = {furnace.rest_minutes:g}. That conflicts with "
                f"{allowed[index + 1][1]}. Move a heat in the production plan, or ease one of these limits."
            )
    for index in reversed(range(len(heats) - 1)):
        most[index] = min(most[index], most[index + 1] + slack[index])
    return DelayLimits(least, most, slack)


def _allowed_delay(problem: Problem, heat: Heat) -> tuple[float, str]:
    """Minutes, and the constraint that sets them."""
    furnace, end = problem.plant.furnaces[heat.furnace], problem.intervals.end
    if heat.start < problem.first_change:
        return 0, "its having begun"
    own = furnace.max_delay_minutes if heat.max_delay_minutes is None else heat.max_delay_minutes
    # Pushing load past the end of the plan would hide it, not move it.
    until_end = max((end - heat.start) / MINUTE - furnace.heat_minutes, 0)
    return min((own, f"max_delay_minutes = {own:g}"), (until_end, f"the plan's end at {end:%H:%M}"))
