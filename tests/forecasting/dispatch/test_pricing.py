import numpy as np
import pytest

from forecasting.dispatch import pricing
from forecasting.dispatch.delays import delay_limits
from forecasting.dispatch.levers import Levers
from forecasting.dispatch.sequencing import furnace_courses
from tests.forecasting.dispatch.cases import every_load, random_problem


@pytest.mark.parametrize("whole_mills", [0, 1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_no_plan_is_flatter_than_the_bound_at_any_prices(seed, whole_mills, monkeypatch):
    monkeypatch.setattr(pricing, "WHOLE_MILLS", whole_mills)
    problem = random_problem(seed, 6, furnaces=2, mills=2)
    levers, loads = Levers(problem, delay_limits(problem)), every_load(problem)
    courses, peak = furnace_courses(problem, levers.delays, np.inf), loads.max(axis=1).min() + 0.1
    least = loads[loads.max(axis=1) <= peak].var(axis=1).min()
    bounds = [
        pricing.priced_sequence(problem, levers, courses, 0 * levers.columns.upper, markup, peak, np.inf).bound
        for markup in (0.2, 1, 5)
    ]
    assert 0 < max(bounds) <= least + 1e-6
