"""The least variance among plans that keep a given peak."""

import time
from contextlib import suppress

import numpy as np

from forecasting.dispatch.levers import Levers
from forecasting.dispatch.objectives import variance_program
from forecasting.dispatch.pricing import priced_sequence
from forecasting.dispatch.problem import Problem
from forecasting.dispatch.program import ROUNDING, Solution, relative_gap
from forecasting.dispatch.sequencing import Course, best_sequence, fits

ENOUGH = 0.01
TANGENTS = (8, 16, 32, 64)
NODES_WITH_HEATS_HELD = 100
PRICING_ROUNDS = 12
FIRST_MARKUP_STEP = 0.1


class Flattening:
    """Improves the plan `x` and the `bound` on its variance in turn, until they are close or time is up."""

    def __init__(self, problem: Problem, levers: Levers, courses: list[Course], x: np.ndarray, deadline: float) -> None:
        self._problem, self._levers, self._courses, self._deadline = problem, levers, courses, deadline
        self._peak = levers.load(x).max() + ROUNDING / 10
        self.x, self.bound = x, 0.0

    def run(self) -> Solution:
        with suppress(TimeoutError):
            self._sequence_heats()
        for tangents in TANGENTS:
            if relative_gap(self._variance, self.bound) > ENOUGH and time.monotonic() < self._deadline:
                program = variance_program(self._levers, self._peak, self._levers.load(self.x), tangents)
                solution = program.solve(self.x, self._deadline)
                self.bound = max(self.bound, solution.bound * self._variance)
                self._consider(solution.x)
        return Solution(self.x, self.bound)

    @property
    def _variance(self) -> float:
        return float(self._levers.load(self.x).var())

    def _consider(self, x: np.ndarray) -> None:
        load = self._levers.load(x)
        if load.max() <= self._peak + ROUNDING and load.var() < self._variance * (1 - ROUNDING):
            self.x = x

    def _sequence_heats(self) -> None:
        courses, before = self._courses, np.inf
        while courses and self._variance < before * (1 - 1e-3):
            before = self._variance
            for group in _groups(courses):
                self._sequence_group(group)
            self._complete(self.x)
        if courses and fits(courses):
            self._price_budgets()

    def _price_budgets(self) -> None:
        """Prices taken from one plan favour its rivals, so each round takes them from a blend of all so far.

        Mills that are needed to keep the peak are worth more than their effect on the variance. Their markup follows
        the demand for them, in steps that grow until they overshoot.
        """
        problem, levers, blend = self._problem, self._levers, self.x
        markup, step = 1.0, FIRST_MARKUP_STEP
        for rounds in range(PRICING_ROUNDS):
            priced = priced_sequence(problem, levers, self._courses, blend, markup, self._peak, self._deadline)
            self.bound = max(self.bound, priced.bound)
            rival = self._complete(levers.with_delays(self.x, priced.delays))
            if relative_gap(self._variance, self.bound) <= ENOUGH:
                return
            blend = blend + (rival - blend) / (rounds + 2)
            step = np.clip(step * (1.5 if priced.overdrawn * step > 0 else -0.5), -1, 1)
            markup *= np.exp(step)

    def _sequence_group(self, group: list[int]) -> None:
        load = self._levers.load(self.x)
        rest = load - self._problem.furnace_loads(self._levers.to_actions(self.x).delays)[group].sum(axis=0)

        def penalty(interval: int, furnaces: np.ndarray) -> np.ndarray:
            total = rest[interval] + furnaces
            return np.where(total > self._peak + ROUNDING, np.inf, (total - load.mean()) ** 2)

        delays, _ = best_sequence([self._courses[furnace] for furnace in group], penalty, self._deadline)
        self._consider(self._levers.with_delays(self.x, delays))

    def _complete(self, x: np.ndarray) -> np.ndarray:
        """Choose the mills and set points that suit these heats."""
        levers = self._levers
        program = variance_program(levers, self._peak, levers.load(x), TANGENTS[0])
        held = program.holding(levers.heat_columns, x[levers.heat_columns])
        completed = held.solve(x, self._deadline, NODES_WITH_HEATS_HELD).x
        self._consider(completed)
        return completed


def _groups(courses: list[Course]) -> list[list[int]]:
    """All furnaces together where they fit. Otherwise each furnace with as many of the next ones as fit."""
    count, groups = len(courses), []
    for first in range(count):
        group = [(first + offset) % count for offset in range(count)]
        while len(group) > 1 and not fits([courses[furnace] for furnace in group]):
            group.pop()
        groups.append(sorted(group))
    return [group for index, group in enumerate(groups) if group not in groups[:index]]
