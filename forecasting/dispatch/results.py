"""A plan as three tables: what to do, the load before and after, and one row that sums it up."""

from itertools import groupby

import numpy as np
import pandas as pd

from forecasting.dispatch.intervals import MINUTE
from forecasting.dispatch.optimiser import Plan
from forecasting.dispatch.problem import Problem

START_HEAT, TURN_DOWN, RAISE_SET_POINTS = "start heat", "turn down", "raise set points"
ACTION_COLUMNS = [
    "equipment",
    "action",
    "starts_at",
    "ends_at",
    "planned_start",
    "delay_minutes",
    "turndown_mw",
    "raise_celsius",
]


def action_table(problem: Problem, plan: Plan) -> pd.DataFrame:
    plant, intervals, actions = problem.plant, problem.intervals, plan.actions
    rows: list[dict[str, object]] = [
        {
            "equipment": heat.furnace,
            "action": START_HEAT,
            "starts_at": heat.start + delay * MINUTE,
            "ends_at": heat.start + (delay + plant.furnaces[heat.furnace].heat_minutes) * MINUTE,
            "planned_start": heat.start,
            "delay_minutes": delay,
        }
        for heat, delay in zip(problem.heats, actions.delays, strict=True)
        if heat.start in intervals
    ]
    settings = [
        (name, TURN_DOWN, "turndown_mw", savings * down)
        for name, savings, down in zip(plant.mills, problem.mill_savings, actions.turned_down, strict=True)
    ]
    for equipment, action, column, values in [
        *settings,
        ("households", RAISE_SET_POINTS, "raise_celsius", actions.raises),
    ]:
        start = intervals.start
        for value, run in groupby(values.round(9)):
            end = start + len(list(run)) * intervals.minutes * MINUTE
            if value:
                rows.append(
                    {"equipment": equipment, "action": action, "starts_at": start, "ends_at": end, column: value}
                )
            start = end
    instants = dict.fromkeys(["starts_at", "ends_at", "planned_start"], intervals.times.dtype)
    table = pd.DataFrame(rows, columns=ACTION_COLUMNS).astype(
        dict.fromkeys(ACTION_COLUMNS, float) | {"equipment": "str", "action": "str"} | instants
    )
    return table.sort_values(["starts_at", "equipment"], ignore_index=True)


def load_table(problem: Problem, plan: Plan) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "time": problem.intervals.times,
            "load_before": problem.forecast,
            "load_after": plan.load,
            "reducible": problem.reducible_load(plan.actions),
        }
    )


def summary_table(problem: Problem, plan: Plan) -> pd.DataFrame:
    plant, intervals = problem.plant, problem.intervals
    row: dict[str, object] = {"objective": plant.objective, "starts_at": intervals.start, "ends_at": intervals.end}
    for when, load, actions in ("before", problem.forecast, problem.no_actions()), ("after", plan.load, plan.actions):
        row[f"peak_{when}"], row[f"variance_{when}"] = load.max(), load.var()
        row[f"cost_{when}"] = plant.tariff.cost(intervals, load) if plant.tariff else np.nan
        row[f"comfort_{when}"] = (
            plant.households.mean_comfort(intervals, actions.raises) if plant.households else np.nan
        )
    row |= {
        "heats_delayed": int(np.count_nonzero(plan.actions.delays)),
        "solver_gap": plan.gap,
        "variance_gap": np.nan if plan.variance_gap is None else plan.variance_gap,
    }
    return pd.DataFrame([row])
