"""Heats sequenced together with mills and set points, and a proof of how flat any plan can be.

The budgets of mills and households tie all intervals together. Replacing them by prices (a Lagrangian
relaxation) unties the intervals, so that sequencing solves the rest exactly. Any prices give a true bound.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import compress, product

import numpy as np

from forecasting.dispatch.levers import Levers
from forecasting.dispatch.objectives import Goal, goal_program
from forecasting.dispatch.problem import Problem
from forecasting.dispatch.sequencing import Course, best_sequence

WHOLE_MILLS = 3  # Each doubles the work. The others may be turned down in part, which only loosens the bound.


@dataclass(frozen=True)
class Offer:
    """A change of load that can be had in each interval, from `low` to `high` MW, at a price for each MW."""

    low: np.ndarray
    high: np.ndarray
    prices: np.ndarray
    most_paid: float  # by any use that keeps to the real constraints


@dataclass(frozen=True)
class Priced:
    """`overdrawn` counts the turndowns beyond the mills' budgets: above zero, they were too cheap."""

    delays: dict[int, int]
    bound: float
    overdrawn: int


def priced_sequence(
    problem: Problem,
    levers: Levers,
    courses: list[Course],
    x: np.ndarray,
    markup: float,
    peak: float,
    deadline: float,
) -> Priced:
    """Bounds the variance of plans up to `peak`. Prices are the marginal values in `x`, the mills' times `markup`."""
    load = levers.load(x)
    mean = load.mean()
    offers = _mill_offers(problem, levers.to_actions(x).turned_down, load - mean, markup)
    whole = offers[:WHOLE_MILLS]
    offers += _household_offers(problem, levers, load - mean, deadline)
    divisible, choices = offers[len(whole) :], list(product([0, 1], repeat=len(whole)))
    lowest = problem.other_load - mean + sum(offer.low for offer in divisible)

    def penalties(interval: int, furnaces: np.ndarray) -> Iterator[np.ndarray]:
        """One for each choice of whole mills to turn down."""
        for choice in choices:
            chosen = list(compress(whole, choice))
            deviation = furnaces + (lowest[interval] + sum(offer.low[interval] for offer in chosen))
            total = np.where(deviation > peak - mean, np.inf, sum(o.low[interval] * o.prices[interval] for o in chosen))
            for offer in sorted(divisible, key=lambda offer: offer.prices[interval]):
                low, high, price = offer.low[interval], offer.high[interval], offer.prices[interval]
                taken = np.clip(min(-price / 2, peak - mean) - deviation, 0, high - low)
                deviation += taken
                total += price * (low + taken)
            yield total + deviation**2

    delays, total = best_sequence(courses, lambda at, furnaces: reduce(np.minimum, penalties(at, furnaces)), deadline)
    furnaces = problem.furnace_loads(levers.to_actions(levers.with_delays(x, delays)).delays).sum(axis=0)
    used = sum(sum(choices[np.argmin(list(penalties(at, furnaces[at, None])))]) for at in range(len(load)))
    overdrawn = used - sum(problem.turndown_budgets[: len(whole)])

    squares = (total - sum(offer.most_paid for offer in offers)) / len(load)
    # Variance is the mean square about `mean`, less the square of the distance from it to the plan's own mean.
    weights = np.full(len(load), 1 / len(load))
    distance = max(mean - _least(levers, weights, deadline), -_least(levers, -weights, deadline) - mean)
    return Priced(delays, squares - distance**2, overdrawn)


def _least(levers: Levers, weights: np.ndarray, deadline: float) -> float:
    program = goal_program(levers, Goal(weights, peak_weight=0)).relaxed()
    return program.solve(0 * levers.columns.upper, deadline).bound


def _mill_offers(problem: Problem, turned_down: np.ndarray, deviation: np.ndarray, markup: float) -> list[Offer]:
    offers = []
    mills = zip(problem.mill_savings * problem.changeable, turned_down, problem.turndown_budgets, strict=True)
    for savings, down, budget in mills:
        gains = np.sort(np.append(savings * (2 * (deviation + savings * down) - savings), 0))[::-1]
        worth = markup * max(gains[min(budget, len(gains) - 1)], 0)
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
