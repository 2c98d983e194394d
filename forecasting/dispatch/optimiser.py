"""The best plan: the lowest peak and then the flattest load, or the lowest cost and then the least delay."""

import time
from dataclasses import dataclass, replace

import numpy as np

from forecasting.dispatch.delays import ImpossiblePlanError, delay_limits
from forecasting.dispatch.flattening import Flattening
from forecasting.dispatch.levers import Levers
from forecasting.dispatch.objectives import Goal, cost_goal, goal_program, least_delay_program
from forecasting.dispatch.peak_search import lowest_peak
from forecasting.dispatch.problem import Actions, Problem
from forecasting.dispatch.program import ROUNDING, Solution, relative_gap
from forecasting.dispatch.sequencing import furnace_courses


@dataclass(frozen=True)
class Plan:
    """No plan's peak or cost is lower by more than the share `gap`, nor its variance at this peak by `variance_gap`."""

    actions: Actions
    load: np.ndarray
    gap: float
    variance_gap: float | None


def optimise(problem: Problem) -> Plan:
    """Starts from doing nothing and keeps only improvements, so the time limit never leaves a worse plan."""
    limit = np.inf if problem.plant.limit_mw is None else problem.plant.limit_mw
    # No plan can undo a past overshoot, and the rest of the day should keep the limit all the same.
    overshoot = np.where(problem.changeable, 0, (problem.forecast - limit).clip(0))
    plan = _optimise_within(replace(problem, forecast=problem.forecast - overshoot), limit)
    return replace(plan, load=plan.load + overshoot)


def _optimise_within(problem: Problem, limit: float) -> Plan:
    plant = problem.plant
    deadline = time.monotonic() + plant.time_limit_seconds
    levers = Levers(problem, delay_limits(problem))
    courses = furnace_courses(problem, levers.delays, _halfway_to(deadline))

    lowest = Solution(np.zeros_like(levers.columns.upper), -np.inf)
    if plant.objective == "peak" or levers.base.max() > limit:
        lowest = lowest_peak(problem, levers, courses, limit, _halfway_to(deadline))
        _require_limit(problem, levers.load(lowest.x), lowest.bound, limit)
    if plant.tariff and plant.objective == "cost":
        return _cheapest(levers, cost_goal(problem.intervals, plant.tariff, limit), lowest.x, deadline)

    flattest = Flattening(problem, levers, courses, lowest.x, deadline).run()
    load = levers.load(flattest.x)
    gaps = relative_gap(load.max(), lowest.bound), relative_gap(load.var(), flattest.bound)
    return Plan(levers.to_actions(flattest.x), load, *gaps)


def _cheapest(levers: Levers, goal: Goal, start: np.ndarray, deadline: float) -> Plan:
    solution = goal_program(levers, goal).solve(start, _halfway_to(deadline))
    x = min(start, solution.x, key=lambda x: goal.score(levers.load(x)))
    x = least_delay_program(levers, goal, x).solve(x, deadline).x
    load = levers.load(x)
    return Plan(levers.to_actions(x), load, relative_gap(goal.score(load), solution.bound), variance_gap=None)


def _halfway_to(deadline: float) -> float:
    return (time.monotonic() + deadline) / 2


def _require_limit(problem: Problem, load: np.ndarray, bound: float, limit: float) -> None:
    if load.max() <= limit + ROUNDING:
        return
    plant = problem.plant
    lowest = f"{load.max():.4g} MW, at {problem.intervals.times[load.argmax()]:%Y-%m-%d %H:%M}"
    if bound <= limit:
        raise ImpossiblePlanError(
            f"No plan within limit_mw = {limit:g} was found in time: the lowest peak so far is {lowest}. "
            "Raise time_limit_seconds or limit_mw."
        )
    constraints = [
        *(["the furnaces' max_delay_minutes and rest_minutes"] if plant.furnaces else []),
        *(["the mills' max_turndown and max_turndown_hours"] if plant.mills else []),
        *(["the households' comfort_band, max_raise and max_degree_hours"] if plant.households else []),
        *([] if problem.changeable.all() else ["what has already begun"]),
    ]
    raise ImpossiblePlanError(
        f"limit_mw = {limit:g} conflicts with {'; '.join(constraints)}. "
        f"Within these the lowest peak is {lowest}. Raise the limit, ease one of them, or plan less production."
    )
