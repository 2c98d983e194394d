from datetime import time

import numpy as np
import pandas as pd
import pytest

from forecasting.dispatch.air_conditioner import AirConditioner
from forecasting.dispatch.furnace import Furnace
from forecasting.dispatch.households import Households, comfort, willingness
from forecasting.dispatch.intervals import Intervals
from forecasting.dispatch.mill import Mill
from tests.forecasting.dispatch.cases import START

UNIT = AirConditioner()


def thermostats(unit, outdoor, set_points, seconds, room=None, running=False):
    """Steps x rooms: whether each compressor runs, by Euler steps of the room's heat balance."""
    room, history = set_points[0] if room is None else room, []
    for set_point in set_points:
        running = (room > set_point + unit.dead_band / 2) | (running & (room > set_point - unit.dead_band / 2))
        heat_kw = (outdoor - room) / unit.resistance - running * unit.cop * unit.power_kw
        room = room + heat_kw / unit.capacity * seconds / 3600
        history.append(running)
    return np.array(history)


@pytest.mark.parametrize("unit", [UNIT, AirConditioner(power_kw=2, resistance=3, capacity=0.5, dead_band=1.5)])
def test_closed_forms_match_a_step_by_step_simulation_within_two_percent(unit):
    outdoor, set_points = np.array([28, 31, 35, 39.0]), np.array([26, 23, 25, 24.0])
    running = thermostats(unit, outdoor, np.tile(set_points, (12_000, 1)), seconds=1)
    switches = [np.flatnonzero(np.diff(room))[:3] for room in running.T]
    on, off = np.diff(switches).T / 3600
    assert unit.on_hours(outdoor, set_points) == pytest.approx(on, rel=0.02)
    assert unit.off_hours(outdoor, set_points) == pytest.approx(off, rel=0.02)
    assert unit.duty_cycle(outdoor, set_points) == pytest.approx(on / (on + off), rel=0.02)


def test_a_compressor_never_runs_in_cool_weather_and_never_stops_in_extreme_heat():
    assert UNIT.duty_cycle(np.array([10, 25.5, 44.5, 60]), 25).tolist() == [0, 0, 1, 1]


def test_a_raise_sheds_and_rebounds_as_a_simulated_population_does():
    random, seconds = np.random.default_rng(0), 2
    raises = np.array([0, 0, 0, 0, 0.6, 1.2, 1.5, 1.5, 1.5, 1.5, 0.5, 0, 0, 0])
    steps = np.arange(len(raises) * 900 // seconds) * seconds / 900
    # Rooms differ a little, or they would switch in step with each other.
    own = 25 + random.uniform(-0.5, 0.5, 1500)
    start = {"room": own + random.uniform(-0.5, 0.5, 1500), "running": random.random(1500) < 0.5}
    set_points = own + np.interp(steps, np.arange(1, len(raises) + 1), raises)[:, None]
    simulated = UNIT.power_kw * thermostats(UNIT, 35, set_points, seconds, **start).reshape(len(raises), -1).mean(
        axis=1
    )

    response = Households(count=1, set_points={25: 1}).response(Intervals(START, 15, 14), np.full(14, 35.0))
    modelled = UNIT.power_kw * UNIT.duty_cycle(35, 25) + response.unit_change_kw(raises)
    assert modelled[4:10].sum() == pytest.approx(simulated[4:10].sum(), rel=0.02)
    assert modelled[10:].sum() == pytest.approx(simulated[10:].sum(), rel=0.02)
    assert modelled[10] > 1.3 * modelled[0]


def test_the_cluster_sums_over_households_on_rate_and_set_points():
    cluster = Households(count=2000, set_points={20: 1, 30: 3}, comfort_band=(18, 32))
    # At 30 °C outdoors only the quarter set to 20 °C runs, and cools 10 of the 19.8 °C that it could.
    expected_kw = 2000 * 1.459 * 0.5 * 0.25 * 1.2 * 10 / 19.8
    assert cluster.load(np.array([30.0]), np.array([0.5])) == pytest.approx(expected_kw / 1000, rel=1e-3)


def test_load_and_response_grow_with_the_units_in_a_household():
    one, three = (Households(count=100, units_per_household=units) for units in (1, 3))
    hour, outdoor, on_rate = Intervals(START, 60, 1), np.array([33.0]), np.array([0.5])
    assert 0 < three.load(outdoor, on_rate) == pytest.approx(3 * one.load(outdoor, on_rate))
    few, many = (cluster.response(hour, outdoor).load_change(np.ones(1)) for cluster in (one, three))
    assert 0 > many == pytest.approx(3 * few)


def test_comfort_and_willingness_follow_the_papers_description():
    set_points = np.arange(18, 31)
    assert set_points[comfort(set_points, 1).argmax()] == set_points[willingness(set_points, 1).argmax()] == 25
    assert (comfort(25, 1), comfort(25, 0), willingness(25, 1)) == pytest.approx((1, 0.95, 0.8))
    assert willingness(set_points, 1).mean() == pytest.approx(0.51, abs=0.005)


def test_a_raise_costs_comfort_only_among_those_who_respond():
    cluster, hour = Households(count=1, set_points={25: 1}, on_rate={time(0): 1}), Intervals(START, 60, 1)
    assert cluster.mean_comfort(hour, np.array([2.0])) == pytest.approx(0.2 + 0.8 * comfort(27, 1))


def test_a_heat_ramps_swings_on_its_plateau_and_shuts_down():
    furnace = Furnace(power_mw=60, heat_minutes=24, ramp_minutes=10, shutdown_minutes=4)
    assert furnace.heat_load(np.array([-5.0, 0, 10, 20, 24, 30]), swing=0.1) == pytest.approx([0, 30, 66, 30, 0])


def test_a_mill_adds_its_passes_to_idle_and_is_not_turned_down_below_idle():
    mill = Mill(idle_mw=2, pass_mw=20, passes=6, pass_seconds=10, billets_per_hour={time(0): 30}, max_turndown=0.25)
    rates = np.array([30, 0.6, 0])
    assert mill.load(rates) == pytest.approx([12, 2.2, 2])
    assert mill.reducible_load(rates) == pytest.approx([3, 0.2, 0])


def test_a_daily_profile_follows_the_local_clock_through_a_day_of_25_hours():
    day = Intervals(pd.Timestamp("2025-10-26", tz="Europe/Berlin"), 60, 25)
    assert day.sample({time(6, 30): 10, time(22): 2}).tolist() == [2] * 7 + [6] + [10] * 15 + [2] * 2
