"""Random problems, and an oracle for loads and constraints that shares no code with the optimiser."""

import itertools
from datetime import time

import numpy as np
import pandas as pd

from forecasting.dispatch.furnace import Furnace, Heat
from forecasting.dispatch.households import Households
from forecasting.dispatch.intervals import Intervals
from forecasting.dispatch.mill import Mill
from forecasting.dispatch.plant import Plant
from forecasting.dispatch.problem import Problem
from forecasting.dispatch.tariff import Tariff

START = pd.Timestamp("2025-07-01 12:00", tz="Asia/Shanghai")


def at(minutes):
    return START + pd.Timedelta(minutes=minutes)


def minutes_in(moment):
    return (moment - START).total_seconds() / 60


def random_problem(seed, intervals, furnaces, mills=0, households=False, step=15, max_delay=20, late=0, **plant):
    plant.setdefault("time_limit_seconds", 120)  # so that a busy machine changes no result
    random = np.random.default_rng(seed)
    equipment, heats = {}, []
    for name in "ABCDEFGHIJ"[:furnaces]:
        furnace = equipment[name] = Furnace(
            power_mw=random.uniform(10, 40),
            heat_minutes=random.integers(25, 50),
            rest_minutes=random.integers(0, 20),
            max_delay_minutes=max_delay,
        )
        start = random.integers(-20, 20)
        while start < intervals * step + 30:
            heats.append(Heat(name, at(start), 0 if random.random() < 0.15 else None))
            start += furnace.heat_minutes + furnace.rest_minutes + random.integers(0, 25)
    rolling = {
        f"mill {number}": Mill(
            idle_mw=2,
            pass_mw=random.uniform(20, 60),
            passes=5,
            pass_seconds=10,
            billets_per_hour={time(6): 40, time(13): random.choice([0, 25])},
            max_turndown=0.3,
            max_turndown_hours=random.integers(1, 3) * step / 60,
        )
        for number in range(mills)
    }
    tariff = Tariff(prices={time(8): 90, time(12, 40): 200, time(13, 30): 60}, demand_charge=random.uniform(5, 60))
    cluster = Households(count=20_000, max_degree_hours=1.5) if households else None
    return Problem(
        Plant(furnaces=equipment, mills=rolling, households=cluster, tariff=tariff, **plant),
        Intervals(START, step, intervals),
        100
        + random.normal(0, 6, intervals)
        + sum(heat_load(equipment[h.furnace], h.start, step, intervals) for h in heats),
        tuple(heats),
        outdoor=random.uniform(26, 40) + np.linspace(0, 2, intervals),
        not_before=at(late),
    )


def heat_load(furnace, start, step, intervals):
    """The paper's trapezoid, sampled in the middle of every tenth of a minute."""
    minutes = (np.arange(intervals * step * 10) + 0.5) / 10 - minutes_in(start)
    corners = [0, furnace.ramp_minutes, furnace.heat_minutes - furnace.shutdown_minutes, furnace.heat_minutes]
    return np.interp(minutes, corners, [0, furnace.power_mw, furnace.power_mw, 0]).reshape(intervals, -1).mean(axis=1)


def heat_shift(problem, heat, delay):
    furnace, grid = problem.plant.furnaces[heat.furnace], (problem.intervals.minutes, problem.intervals.count)
    return heat_load(furnace, heat.start + pd.Timedelta(minutes=delay), *grid) - heat_load(furnace, heat.start, *grid)


def mill_saving(problem, mill):
    rates = np.array(
        [mill.billets_per_hour[time(13 if moment.hour >= 13 else 6)] for moment in problem.intervals.times]
    )
    rolling = mill.pass_mw * mill.passes * mill.pass_seconds * rates / 3600
    return np.minimum(mill.max_turndown * (mill.idle_mw + rolling), rolling)


def load_of(problem, actions):
    load = problem.forecast + sum(map(heat_shift, itertools.repeat(problem), problem.heats, actions.delays))
    for mill, down in zip(problem.plant.mills.values(), actions.turned_down, strict=True):
        load = load - down * mill_saving(problem, mill)
    return load + problem.response.load_change(actions.raises) if problem.plant.households else load


def keeps_heats(problem, heats, delays):
    end = problem.intervals.count * problem.intervals.minutes
    free_from = {}
    for heat, delay in zip(heats, delays, strict=True):
        furnace, planned = problem.plant.furnaces[heat.furnace], minutes_in(heat.start)
        allowed = furnace.max_delay_minutes if heat.max_delay_minutes is None else heat.max_delay_minutes
        movable = heat.start >= problem.not_before and planned + delay + furnace.heat_minutes <= end
        if not 0 <= delay <= allowed * movable or planned + delay < free_from.get(heat.furnace, -np.inf):
            return False
        free_from[heat.furnace] = planned + delay + furnace.heat_minutes + furnace.rest_minutes
    return True


def assert_constraints_hold(problem, actions):
    plant, hours = problem.plant, problem.intervals.minutes / 60
    past = problem.intervals.times < problem.not_before
    assert keeps_heats(problem, problem.heats, actions.delays)
    for mill, down in zip(plant.mills.values(), actions.turned_down, strict=True):
        assert down.sum() * hours <= mill.max_turndown_hours + 1e-9
        assert not down[past].any()
    raises = actions.raises
    assert raises.min() >= 0 and raises[-1] == 0 and not raises[past].any()
    if households := plant.households:
        unit, (low, high) = households.unit, households.comfort_band
        assert raises.max() <= households.max_raise + 1e-6
        assert raises.sum() * hours <= households.max_degree_hours + 1e-6
        warmer = np.concatenate([[0], raises])
        heat_kw = (warmer[1:] + warmer[:-1]) / 2 / unit.resistance + unit.capacity * np.diff(warmer) / hours
        for own in (own for own in households.set_points if low <= own <= high - households.max_raise):
            power = unit.power_kw * unit.duty_cycle(problem.outdoor, own) - heat_kw / unit.cop
            assert power.min() >= -1e-6 and power.max() <= unit.power_kw + 1e-6
            assert (own + raises <= np.maximum(problem.outdoor, own)).all()


def every_load(problem):
    """Plans x intervals, for every allowed combination of delays and turndowns."""
    plant, count = problem.plant, problem.intervals.count
    choices = []
    for name, furnace in plant.furnaces.items():
        heats = [heat for heat in problem.heats if heat.furnace == name]
        options = range(0, int(furnace.max_delay_minutes) + 1, plant.delay_step_minutes)
        shifts = {(heat, delay): heat_shift(problem, heat, delay) for heat in heats for delay in options}
        allowed = (one for one in itertools.product(options, repeat=len(heats)) if keeps_heats(problem, heats, one))
        choices.append([sum(shifts[pair] for pair in zip(heats, delays, strict=True)) for delays in allowed])
    for mill in plant.mills.values():
        patterns = np.array(list(itertools.product([0, 1], repeat=count)))
        patterns = patterns[patterns.sum(axis=1) * problem.intervals.minutes <= 60 * mill.max_turndown_hours + 1e-9]
        choices.append(-patterns * mill_saving(problem, mill))
    loads = problem.forecast[None, :]
    for changes in choices:
        loads = (loads[:, None, :] + np.array(changes)).reshape(-1, count)
    return loads
