import numpy as np
import pytest

from forecasting.features.lasting_breaks import lasting_breaks
from forecasting.timeline import lay_out
from forecasting.track import Track
from forecasting.windows import Windows
from tests.simulated_site import ZONE, history_of, local, readings

FRAME = readings(140).assign(load=lambda frame: frame["load"] - 2 * frame["temperature"])[["time", "load"]]
NOW = local("2024-05-17")


def level(start, end, factor):
    return np.where(FRAME["time"].between(local(start), local(end), "left"), factor, 1)


def certainty(factors, **inputs):
    history = history_of(FRAME.assign(load=FRAME["load"] * factors, **inputs), known=tuple(inputs))
    origins = Track().origins(local("2024-05-16"), local("2024-05-18"), ZONE)
    return lasting_breaks(Windows(lay_out(history, Track(), NOW, NOW), origins)).certainty[-1, 0]


FALL = level("2024-05-13", "2024-06-01", 0.5)


@pytest.mark.parametrize(
    ("earlier", "lasts"),
    [
        pytest.param(1, True, id="nothing"),
        pytest.param(level("2024-02-12", "2024-02-20", 0.5), False, id="a like outage that ended"),
        pytest.param(level("2024-02-12", "2024-02-20", 0.9), True, id="a far smaller one"),
        pytest.param(level("2024-02-12", "2024-02-13", 0.5), True, id="a single day"),
        pytest.param(level("2024-02-12", "2024-02-20", 2), True, id="a campaign"),
        pytest.param(level("2024-02-12", "2024-06-01", 0.5), True, id="a like fall that lasted"),
    ],
)
def test_a_fall_is_taken_to_last_unless_the_site_has_come_back_from_one_like_it(earlier, lasts):
    assert certainty(earlier * FALL) == lasts


def test_a_fall_that_the_plan_explains_is_left_to_the_model():
    assert certainty(FALL, plan=FALL) == 0
    assert certainty(FALL, plan=level("2024-04-22", "2024-06-01", 0.5)) == 1


@pytest.mark.parametrize(("heat", "lasts"), [(10, True), (21, False)])
def test_a_rise_in_a_heat_wave_is_left_to_the_model(heat, lasts):
    rise = level("2024-05-13", "2024-06-01", 1.5)
    assert certainty(rise, temperature=readings(140)["temperature"].where(rise == 1, heat)) == lasts
