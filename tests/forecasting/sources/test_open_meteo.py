import logging

import pandas as pd
import pytest

from forecasting.errors import InputError
from forecasting.sources import SourceUnavailableError, fetch_weather
from forecasting.sources.open_meteo import forecast, reanalysis
from tests.forecasting.sources.open_meteo_server import FIRST_RUN, stand_in

DAY, HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)


@pytest.fixture
def served(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with stand_in() as pair:
        yield pair


def test_a_past_run_is_dated_by_when_it_had_surely_been_published(served):
    _, service = served
    now = pd.Timestamp("2024-03-15", tz="UTC")

    weather = fetch_weather(service, now - DAY, now).query("name == 'temperature'")

    assert weather["issued_at"].max() <= now
    newest = weather.sort_values("issued_at").groupby("time")["value"].last()
    # With runs up to 6 hours late, lead times of 18, 19 and 47 hours need runs that are 1, 2 and 3 days old.
    assert [newest[now + lead * HOUR] for lead in (18, 19, 47)] == [118, 219, 323]


def test_reanalysis_stands_in_only_before_the_past_runs_begin(served):
    _, service = served
    weather = fetch_weather(service, FIRST_RUN - 3 * DAY, FIRST_RUN + 10 * DAY).query("name == 'temperature'")
    analysed = weather[weather["value"] < 0]
    assert list(analysed["time"]) == list(pd.date_range(end=FIRST_RUN - HOUR, periods=72, freq="h"))
    assert list(weather.index[weather["issued_at"].isna()]) == list(analysed.index)


def test_the_forecast_is_issued_now_and_asked_for_in_gmt_and_metres_a_second(served):
    server, service = served
    now = pd.Timestamp.now("UTC").floor("s")

    latest = fetch_weather(service, now, now).query("issued_at == @now and value < 100")

    assert set(latest["name"]) == {"temperature", "humidity", "wind_speed", "radiation"}
    assert latest["time"].max() >= now + service.days_ahead * DAY
    assert {(query["timezone"], query["wind_speed_unit"]) for _, query in server.requests} == {("GMT", "ms")}


def test_radiation_is_dated_by_the_start_of_the_hour_it_describes(served):
    noon = pd.Timestamp("2020-06-01 12:00", tz="UTC")
    values = reanalysis(served[1], noon, noon).query("time == @noon").set_index("name")["value"]
    assert (values["temperature"], values["radiation"]) == (12 - 100, 13 - 100)


def test_a_long_span_is_fetched_in_pieces_that_meet(served):
    server, service = served
    start, end = pd.Timestamp("2019-01-01", tz="UTC"), pd.Timestamp("2020-02-01 23:00", tz="UTC")
    weather = reanalysis(service.model_copy(update={"variables": ("temperature_2m",)}), start, end)
    assert len(server.requests) == 2
    assert list(weather["time"]) == list(pd.date_range(start, end, freq="h"))


def test_a_busy_or_silent_server_is_asked_again(served):
    server, service = served
    server.faults += [(503, {}), (429, {"reason": "Minutely API request limit exceeded"}), (None, None)]
    assert len(forecast(service.model_copy(update={"timeout_seconds": 1}), FIRST_RUN))
    assert len(server.requests) == 4


def test_the_wait_before_each_retry_doubles(served, monkeypatch):
    server, service = served
    server.faults += [(503, {})] * 10
    monkeypatch.setattr("time.sleep", (waits := []).append)
    with pytest.raises(SourceUnavailableError):
        forecast(service.model_copy(update={"retries": 4, "retry_seconds": 5}), FIRST_RUN)
    assert waits == [5, 10, 20, 40]


def test_the_forecast_reaches_as_many_days_ahead_as_are_set(served):
    now = pd.Timestamp.now("UTC")
    assert forecast(served[1].model_copy(update={"days_ahead": 9}), now)["time"].max() >= now + 9 * DAY


@pytest.mark.parametrize(
    ("fault", "error", "requests"),
    [
        ((503, {"reason": "Overloaded"}), SourceUnavailableError, 4),
        ((429, {"reason": "Daily API request limit exceeded"}), SourceUnavailableError, 1),
        ((400, {"error": True, "reason": "Invalid variable"}), InputError, 1),
        ((200, ["no weather"]), SourceUnavailableError, 1),
    ],
)
def test_retries_are_bounded_and_only_made_where_they_can_help(served, fault, error, requests):
    server, service = served
    server.faults += [fault] * 10
    with pytest.raises(InputError, match=fault[1]["reason"] if fault[0] != 200 else "not Open-Meteo") as raised:
        forecast(service, FIRST_RUN)
    assert (raised.type, len(server.requests)) == (error, requests)


def test_the_key_is_sent_but_neither_logged_nor_shown(served, monkeypatch, caplog):
    server, service = served
    monkeypatch.setenv("WEATHER_KEY", "s3cret")
    server.faults.append((400, {"reason": "The key s3cret is invalid"}))
    with caplog.at_level(logging.INFO), pytest.raises(InputError) as raised:
        forecast(service.model_copy(update={"key_variable": "WEATHER_KEY"}), FIRST_RUN)
    assert server.requests[0][1]["apikey"] == "s3cret"
    assert "s3cret" not in str(raised.value) + caplog.text
