"""Hourly weather from Open-Meteo: reanalysis, past forecast runs and the forecast, each with its time of issue."""

import logging
import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from forecasting.errors import InputError
from forecasting.history import empty_frame
from forecasting.sources.inputs import INPUT_COLUMNS
from forecasting.sources.remote import SourceUnavailableError, secret_from
from forecasting.sources.weather_names import describes_the_past_hour, input_name

_DAY, _HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)
_RUN_DELAY = pd.Timedelta(hours=6)  # a run appears up to this long after it starts
_ARCHIVE_DELAY = pd.Timedelta(days=5)
_FIRST_PAST_RUN = pd.Timestamp("2021-01-01", tz="UTC")
_OLDEST_RUN_DAYS = 7
_DAYS_A_REQUEST = 366


class OpenMeteo(BaseModel):
    """The free service is for non-commercial use. A subscription has URLs of its own, and a key."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    latitude: float = Field(ge=-90, le=90, description="Degrees north.")
    longitude: float = Field(ge=-180, le=180, description="Degrees east.")
    variables: tuple[str, ...] = Field(
        default=("temperature_2m", "relative_humidity_2m", "wind_speed_10m", "shortwave_radiation"),
        min_length=1,
        description="Hourly variables, by Open-Meteo's names.",
    )
    days_ahead: int = Field(
        default=2, ge=1, le=15, description="How many days past its origin a forecast needs weather for."
    )
    forecast_url: str = Field(default="https://api.open-meteo.com/v1/forecast", description="The forecast.")
    past_runs_url: str = Field(
        default="https://previous-runs-api.open-meteo.com/v1/forecast", description="Earlier forecasts."
    )
    archive_url: str = Field(default="https://archive-api.open-meteo.com/v1/archive", description="Reanalysis.")
    key_variable: str | None = Field(
        default=None, description="The environment variable that holds a subscription's key."
    )
    timeout_seconds: float = Field(default=30, gt=0, description="How long to wait for the server.")
    retries: int = Field(default=3, ge=0, le=10, description="How often to ask again when it is down or busy.")
    retry_seconds: float = Field(default=10, ge=0, description="The wait before the first retry. It doubles each time.")


def fetch_weather(service: OpenMeteo, start: pd.Timestamp, now: pd.Timestamp) -> pd.DataFrame:
    """Weather from `start` on as it was known at each moment up to `now`, in the columns of `InputFile.inputs`.

    Reanalysis knows what really happened, so it stands in only for the time before a variable's past runs begin.
    """
    start, now = start.tz_convert("UTC"), now.tz_convert("UTC")
    runs = past_runs(service, max(start, _FIRST_PAST_RUN), now)
    first_runs = runs.groupby("name")["time"].min().reindex([*map(input_name, service.variables)])
    first_runs = first_runs.fillna(now)
    history = reanalysis(service, start, min(first_runs.max() - _HOUR, now - _ARCHIVE_DELAY))
    history = history[history["time"] < first_runs.reindex(history["name"]).array]
    # The forecast service answers for the present alone, so a replayed `now` has only the past runs.
    present = pd.Timestamp.now("UTC")
    latest = [forecast(service, now)] if abs(present - now) < _HOUR else []
    return pd.concat([history, runs, *latest], ignore_index=True)


def forecast(service: OpenMeteo, now: pd.Timestamp) -> pd.DataFrame:
    days = {"past_days": 1, "forecast_days": min(service.days_ahead + 2, 16)}
    hourly = _hourly(service, service.forecast_url, service.variables, days)
    return _frame([_series(hourly, name, name).assign(issued_at=now) for name in service.variables])


def past_runs(service: OpenMeteo, start: pd.Timestamp, now: pd.Timestamp) -> pd.DataFrame:
    """Each hour as it was forecast one, two or more days before, and had been published by `now`."""
    ages = range(1, min(math.ceil(service.days_ahead + _RUN_DELAY / _DAY), _OLDEST_RUN_DAYS) + 1)
    keys = {f"{name}_previous_day{age}": (name, age) for name in service.variables for age in ages}
    parts = []
    for dates in _date_ranges(start, now + ages[-1] * _DAY):
        hourly = _hourly(service, service.past_runs_url, tuple(keys), dates)
        for key, (name, age) in keys.items():
            series = _series(hourly, key, name)
            stamped = series["time"] + _stamp_delay(name)
            parts.append(series.assign(issued_at=stamped - age * _DAY + _RUN_DELAY))
    runs = _frame(parts)
    return runs[runs["issued_at"] <= now]


def reanalysis(service: OpenMeteo, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
    replies = (_hourly(service, service.archive_url, service.variables, dates) for dates in _date_ranges(start, end))
    return _frame([_series(hourly, name, name) for hourly in replies for name in service.variables])


def _date_ranges(start: pd.Timestamp, end: pd.Timestamp) -> Iterator[dict[str, Any]]:
    if start <= end:
        for first in pd.date_range(start.normalize(), end, freq=f"{_DAYS_A_REQUEST}D"):
            last = min(first + (_DAYS_A_REQUEST - 1) * _DAY, end)
            yield {"start_date": f"{first:%Y-%m-%d}", "end_date": f"{last:%Y-%m-%d}"}


def _series(hourly: pd.DataFrame, key: str, variable: str) -> pd.DataFrame:
    values = hourly[key].dropna()
    times = values.index - _stamp_delay(variable)
    return pd.DataFrame({"name": input_name(variable), "time": times, "value": values.to_numpy()})


def _stamp_delay(variable: str) -> pd.Timedelta:
    return _HOUR * int(describes_the_past_hour(variable))


def _frame(parts: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([empty_frame(INPUT_COLUMNS), *parts], ignore_index=True).astype(INPUT_COLUMNS)


def _hourly(service: OpenMeteo, url: str, keys: tuple[str, ...], span: dict[str, Any]) -> pd.DataFrame:
    # A named zone would apply today's offset to all history.
    query = {"timezone": "GMT", "timeformat": "unixtime", "wind_speed_unit": "ms", "hourly": ",".join(keys)}
    reply = _get(service, url, {"latitude": service.latitude, "longitude": service.longitude} | query | span)
    try:
        hourly = reply["hourly"]
        times = pd.to_datetime(hourly["time"], unit="s", utc=True)
        return pd.DataFrame({key: np.array(hourly[key], dtype=float) for key in keys}, index=times)
    except (KeyError, TypeError, ValueError):
        raise SourceUnavailableError(f"{url}: the reply is not Open-Meteo's hourly weather. Check the URL.") from None


def _get(service: OpenMeteo, url: str, query: dict[str, Any]) -> Any:
    """The reply's JSON, or None if it has none."""
    import httpx

    key = secret_from(service.key_variable, "the Open-Meteo key") if service.key_variable else None
    if key:
        logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs each URL, and the key travels in the URL
        query = query | {"apikey": key}
    for attempt in range(service.retries + 1):
        if attempt:
            time.sleep(service.retry_seconds * 2 ** (attempt - 1))
        try:
            response = httpx.get(url, params=query, timeout=service.timeout_seconds)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise InputError(f"{url!r} is not a web address. Correct the Open-Meteo URL.") from None
        except httpx.RequestError as error:
            problem = type(error).__name__
            continue
        try:
            reply = response.json()
        except ValueError:
            reply = None
        if response.is_success:
            return reply
        reason = str(reply.get("reason", "")) if isinstance(reply, dict) else response.reason_phrase
        problem = f"{response.status_code} {reason.replace(key, '***') if key else reason}"
        if response.status_code < 500 and response.status_code != httpx.codes.TOO_MANY_REQUESTS:
            raise InputError(f"{url} refused the request ({problem}). Check the Open-Meteo settings.")
        if "hourly" in reason.lower() or "daily" in reason.lower():
            break  # no wait within a run outlasts these limits
    raise SourceUnavailableError(f"{url} is not answering ({problem}). The next run asks again.")
