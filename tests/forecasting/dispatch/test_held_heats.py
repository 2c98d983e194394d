from dataclasses import replace

import numpy as np
import pytest

from forecasting.dispatch.held_heats import with_heats_in_place
from tests.forecasting.dispatch.cases import random_problem

DAY = random_problem(0, 96, furnaces=3)
FURNACES = DAY.forecast - DAY.other_load


def test_a_forecast_that_holds_the_heats_is_left_as_it_is():
    problem, note = with_heats_in_place(DAY)
    assert (problem.forecast == DAY.forecast).all()
    assert note == ""


@pytest.mark.parametrize("held", [0, 0.5])
def test_a_forecast_that_smooths_the_heats_gets_their_rise_and_fall_and_not_their_energy(held):
    smoothed = 100 + FURNACES.mean() + held * (FURNACES - FURNACES.mean())
    problem, note = with_heats_in_place(replace(DAY, forecast=smoothed))
    assert problem.forecast.mean() == pytest.approx(smoothed.mean(), rel=0.005)
    assert np.std(problem.forecast - FURNACES) < 0.25 * np.std(smoothed - FURNACES)
    assert f"holds {held:.0%}" in note


def test_heats_larger_than_the_forecast_or_none_at_all_are_reasons_for_doubt():
    assert "power_mw and the site's unit" in with_heats_in_place(replace(DAY, forecast=DAY.forecast / 1000))[1]
    assert "no heat" in with_heats_in_place(replace(DAY, heats=()))[1]
