import itertools
from dataclasses import replace

import numpy as np
import pytest

from forecasting.dispatch import peak_search, sequencing
from forecasting.dispatch.delays import ImpossiblePlanError
from forecasting.dispatch.furnace import Furnace, Heat
from forecasting.dispatch.intervals import Intervals
from forecasting.dispatch.optimiser import optimise
from forecasting.dispatch.plant import Plant
from forecasting.dispatch.problem import Problem
from forecasting.dispatch.results import load_table
from tests.forecasting.dispatch.cases import START, assert_constraints_hold, at, every_load, load_of, random_problem

FURNACE = Furnace(power_mw=40, heat_minutes=30, rest_minutes=15, max_delay_minutes=30)


def with_plant(problem, **changes):
    return replace(problem, plant=problem.plant.model_copy(update=changes))


def two_furnaces(*heats, **plant):
    """Two hours of a flat 100 MW, with the heats on top."""
    empty = Problem(Plant(furnaces={"A": FURNACE, "B": FURNACE}, **plant), Intervals(START, 15, 8), np.zeros(8), heats)
    return replace(empty, forecast=100 - empty.other_load)


def test_two_heats_that_coincide_are_run_one_after_the_other_and_counted_once():
    problem = two_furnaces(Heat("A", at(15)), Heat("B", at(15)))
    plan = optimise(problem)
    assert sorted(plan.actions.delays) == [0, 30]
    # A quarter of an hour loses half of the 3-minute ramp, or half of the 30-second shutdown.
    assert plan.load == pytest.approx(100 + 40 * np.array([0, 13.5, 14.75, 13.5, 14.75, 0, 0, 0]) / 15)
    assert plan.load.sum() == pytest.approx(problem.forecast.sum())


@pytest.mark.parametrize("sequenced_together", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_peak_and_variance_match_brute_force(seed, sequenced_together, monkeypatch):
    if not sequenced_together:
        monkeypatch.setattr(sequencing, "MOST_COMBINATIONS", 1)
    problem = random_problem(seed, 8, furnaces=3 - seed % 2, mills=seed % 2)
    plan, loads = optimise(problem), every_load(problem)
    peaks = loads.max(axis=1)
    least_variance = loads[peaks < peaks.min() + 1e-6].var(axis=1).min()
    assert plan.load.max() == pytest.approx(peaks.min())
    assert plan.load.var() == pytest.approx(least_variance)
    assert plan.gap < 1e-3 and plan.variance_gap <= 0.01


@pytest.mark.parametrize("seed", range(6))
def test_cost_matches_brute_force_with_and_without_a_limit(seed):
    problem = random_problem(seed, 8, furnaces=2, mills=1, objective="cost")
    loads, tariff = every_load(problem), problem.plant.tariff
    limit = loads.max(axis=1).min() + 0.5 if seed % 2 else np.inf
    tariff = tariff.model_copy(update={"paid_demand_mw": 30 * seed})
    prices = np.array([90, 90, (10 * 90 + 5 * 200) / 15, 200, 200, 200, 60, 60])

    def cost(load):
        return load @ prices / 4 + tariff.demand_charge * (load.max(axis=-1) - 30 * seed).clip(0)

    plan = optimise(with_plant(problem, tariff=tariff, limit_mw=limit if seed % 2 else None))
    assert plan.load.max() <= limit
    assert cost(plan.load) == pytest.approx(cost(loads[loads.max(axis=1) <= limit]).min(), rel=1e-4)
    assert tariff.cost(problem.intervals, plan.load) == pytest.approx(cost(plan.load))


@pytest.mark.parametrize("seed", range(4))
def test_no_grid_of_set_points_beats_the_plan_or_its_proven_bounds(seed):
    problem = random_problem(seed, 5, furnaces=2, households=True)
    problem = replace(problem, forecast=problem.forecast - [0, 0, 0, 0, 50], outdoor=np.full(5, 35.0))
    response = problem.response
    raises = np.array([(*first, 0) for first in itertools.product(np.arange(0, 2.1, 0.2), repeat=4)])
    change = response.unit_change_kw(raises)
    allowed = (change >= -response.max_shed_kw).all(axis=1) & (change <= response.max_rebound_kw).all(axis=1)
    changes = response.load_change(raises[allowed & (raises.sum(axis=1) / 4 <= 1.5)])
    loads = (every_load(problem)[:, None, :] + changes).reshape(-1, 5)

    plan = optimise(problem)
    lowest = loads.max(axis=1).min()
    assert lowest - 0.5 < plan.load.max() <= lowest + 1e-6 < every_load(problem).max(axis=1).min()
    as_low = loads[loads.max(axis=1) <= plan.load.max() + 1e-6]
    assert (as_low.var(axis=1) >= plan.load.var() * (1 - plan.variance_gap) - 1e-6).all()


@pytest.mark.parametrize("seed", range(16))
def test_every_constraint_holds_on_random_plants(seed):
    random = np.random.default_rng(seed)
    problem = random_problem(
        seed,
        intervals=12,
        furnaces=seed % 4,
        mills=random.integers(3),
        households=seed % 4 == 0 or random.random() < 0.5,
        step=int(random.choice([10, 15, 30, 60])),
        late=random.choice([0, 25]),
        objective=str(random.choice(["peak", "cost"])),
        delay_step_minutes=random.choice([3, 5, 10]),
        time_limit_seconds=0.5,
    )
    plan = optimise(problem)
    assert_constraints_hold(problem, plan.actions)
    assert plan.load == pytest.approx(load_of(problem, plan.actions))


@pytest.mark.parametrize("objective", ["peak", "cost"])
@pytest.mark.parametrize("seconds", [1e-9, 0.4])
def test_at_the_time_limit_the_plan_is_valid_and_no_worse_than_doing_nothing(objective, seconds):
    problem = random_problem(0, 48, 10, 2, True, max_delay=40, objective=objective, time_limit_seconds=seconds)
    plan, tariff = optimise(problem), problem.plant.tariff
    score = np.max if objective == "peak" else lambda load: tariff.cost(problem.intervals, load)
    assert_constraints_hold(problem, plan.actions)
    assert score(plan.load) <= score(problem.forecast) + 1e-6
    assert plan.gap == 1 or seconds > 1e-9


def test_heats_stay_as_planned_where_moving_them_saves_nothing():
    problem = random_problem(1, 12, furnaces=3, objective="cost")
    flat = problem.plant.tariff.model_validate({"prices": {"00:00": 100}})
    assert not optimise(with_plant(problem, tariff=flat)).actions.delays.any()


def test_a_flat_load_is_left_alone():
    plan = optimise(replace(random_problem(0, 8, furnaces=0, mills=1), forecast=np.full(8, 50.0)))
    assert not plan.actions.turned_down.any()
    assert plan.variance_gap == 0


def test_heats_planned_too_close_together_are_delayed_just_enough_to_rest():
    problem = two_furnaces(Heat("A", at(0)), Heat("A", at(38)), objective="cost", tariff={"prices": {"00:00": 100}})
    assert optimise(problem).actions.delays.tolist() == [0, 10]


@pytest.mark.parametrize(
    ("heats", "conflict"),
    [
        ([(0, None), (25, None), (50, None)], r"12:50 needs a delay of 40 .*12:00, 12:25.*rest_minutes = 15.* = 30"),
        ([(0, None), (40, 0)], r"12:40 needs a delay of 5 .*max_delay_minutes = 0"),
        ([(50, None), (90, None)], r"13:30 needs a delay of 5 .*the plan's end at 14:00"),
    ],
)
def test_heats_that_cannot_rest_name_the_constraints_in_conflict(heats, conflict):
    with pytest.raises(ImpossiblePlanError, match=f"'A'.*{conflict}"):
        optimise(two_furnaces(*(Heat("A", at(start), allowed) for start, allowed in heats)))


def test_a_limit_out_of_reach_names_what_stands_in_its_way_and_the_lowest_peak():
    with pytest.raises(ImpossiblePlanError, match=r"limit_mw = 120 conflicts with the furnaces' max_delay.*139\.3 MW"):
        optimise(two_furnaces(Heat("A", at(15)), Heat("B", at(15)), limit_mw=120))


@pytest.mark.parametrize("objective", ["peak", "cost"])
def test_a_past_overshoot_neither_refuses_the_rest_of_the_day_nor_frees_it_from_the_limit(objective):
    heats, tariff = (Heat("A", at(30)), Heat("B", at(30))), {"prices": {"00:00": 100}}
    problem = two_furnaces(*heats, limit_mw=150, objective=objective, tariff=tariff)
    problem = replace(problem, forecast=problem.forecast + 100 * (np.arange(8) == 0), not_before=at(15))
    plan = optimise(problem)
    assert plan.load[0] == pytest.approx(200) and plan.load[1:].max() <= 150 < problem.forecast[1:].max()
    assert plan.load == pytest.approx(load_of(problem, plan.actions))
    with pytest.raises(ImpossiblePlanError, match=r"what has already begun.*139\.3 MW"):
        optimise(with_plant(problem, limit_mw=120))


def test_the_search_does_not_settle_for_a_peak_that_is_close_to_the_lowest_but_above_the_limit(monkeypatch):
    monkeypatch.setattr(peak_search, "ENOUGH", 1)
    problem = random_problem(0, 8, furnaces=0, mills=1)
    limit = every_load(problem).max(axis=1).min() + 0.01
    assert optimise(with_plant(problem, limit_mw=limit)).load.max() <= limit < problem.forecast.max()


def test_furnaces_can_shed_their_share_of_a_heat_wherever_the_plan_puts_it():
    problem = two_furnaces(Heat("A", at(15)), Heat("B", at(15)))
    problem = with_plant(problem, furnaces=dict.fromkeys("AB", FURNACE.model_copy(update={"max_turndown": 0.1})))
    plan = optimise(problem)
    assert load_table(problem, plan)["reducible"].to_numpy() == pytest.approx(0.1 * (plan.load - 100))


@pytest.mark.parametrize("starts", [(85, 125), (120, 160)])
def test_a_clash_after_the_plans_end_is_left_to_the_next_plan(starts):
    assert not optimise(two_furnaces(*(Heat("A", at(start)) for start in starts))).actions.delays.any()
