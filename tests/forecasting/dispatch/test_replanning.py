from dataclasses import replace

import numpy as np
import pytest

from forecasting.dispatch.optimiser import optimise
from forecasting.dispatch.replanning import optimise_rest, with_heats_moved
from forecasting.dispatch.results import action_table
from tests.forecasting.dispatch.cases import START, assert_constraints_hold, at, heat_load, load_of, random_problem


@pytest.mark.parametrize("seed", range(8))
def test_a_new_plan_keeps_what_has_begun_and_the_whole_day_keeps_every_constraint(seed):
    morning = random_problem(seed, 14, furnaces=seed % 4, mills=seed % 3, households=seed % 2 == 0)
    first, now = optimise(morning), at(100)
    # The load to come turns out higher, which tempts a new plan to spend every budget again.
    later = replace(morning, forecast=morning.forecast + 30 * (np.arange(14) > 8), not_before=now)
    second = optimise_rest(later, action_table(morning, first))

    begun, past = [heat.start < now for heat in morning.heats], morning.intervals.times < now
    assert (second.actions.delays == first.actions.delays)[begun].all()
    assert (second.actions.turned_down == first.actions.turned_down)[:, past].all()
    assert second.actions.raises[past] == pytest.approx(first.actions.raises[past], abs=1e-6)
    assert_constraints_hold(replace(later, not_before=START), second.actions)
    assert second.load == pytest.approx(load_of(later, second.actions))


def test_a_heat_that_is_moved_or_dropped_after_the_forecast_leaves_no_trace_in_it():
    problem = random_problem(3, 16, furnaces=1)
    earlier = action_table(problem, optimise(problem))
    moved, dropped, *kept = (heat for heat in problem.heats if heat.start in problem.intervals)
    outside = [heat for heat in problem.heats if heat.start not in problem.intervals]
    changed = replace(problem, heats=(replace(moved, start=dropped.start - (at(20) - START)), *kept, *outside))
    forecast = with_heats_moved(changed, earlier, problem.forecast, same_furnaces=True).forecast

    new, *old = (
        heat_load(problem.plant.furnaces["A"], one.start, 15, 16) for one in (changed.heats[0], moved, dropped)
    )
    assert forecast == pytest.approx(problem.forecast + new - sum(old))


@pytest.mark.parametrize("was_idle", [True, False])
def test_an_idle_furnaces_new_heats_are_added_but_not_those_of_one_that_is_newly_described(was_idle):
    both = random_problem(3, 16, furnaces=2)
    first = replace(both, heats=tuple(heat for heat in both.heats if heat.furnace == "A"))
    forecast = with_heats_moved(both, action_table(first, optimise(first)), both.forecast, was_idle).forecast
    assert (forecast - both.forecast).max() == pytest.approx(both.plant.furnaces["B"].power_mw * was_idle)
