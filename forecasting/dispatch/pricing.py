"""Heats sequenced together with mills and set points, and a proof of how flat any plan can be.

The budgets of mills and households tie all intervals together. Replacing them by prices (a Lagrangian
relaxation) unties the intervals, so that sequencing solves the rest exactly. Any prices give a true bound.
"""

from dataclasses import dataclass

import numpy as np

from forecasting.dispatch.levers import Levers
from forecasting.dispatch.objectives import Goal, goal_program
from forecasting.dispatch.problem import Problem
from forecasting.dispatch.sequencing import Course, best_sequence


@dataclass(frozen=True)
class Offer:
    """A change of load that can be had in each interval, from `low` to `high` MW, at a price for each MW."""

    low: np.ndarray
    high: np.ndarray
    prices: np.ndarray
    most_paid: float  # by any use that keeps to the real constraints


def priced_sequence(
    problem: Problem, levers: Levers, courses: list[Course], x: np.ndarray, peak: float, deadline: float
) -> tuple[dict[int, int], float]:
    """Delays, and a bound on the variance of plans up to `peak`. Prices are the marginal values in the plan `x`."""
    load = levers.load(x)
    mean = load.mean()
    offers = _mill_offers(problem, levers.to_actions(x).turned_down, load - mean)
    offers += _household_offers(problem, levers, load - mean, deadline)
    lowest = problem.other_load - mean + sum(offer.low for offer in offers)

    def penalty(interval: int, furnaces: np.ndarray) -> np.ndarray:
        deviation = furnaces + lowest[interval]
        total = np.where(deviation > peak - mean, np.inf, 0)
        for offer in sorted(offers, key=lambda offer: offer.prices[interval]):
            low, high, price = offer.low[interval], offer.high[interval], offer.prices[interval]
            taken = np.clip(min(-price / 2, peak - mean) - deviation, 0, high - low)
            deviation += taken
            total += price * (low + taken)
        return total + deviation**2

    delays, total = best_sequence(courses, penalty, deadline)
    squares = (total - sum(offer.most_paid for offer in offers)) / len(load)
    # Variance is the mean square about `mean`, less the square of the distance from it to the plan's own mean.
    weights = np.full(len(load), 1 / len(load))
    distance = max(mean - _least(levers, weights, deadline), -_least(levers, -weights, deadline) - mean)
    return delays, squares - distance**2


def _least(levers: Levers, weights: np.ndarray, deadline: float) -> float:
    program = goal_program(levers, Goal(weights, peak_weight=0)).relaxed()
    return program.solve(0 * levers.columns.upper, deadline).bound


def _mill_offers(problem: Problem, turned_down: np.ndarray, deviation: np.ndarray) -> list[Offer]:
    offers = []
    mills = zip(problem.mill_savings * problem.changeable, turned_down, problem.turndown_budgets, strict=True)
    for savings, down, budget in mills:
        gains = np.sort(np.append(savings * (2 * (deviation + savings * down) - savings), 0))[::-1]
        worth = max(gains[min(budget, len(gains) - 1)], 0)
        prices = -np.divide(worth, savings, out=0 * savings, where=savings > 0)
        offers.append(Offer(-savings, 0 * savings, prices, worth * budget))
    return offers


def _household_offers(problem: Problem, levers: Levers, deviation: np.ndarray, deadline: float) -> list[Offer]:
    response = problem.response
    if response is None:
        return []
    units = response.responding_units / 1000
    others = np.flatnonzero(levers.columns.integer)
    program = goal_program(levers, Goal(2 * deviation, peak_weight=0)).relaxed().holding(others, 0 * others)
    most_paid = program.offset - program.solve(0 * levers.columns.upper, deadline).bound
    return [Offer(-units * response.max_shed_kw, units * response.max_rebound_kw, -2 * deviation, most_paid)]
