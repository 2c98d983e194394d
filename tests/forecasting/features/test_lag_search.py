import numpy as np
import pytest

from forecasting.errors import InputError, TooLittleHistoryError
from forecasting.features.lag_search import best_lag
from forecasting.features.selectors import SELECTORS

SERIES, NOISE = np.random.default_rng(0).normal(size=(2, 600))


@pytest.mark.parametrize("lag", [0, 5, 12])
def test_a_planted_delay_is_found_through_noise_and_gaps(lag):
    load = NOISE - np.roll(SERIES, lag)
    load[::4] = np.nan

    assert best_lag(SERIES, load, range(13)) == lag


def test_mic_finds_a_delay_that_is_not_monotonic():
    assert best_lag(SERIES, np.roll(SERIES, 3) ** 2, range(6), SELECTORS["mic"]) == 3


def test_the_shortest_of_equal_lags_wins():
    cycle = np.tile(SERIES[:10], 20)

    assert best_lag(cycle, cycle, [30, 7, 10, 20]) == 10


@pytest.mark.parametrize("lags", [[], [-1, 2]])
def test_no_lags_or_a_lag_into_the_future_are_refused(lags):
    with pytest.raises(InputError, match="at least one lag"):
        best_lag(SERIES, NOISE, lags)


def test_a_lag_longer_than_the_history_is_refused():
    with pytest.raises(TooLittleHistoryError, match="lag of 700"):
        best_lag(SERIES, NOISE, [1, 700])
