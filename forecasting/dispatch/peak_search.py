"""The lowest peak. Sequencing gives HiGHS a strong start and a strong bound, and HiGHS settles the rest."""

from contextlib import suppress

import numpy as np

from forecasting.dispatch.levers import Levers
from forecasting.dispatch.objectives import goal_program, peak_goal
from forecasting.dispatch.problem import Problem
from forecasting.dispatch.program import ROUNDING, Solution, relative_gap
from forecasting.dispatch.sequencing import Course, best_sequence, fits
from forecasting.dispatch.staggering import staggered_delays

ENOUGH = 1e-3


def lowest_peak(problem: Problem, levers: Levers, courses: list[Course], limit: float, deadline: float) -> Solution:
    program = goal_program(levers, peak_goal(problem.intervals))
    nothing = np.zeros_like(levers.columns.upper)
    staggered = [
        levers.with_delays(nothing, dict(enumerate(steps))) for steps in staggered_delays(problem, levers.delays)
    ]
    candidates, bound = [nothing, *staggered], -np.inf

    def best() -> np.ndarray:
        return min(candidates, key=lambda x: (round(levers.load(x).max(), 6), levers.load(x).var()))

    if courses and fits(courses):
        with suppress(TimeoutError):
            delays, bound = _sequence_with_everything_shed(problem, courses, deadline)
            x = levers.with_delays(nothing, delays)
            candidates.append(program.holding(levers.heat_columns, x[levers.heat_columns]).solve(x, deadline).x)
    peak = levers.load(best()).max()
    if relative_gap(peak, bound) > ENOUGH or peak > limit + ROUNDING:
        solution = program.solve(best(), deadline)
        candidates.append(solution.x)
        bound = max(bound, solution.bound)
    return Solution(best(), bound)


def _sequence_with_everything_shed(
    problem: Problem, courses: list[Course], deadline: float
) -> tuple[dict[int, int], float]:
    """The lowest peak if shedding had no budget, and the delays that reach it with the least shedding."""
    sheddable = problem.mill_savings.sum(axis=0)
    if response := problem.response:
        sheddable = sheddable + response.responding_units * response.max_shed_kw / 1000
    other, sheddable = problem.other_load, sheddable * problem.changeable
    _, peak = best_sequence(courses, lambda at, furnaces: furnaces + other[at] - sheddable[at], deadline, np.maximum)

    def shedding(at: int, furnaces: np.ndarray) -> np.ndarray:
        needed = furnaces + other[at] - peak
        return np.where(needed > sheddable[at] + ROUNDING, np.inf, np.sqrt(needed.clip(0)))

    return best_sequence(courses, shedding, deadline)[0], peak
