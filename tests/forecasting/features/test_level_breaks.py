import numpy as np
import pytest

from forecasting.features.level_breaks import LevelBreaks

DAYS = np.arange(42)
NOISE = np.random.default_rng(0).normal(0, 1, (200, 42))


@pytest.mark.parametrize("day", [3, 20, 40])
@pytest.mark.parametrize("step", [-10, 10])
def test_a_clear_step_is_found_on_its_day(day, step):
    breaks = LevelBreaks.find(100 + NOISE + step * (day <= DAYS))
    assert (breaks.first_new == day).all()
    assert (breaks.certainty == 1).all()
    assert breaks.ratio == pytest.approx(1 + step / 100, abs=0.03)


@pytest.mark.parametrize(
    "levels",
    [
        pytest.param(100 + NOISE, id="noise"),
        pytest.param(100 + NOISE + 3 * DAYS, id="a trend"),
        pytest.param(100 + NOISE + 50 * (DAYS == 41), id="one odd day"),
        pytest.param(100 + NOISE + 500 * (DAYS == 40), id="one odd day and a usual one"),
        pytest.param(100 + NOISE - 90 * (DAYS // 7 == 4), id="a shutdown that ended"),
        pytest.param(np.full((1, 42), 0.1), id="constant"),
        pytest.param(np.zeros((1, 42)), id="zero"),
        pytest.param(np.full((1, 42), np.nan), id="no readings"),
    ],
)
def test_what_is_no_break(levels):
    assert (LevelBreaks.find(levels).factors(42) == 1).all()


def test_earlier_days_are_moved_and_count_less_and_a_weekend_in_between_is_left_out():
    breaks = LevelBreaks.find(np.array([[1, 1, 1, np.nan, 2, 2]]))
    np.testing.assert_equal(breaks.factors(7)[0], [2, 2, 2, np.nan, 1, 1, 1])
    weights = breaks.weights(7, 6)[0]
    assert (weights[:4] == 1).all()
    assert weights[4:] == pytest.approx(np.tile([0.05, 0.05, 0.05, 0.05, 1, 1], (3, 1)))


@pytest.mark.parametrize(("old", "new", "factor"), [(5, -5, 1), (0, 9, 1), (1, 100, 4), (9, 0, 0)])
def test_a_net_load_keeps_its_sign_and_an_idle_plant_is_not_magnified_without_bound(old, new, factor):
    assert LevelBreaks.find(np.array([[old] * 4 + [new, 1.001 * new]])).factors(1) == factor
