import numpy as np
import pandas as pd

from assets.dispatch.wording import action_lines, assurance
from forecasting.dispatch.optimiser import Plan
from forecasting.dispatch.results import action_table
from tests.forecasting.dispatch.cases import random_problem


def test_each_run_of_raised_set_points_is_one_line_among_the_others():
    problem = random_problem(0, 8, furnaces=0, mills=1, households=True)
    actions = problem.no_actions()
    actions.raises[:] = [0.5, 1.2, 0.4, 0, 0, 0.3, 0.3, 0]
    actions.turned_down[0, 1:3] = True
    lines = action_lines(action_table(problem, Plan(actions, problem.forecast, 0, 0)), "Asia/Shanghai")
    assert lines.to_numpy().tolist() == [
        ["12:00", "12:45", "households", "raise set points by up to 1.2 °C"],
        ["12:15", "12:45", "mill 0", f"turn down by {problem.mill_savings[0, 1]:.3g} MW"],
        ["13:15", "13:45", "households", "raise set points by up to 0.3 °C"],
    ]


def test_only_what_the_solver_proved_is_claimed():
    def words(gap, variance_gap):
        return assurance(pd.Series({"objective": "peak", "solver_gap": gap, "variance_gap": variance_gap}))

    assert words(0, 0.012).startswith("The peak is the lowest possible. The variance at that peak is within 1.20%")
    assert words(0.02, np.nan).startswith("The peak is within 2.00% of the lowest possible. A plan is advice")
    assert words(1, 1).startswith("Time ran out")
