import pandas as pd

from forecasting import forecast
from forecasting.sources import Reading
from tests.simulated_site import readings


def test_names_and_codes_may_be_given_with_commas_between_them():
    assert Reading.of(known="a, b,", good="0, 192") == Reading(known=("a", "b"), good=("0", "192"))


def test_the_stated_order_of_day_and_month_holds_for_the_notices_too():
    load = readings(20, zone="UTC")[["time", "load"]]
    options = {"model": "naive", "timezone": "UTC", "date_format": "%d/%m/%Y %H:%M"}
    notices = pd.DataFrame({"published_at": ["10/01/2024 08:00"], "text": ["Audit"]})
    assert len(forecast(load, text=notices, **options)) == 24
