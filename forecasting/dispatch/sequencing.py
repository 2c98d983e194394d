"""The best delays for a few furnaces at once, by dynamic programming over the intervals.

Branch and bound is slow to flatten a load, because its relaxation spreads each heat thinly over all its starts.
But a furnace carries little from one interval to the next, so every combination of states can be tried.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from forecasting.dispatch.delays import DelayLimits
from forecasting.dispatch.intervals import MINUTE
from forecasting.dispatch.problem import Problem

MOST_COMBINATIONS = 1_000_000

Started = tuple[tuple[int, int], ...]  # heats, each with its delay in steps
State = tuple[int, Started]  # the next heat to start, and those still running or resting
Penalty = Callable[[int, np.ndarray], np.ndarray]  # of the furnaces' summed load in one interval


@dataclass(frozen=True)
class Moves:
    """The ways in which one furnace can pass one interval, sorted by the state that they lead to."""

    source: np.ndarray
    target: np.ndarray
    load: np.ndarray
    started: tuple[Started, ...]


Course = list[Moves]  # one furnace, interval by interval


def furnace_courses(problem: Problem, limits: DelayLimits, deadline: float) -> list[Course]:
    """One for each furnace, or none at all if time runs out."""
    try:
        return [_course(problem, limits, name, deadline) for name in problem.plant.furnaces]
    except TimeoutError:
        return []


def _course(problem: Problem, limits: DelayLimits, name: str, deadline: float) -> Course:
    furnace, intervals, step = problem.plant.furnaces[name], problem.intervals, problem.plant.delay_step_minutes
    heats = [index for index, heat in enumerate(problem.heats) if heat.furnace == name]
    planned = {heat: (problem.heats[heat].start - intervals.start) / MINUTE for heat in heats}
    loads = {heat: problem.heat_load(problem.heats[heat], step * np.arange(limits.most[heat] + 1)) for heat in heats}
    busy = furnace.cycle_minutes

    def continuations(heat: int, started: Started, begin: float, end: float) -> Iterator[State]:
        if heat not in planned or planned[heat] + step * limits.most[heat] >= end:
            yield heat, started
        if heat in planned and planned[heat] < end:
            pushed = started[-1][1] - limits.slack[heat - 1] if started else 0
            for delay in range(max(limits.least[heat], pushed), limits.most[heat] + 1):
                if begin <= planned[heat] + step * delay < end:
                    yield from continuations(heat + 1, (*started, (heat, delay)), begin, end)

    states: list[State] = [(min(heats, default=0), ())]
    course = []
    for interval in range(intervals.count):
        _check(deadline)
        begin, end = interval * intervals.minutes if interval else -np.inf, (interval + 1) * intervals.minutes
        moves = sorted(
            ((upcoming, tuple(one for one in started if planned[one[0]] + step * one[1] + busy > end)), source, started)
            for source, state in enumerate(states)
            for upcoming, started in continuations(*state, begin, end)
        )
        targets, sources, started = zip(*moves, strict=True)
        numbers = {state: number for number, state in enumerate(dict.fromkeys(targets))}
        load = [sum(loads[heat][delay, interval] for heat, delay in running) for running in started]
        course.append(Moves(np.array(sources), np.array([numbers[to] for to in targets]), np.array(load), started))
        states = list(numbers)
    return course


def fits(courses: Sequence[Course]) -> bool:
    """Whether these furnaces are few enough to be sequenced together."""
    widest = max(math.prod(len(one.load) for one in moves) for moves in zip(*courses, strict=True))
    return widest <= MOST_COMBINATIONS


def best_sequence(
    courses: Sequence[Course], penalty: Penalty, deadline: float, combine: np.ufunc = np.add
) -> tuple[dict[int, int], float]:
    """Delays by heat with the least total penalty, and that total. With `np.maximum`, the least worst one."""
    by_interval = list(zip(*courses, strict=True))
    best = [np.full((1,) * len(courses), 0.0 if combine is np.add else -np.inf)]

    def totals(interval: int, sources: list[np.ndarray], loads: list[np.ndarray]) -> np.ndarray:
        so_far = best[interval]
        for axis, source in enumerate(sources):
            so_far = so_far.take(source, axis)
        return combine(so_far, penalty(interval, reduce(np.add.outer, loads)))

    for interval, moves in enumerate(by_interval):
        _check(deadline)
        total = totals(interval, [one.source for one in moves], [one.load for one in moves])
        for axis, one in enumerate(moves):
            total = np.minimum.reduceat(total, np.unique(one.target, return_index=True)[1], axis)
        best.append(total)

    delays: dict[int, int] = {}
    states = list(np.unravel_index(best[-1].argmin(), best[-1].shape))
    for interval, moves in reversed(list(enumerate(by_interval))):
        ways = [(one, np.flatnonzero(one.target == state)) for one, state in zip(moves, states, strict=True)]
        total = totals(interval, [one.source[way] for one, way in ways], [one.load[way] for one, way in ways])
        states = []
        for (one, way), taken in zip(ways, np.unravel_index(total.argmin(), total.shape), strict=True):
            states.append(one.source[way[taken]])
            delays.update(one.started[way[taken]])
    return delays, float(best[-1].min())


def _check(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TimeoutError
