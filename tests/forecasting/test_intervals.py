import numpy as np

from forecasting.intervals import align_input, interval_means

HOUR = 3_600_000_000
TIMES = np.arange(4) * HOUR


def test_hourly_weather_is_not_shifted_against_load_half_an_hour_off():
    starts = TIMES[:3] + HOUR // 2
    np.testing.assert_allclose(align_input(TIMES, np.array([0.0, 2, 4, 8]), HOUR, starts, starts + HOUR), [1, 3, 6])


def test_hourly_weather_is_interpolated_to_half_hours_and_not_past_its_end():
    starts = np.array([2, 3, 8]) * HOUR // 2
    aligned = align_input(TIMES, np.array([0.0, 4, 8, 12]), HOUR, starts, starts + HOUR // 2)
    np.testing.assert_allclose(aligned, [3, 5, np.nan])


def test_a_daily_high_holds_for_its_whole_day_even_one_of_25_hours():
    starts = np.array([0, 24, 25]) * HOUR
    aligned = align_input(np.array([0, 25]) * HOUR, np.array([20.0, 30]), 24 * HOUR, starts, starts + HOUR)
    np.testing.assert_allclose(aligned, [20, 20, 30])


def test_a_step_needs_enough_of_its_readings():
    values, start, end = np.array([1.0, np.nan, 2, 6]), np.array([0]), np.array([4 * HOUR])
    assert interval_means(TIMES, values, HOUR, start, end, coverage=0.75).item() == 3
    assert np.isnan(interval_means(TIMES, values, HOUR, start, end, coverage=1).item())
