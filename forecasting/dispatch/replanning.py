"""Plan a period again. The earlier plan is given as its table of actions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forecasting.dispatch.furnace import Heat
from forecasting.dispatch.intervals import MINUTE
from forecasting.dispatch.optimiser import Plan, optimise
from forecasting.dispatch.problem import Actions, Problem
from forecasting.dispatch.results import RAISE_SET_POINTS, START_HEAT, TURN_DOWN


def with_heats_moved(problem: Problem, earlier: pd.DataFrame, earlier_load: np.ndarray, same_furnaces: bool) -> Problem:
    """The forecast was made for the earlier heats, so those added, moved or dropped since are changed in it too.

    The heats of a furnace that is only now described, or of a production plan that came late, were in it all along.
    """
    rows = earlier[(earlier["action"] == START_HEAT) & earlier["equipment"].isin(problem.plant.furnaces)]
    then = set(map(Heat, rows["equipment"], rows["planned_start"]))
    known = set(problem.plant.furnaces if same_furnaces and then else rows["equipment"])
    now = {
        Heat(one.furnace, one.start) for one in problem.heats if one.furnace in known and one.start in problem.intervals
    }
    added, dropped = (sum(problem.heat_load(heat, 0) for heat in heats) for heats in (now - then, then - now))
    return replace(problem, forecast=earlier_load + added - dropped)


def optimise_rest(problem: Problem, earlier: pd.DataFrame) -> Plan:
    """What has begun is taken as done: it stays in the plan, and counts against rest times and budgets."""
    plant, begun = problem.plant, _begun(problem, earlier)
    heats = tuple(
        Heat(heat.furnace, heat.start + delay * MINUTE, 0) if delay else heat
        for heat, delay in zip(problem.heats, begun.delays, strict=True)
    )
    spent = begun.turned_down.sum(axis=1) * problem.intervals.hours
    mills = {
        name: mill.model_copy(update={"max_turndown_hours": max(mill.max_turndown_hours - hours, 0)})
        for (name, mill), hours in zip(plant.mills.items(), spent, strict=True)
    }
    rest = plant.model_copy(update={"mills": mills, "households": None if begun.raises.any() else plant.households})
    plan = optimise(replace(problem, plant=rest, heats=heats, forecast=problem.load_after(begun)))
    new = plan.actions
    actions = Actions(begun.delays + new.delays, begun.turned_down | new.turned_down, begun.raises + new.raises)
    return replace(plan, actions=actions)


def _begun(problem: Problem, earlier: pd.DataFrame) -> Actions:
    """A request to the households is one whole: once its first raise has begun, all of it stands."""
    begun, times = problem.no_actions(), problem.intervals.times
    heats = {(heat.furnace, heat.start): index for index, heat in enumerate(problem.heats)}
    mills = list(problem.plant.mills)
    for row in earlier.itertuples():
        during = (times >= row.starts_at) & (times < row.ends_at)
        if row.action == START_HEAT and row.planned_start < problem.first_change:
            if (index := heats.get((row.equipment, row.planned_start))) is not None:
                begun.delays[index] = row.delay_minutes
        elif row.action == TURN_DOWN and row.equipment in mills:
            begun.turned_down[mills.index(row.equipment), during & ~problem.changeable] = True
        elif row.action == RAISE_SET_POINTS and problem.plant.households:
            begun.raises[during] = row.raise_celsius
    return replace(begun, raises=begun.raises * begun.raises[~problem.changeable].any())
