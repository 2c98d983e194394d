import pytest

from assets.provenance import ForecastSettings
from assets.tracking.serving import predict
from forecasting.errors import InputError
from forecasting.recipes import find_recipe
from forecasting.recipes.stages import train
from forecasting.track import Track
from tests.simulated_site import history_of, local, readings

# The last day has 25 hours.
TABLE = readings(88, "1D", start="2024-08-01")[["time", "load"]]


@pytest.fixture(scope="module")
def served():
    history, track = history_of(TABLE), Track(horizon="2d", step="1d")
    model = train(find_recipe("naive"), history, track, local("2024-10-20"))
    return model, ForecastSettings(history.site, track, history.cleaning)


def test_daily_readings_reach_the_midnight_after_a_long_day(served):
    assert predict(*served, TABLE, None)["time"].tolist() == [local("2024-10-28"), local("2024-10-29")]


def test_an_origin_that_is_no_date_is_named(served):
    with pytest.raises(InputError, match="'soon' is not a date"):
        predict(*served, TABLE, "soon")
