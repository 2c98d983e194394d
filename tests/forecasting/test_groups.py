import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from forecasting.groups import add_up, forecast_total, spread_factors
from forecasting.recipes.recipe import DECILES
from tests.simulated_site import QUANTILES


def members(count, correlation, origins=100):
    """Each has the right forecast for its own standard normal error."""
    rng = np.random.default_rng(0)
    times = pd.date_range("2024-01-01", periods=24 * origins, freq="h", tz="UTC")
    forecast = pd.DataFrame(
        {"origin": times.normalize(), "time": times} | dict(zip(QUANTILES, 100 + norm.ppf(DECILES), strict=True))
    )
    shared = correlation**0.5 * rng.normal(size=len(times))
    return [
        forecast.assign(actual=100 + shared + (1 - correlation) ** 0.5 * rng.normal(size=len(times)))
        for _ in range(count)
    ]


@pytest.mark.parametrize("correlation", [0, 0.5, 1])
def test_the_totals_quantiles_are_those_of_the_sum_of_normal_errors(correlation):
    feeders = members(4, correlation)
    total = forecast_total(feeders, spread_factors(add_up(feeders, [*QUANTILES, "actual"]), DECILES))
    deviation = (4 + 12 * correlation) ** 0.5
    assert (total["q50"] == 400).all()
    np.testing.assert_allclose(total[QUANTILES].iloc[0], 400 + deviation * norm.ppf(DECILES), atol=0.1 * deviation)


def test_without_past_errors_the_members_are_taken_to_err_together():
    feeders = members(3, 0, origins=1)
    total = forecast_total(feeders, spread_factors(add_up(feeders, [*QUANTILES, "actual"])[:0], DECILES))
    np.testing.assert_allclose(total[QUANTILES], 3 * feeders[0][QUANTILES])


def test_a_missing_feeder_makes_the_actual_missing_and_not_smaller():
    first, second = members(2, 0, origins=1)
    second.loc[5, "actual"] = np.nan
    assert list(np.flatnonzero(add_up([first, second], ["actual"])["actual"].isna())) == [5]


def test_quantiles_stay_ordered_around_an_unmoved_median_whatever_the_factors():
    total = forecast_total(members(2, 0, origins=1), dict(zip(DECILES, [0, 3, 0, 9, 1, 9, 0, 3, 0], strict=True)))
    assert (np.diff(total[QUANTILES]) >= 0).all()
    assert (total["q50"] == 200).all()
