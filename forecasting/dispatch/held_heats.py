"""A plan takes the planned heats out of the forecast, which is right only if the forecast holds them there."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forecasting.dispatch.problem import Problem

HELD = 0.8  # of the heats' rise and fall. A model that is given the plan still smooths it a little.
_REMEDY = "Give the forecast the planned furnace load as a known input."


def with_heats_in_place(problem: Problem) -> tuple[Problem, str]:
    """The problem with a forecast that holds each heat once and where it is planned, and any reason to doubt that.

    A forecast that does not know the production plan holds the furnaces' average. It gets their rise and fall added.
    """
    intervals = problem.intervals
    if not problem.plant.furnaces:
        return problem, ""
    if not any(heat.start in intervals for heat in problem.heats):
        return problem, "The production plan has no heat in this period."
    note, swings = "", _swings(problem, problem.forecast - problem.other_load)
    if swings.any() and (held := max(_swings(problem, problem.forecast) @ swings / (swings @ swings), 0)) < HELD:
        problem = replace(problem, forecast=problem.forecast + (1 - held) * swings)
        note = f"The forecast holds {held:.0%} of the planned heats' rise and fall, so the rest was added. {_REMEDY}"
    if short := np.count_nonzero(problem.other_load < -0.01 * np.abs(problem.forecast).max()):
        note = (
            f"The planned heats alone exceed the forecast in {short} of {intervals.count} intervals. "
            f"Check the furnaces' power_mw and the site's unit. {_REMEDY}"
        )
    return problem, note


def _swings(problem: Problem, load: np.ndarray) -> np.ndarray:
    """The load less its mean over the furnace cycle before and the one after."""
    reach = int(np.ceil(problem.plant.longest_cycle_minutes / problem.intervals.minutes))
    return (load - pd.Series(load).rolling(2 * reach + 1, center=True, min_periods=1).mean().to_numpy()).round(9)
