"""Heats, mills and set points as the columns of one mixed-integer linear program."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from forecasting.dispatch.delays import DelayLimits
from forecasting.dispatch.problem import Actions, Problem


@dataclass(frozen=True)
class Columns:
    """Columns x from 0 to `upper` with `rows` @ x <= `limits`. They change the load by `effect` @ x."""

    effect: sparse.csc_array
    upper: np.ndarray
    integer: np.ndarray
    rows: sparse.csc_array
    limits: np.ndarray


class Levers:
    """All of a problem's columns, in the order heats, mills, set points. At x = 0 the load is `base`."""

    def __init__(self, problem: Problem, delays: DelayLimits) -> None:
        self._problem, self.delays = problem, delays
        self._heat_of = np.repeat(np.arange(len(problem.heats)), delays.most - delays.least)
        self._step_of = np.array(
            [step for least, most in zip(delays.least, delays.most, strict=True) for step in range(least + 1, most + 1)]
        )
        parts = [self._heats(), self._mills(), self._set_points()]
        self._ends = np.cumsum([len(part.upper) for part in parts])
        self.heat_columns = np.arange(self._ends[0])
        self.columns = Columns(
            sparse.hstack([part.effect for part in parts], format="csc"),
            np.concatenate([part.upper for part in parts]),
            np.concatenate([part.integer for part in parts]),
            sparse.block_diag([part.rows for part in parts], format="csc"),
            np.concatenate([part.limits for part in parts]),
        )
        self.base = problem.load_after(self.to_actions(np.zeros(self._ends[-1])))

    def load(self, x: np.ndarray) -> np.ndarray:
        return self.base + self.columns.effect @ x

    def with_delays(self, x: np.ndarray, steps: Mapping[int, int]) -> np.ndarray:
        """`x` with these heats delayed by so many steps."""
        x = x.copy()
        for heat, delay in steps.items():
            columns = np.flatnonzero(self._heat_of == heat)
            x[columns] = self._step_of[columns] <= delay
        return x

    def to_actions(self, x: np.ndarray) -> Actions:
        problem = self._problem
        delayed, turned_down, raises = np.split(x, self._ends[:-1])
        steps = self.delays.least + np.bincount(self._heat_of, delayed > 0.5, len(problem.heats))
        return Actions(
            delays=steps * problem.plant.delay_step_minutes,
            turned_down=turned_down.reshape(problem.mill_savings.shape) > 0.5,
            raises=raises if problem.response else np.zeros(problem.intervals.count),
        )

    def _heats(self) -> Columns:
        """A column says "this heat is at least this many steps late".

        Every constraint is then an implication between two columns, which is the tightest linear form.
        """
        problem, delays = self._problem, self.delays
        column = {key: index for index, key in enumerate(zip(self._heat_of, self._step_of, strict=True))}
        implications = [
            (index, column[implied])
            for (heat, step), index in column.items()
            for implied in [(heat, step - 1), (heat + 1, step - delays.slack[heat])]
            if implied in column
        ]
        effects = [
            np.diff(problem.heat_load(heat, np.arange(least, most + 1) * problem.plant.delay_step_minutes), axis=0)
            for heat, least, most in zip(problem.heats, delays.least, delays.most, strict=True)
        ]
        identity = sparse.eye_array(len(column), format="csr")
        cause, consequence = np.array(implications, dtype=int).reshape(-1, 2).T
        effect = np.concatenate([np.zeros((0, problem.intervals.count)), *effects]).T
        return _columns(effect, np.ones(len(column)), True, identity[cause] - identity[consequence], 0 * cause)

    def _mills(self) -> Columns:
        problem = self._problem
        savings, count = problem.mill_savings, problem.intervals.count
        return _columns(
            effect=-np.tile(np.eye(count), len(savings)) * savings.ravel(),
            upper=((savings > 0) & problem.changeable).ravel(),
            integer=True,
            rows=np.kron(np.eye(len(savings)), np.ones(count)),
            limits=np.array(problem.turndown_budgets),
        )

    def _set_points(self) -> Columns:
        problem = self._problem
        response, households, count = problem.response, problem.plant.households, problem.intervals.count
        if response is None or households is None:
            return _columns(np.zeros((count, 0)), np.zeros(0), False, np.zeros((0, 0)), np.zeros(0))
        per_unit = response.unit_change_kw(np.eye(count)).T
        upper = response.max_raise * problem.changeable
        upper[-1] = 0  # so that the rebound falls inside the plan
        return _columns(
            effect=response.responding_units[:, None] * per_unit / 1000,
            upper=upper,
            integer=False,
            rows=np.vstack([-per_unit, per_unit, np.full(count, problem.intervals.hours)]),
            limits=np.concatenate([response.max_shed_kw, response.max_rebound_kw, [households.max_degree_hours]]),
        )


def _columns(
    effect: np.ndarray, upper: np.ndarray, integer: bool, rows: np.ndarray | sparse.sparray, limits: np.ndarray
) -> Columns:
    effect = sparse.csc_array(np.where(np.abs(effect) < 1e-9, 0, effect))
    return Columns(effect, upper.astype(float), np.full(len(upper), integer), sparse.csc_array(rows), limits)
