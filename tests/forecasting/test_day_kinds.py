import numpy as np
import pytest

from forecasting.day_kinds import SATURDAY, SUNDAY, WORKING, describe_days
from forecasting.errors import InputError
from forecasting.site import Site


def days(country, *dates, subdivision=None):
    return describe_days(Site("plant", "UTC", country, subdivision), np.array(dates, "datetime64[D]"))


def test_every_years_holidays_are_found():
    found = days("CN", "2019-02-05", "2020-01-25", "2021-02-12", "2021-03-12")
    assert found.holiday.tolist() == [True, True, True, False]


def test_a_make_up_sunday_is_a_working_day():
    found = days("CN", "2021-04-25", "2021-04-18")
    assert found.make_up.tolist() == [True, False]
    assert found.kind.tolist() == [WORKING, SUNDAY]


def test_the_friday_after_ascension_and_the_days_after_christmas_are_bridges():
    assert days("DE", "2024-05-10", "2024-05-17", "2023-12-28").bridge.tolist() == [True, False, True]


def test_the_weekend_is_the_countrys_own():
    assert days("SA", "2024-05-17", "2024-05-18", "2024-05-19").kind.tolist() == [SATURDAY, SUNDAY, WORKING]


def test_a_moving_holiday_is_matched_with_last_years():
    assert days("DE", "2024-04-01", "2024-07-15").year_ago.tolist() == [357, 364]  # Easter Monday was 10 April 2023


def test_an_unknown_country_is_named():
    with pytest.raises(InputError, match="XX"):
        days("XX", "2024-01-01")
