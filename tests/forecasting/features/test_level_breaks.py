import numpy as np
import pytest

from forecasting.features.level_breaks import LevelBreaks

DAYS = np.arange(42)
NOISE = np.random.default_rng(0).normal(0, 1, (200, 42))


@pytest.mark.parametrize("day", [3, 20, 40])
@pytest.mark.parametrize("step", [-10, 10])
def test_a_clear_step_is_found_on_its_day(day, step):
    breaks = LevelBreaks.find(100 + NOISE + step * (day <= DAYS))
    assert (breaks.day == day).all()
    assert breaks.earlier_weight == pytest.approx(0.05)


@pytest.mark.parametrize(
    "levels",
    [
        pytest.param(100 + NOISE, id="noise"),
        pytest.param(100 + NOISE + 3 * DAYS, id="a trend"),
        pytest.param(100 + NOISE + 50 * (DAYS == 41), id="one odd day"),
        pytest.param(100 + NOISE - 90 * (DAYS // 7 == 4), id="a shutdown that ended"),
        pytest.param(np.full((1, 42), 0.1), id="constant"),
        pytest.param(np.zeros((1, 42)), id="zero"),
        pytest.param(np.full((1, 42), np.nan), id="no readings"),
    ],
)
def test_what_is_no_break(levels):
    assert (LevelBreaks.find(levels).earlier_weight == 1).all()


def test_only_days_from_the_break_on_forget_and_they_forget_the_weekend_before_it_too():
    weights = LevelBreaks.find(np.array([[1, 1, 1, np.nan, 2, 2]])).weights(7, 6)[0]
    assert (weights[:4] == 1).all()
    assert weights[4:] == pytest.approx(np.tile([0.05, 0.05, 0.05, 0.05, 1, 1], (3, 1)))
