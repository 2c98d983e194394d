"""Peak, cost and variance as linear programs over a problem's levers."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from forecasting.dispatch.intervals import Intervals
from forecasting.dispatch.levers import Levers
from forecasting.dispatch.program import ROUNDING, Program
from forecasting.dispatch.tariff import Tariff


@dataclass(frozen=True)
class Goal:
    """`weights` @ load + `peak_weight` * (peak - `floor`), for a peak counted as at least `floor`, up to `limit`."""

    weights: np.ndarray
    peak_weight: float = 1.0
    floor: float | None = None
    limit: float = np.inf

    def score(self, load: np.ndarray) -> float:
        peak = load.max() if self.floor is None else max(load.max() - self.floor, 0)
        return float(self.weights @ load + self.peak_weight * peak)


def peak_goal(intervals: Intervals) -> Goal:
    return Goal(np.zeros(intervals.count))


def cost_goal(intervals: Intervals, tariff: Tariff, limit: float) -> Goal:
    return Goal(tariff.cost_per_mw(intervals), tariff.demand_charge, min(tariff.paid_demand_mw, limit), limit)


def goal_program(levers: Levers, goal: Goal) -> Program:
    """The levers' columns, then one for the peak."""
    columns, count = levers.columns, len(levers.base)
    limits = np.concatenate([columns.limits, -levers.base])
    return Program(
        costs=np.append(goal.weights @ columns.effect, goal.peak_weight),
        offset=goal.weights @ levers.base - goal.peak_weight * (goal.floor or 0),
        lower=np.append(0 * columns.upper, -np.inf if goal.floor is None else goal.floor),
        upper=np.append(columns.upper, goal.limit),
        integer=np.append(columns.integer, False),
        rows=sparse.block_array([[columns.rows, None], [columns.effect, -np.ones((count, 1))]], format="csc"),
        floors=np.full(len(limits), -np.inf),
        limits=limits,
    )


def variance_program(levers: Levers, peak: float, around: np.ndarray, tangents: int) -> Program:
    """The least variance, as a share of that of the load `around`, among plans up to `peak`.

    HiGHS takes no quadratic objective with integers, so each interval's square is replaced by its tangents,
    which lie closest together at `around`. They never exceed the square, so the solver's bound is a true one.
    After the levers' columns come the mean, then each interval's stretches between tangents, up and down.
    """
    columns, count, spread = levers.columns, len(around), max(around.std(), ROUNDING)
    touching = np.arange(tangents + 1) ** 2 / tangents**1.5
    widths = np.diff(np.concatenate([[0], (touching[1:] + touching[:-1]) / 2, [np.inf]]))
    deviations = (around - around.mean())[:, None] / spread
    slopes = 2 * np.hstack([touching + deviations, touching - deviations])
    stretches = sparse.kron(sparse.eye_array(count), np.repeat([[-1.0, 1.0]], len(touching), axis=1))
    distance = (around - levers.base) / spread
    return Program(
        costs=np.concatenate([0 * columns.upper, [0], slopes.ravel() / count]),
        offset=1.0,
        lower=np.concatenate([0 * columns.upper, [-np.inf], np.zeros(slopes.size)]),
        upper=np.concatenate([columns.upper, [np.inf], np.tile(widths, 2 * count)]),
        integer=np.concatenate([columns.integer, np.zeros(1 + slopes.size, bool)]),
        rows=sparse.block_array(
            [
                [columns.rows, None, None],
                [columns.effect, None, None],
                [columns.effect / spread, -np.ones((count, 1)), stretches],
            ],
            format="csc",
        ),
        floors=np.concatenate([np.full(len(columns.limits) + count, -np.inf), distance]),
        limits=np.concatenate([columns.limits, peak - levers.base, distance]),
    )


def least_delay_program(levers: Levers, goal: Goal, x: np.ndarray) -> Program:
    """The fewest steps of delay that score as well as `x`, with its mills and set points."""
    program = goal_program(levers, goal)
    others = np.arange(len(levers.heat_columns), len(x))
    return replace(
        program.holding(others, x[others]),
        costs=np.isin(np.arange(len(x) + 1), levers.heat_columns).astype(float),
        offset=0,
        rows=sparse.vstack([program.rows, program.costs[None, :]], format="csc"),
        floors=np.append(program.floors, -np.inf),
        limits=np.append(program.limits, goal.score(levers.load(x)) - program.offset + ROUNDING),
    )
