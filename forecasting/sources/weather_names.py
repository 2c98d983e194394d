"""One name and one unit for each common weather quantity, so that files and services can continue one another."""

import numpy as np

from forecasting.sources.names import bare
from forecasting.sources.units import without_brackets

_ALIASES = {
    "temperature": "temperature temp airtemperature airtemp temperature2m t2m tavg temperaturemean temperature2mmean "
    "meantemperature drybulb temperatur lufttemperatur tmk tttu 温度 气温 平均温度 平均气温",
    "temperature_max": "temperaturemax temperature2mmax maxtemperature maxtemp tempmax tmax txk 最高温度 最高气温",
    "temperature_min": "temperaturemin temperature2mmin mintemperature mintemp tempmin tmin tnk 最低温度 最低气温",
    "humidity": "humidity relativehumidity relativehumidity2m rh rhum rltvhum upm rftu 湿度 相对湿度",
    "wind_speed": "windspeed windspeed10m wind fm 风速",
    "radiation": "radiation shortwaveradiation solarradiation globalradiation ghi glbliradamt 辐照度",
    "precipitation": "precipitation precipitationsum precip prcp rsk 降水量",
    "cloud_cover": "cloudcover clouds",
}
TEMPERATURES = ("temperature", "temperature_max", "temperature_min")
_NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
_TO_METRES_A_SECOND = {"km/h": 1 / 3.6, "kmh": 1 / 3.6, "kph": 1 / 3.6, "mph": 0.44704, "mp/h": 0.44704, "kn": 0.514444}
_TO_METRES_A_SECOND |= {"km/hr": 1 / 3.6} | dict.fromkeys(("kt", "kts", "knots"), 0.514444)


def input_name(column: str) -> str:
    return _NAMES.get(bare(column), without_brackets(column) or column)


def in_usual_unit(name: str, values: np.ndarray, unit: str) -> np.ndarray:
    """Temperatures in °C, precipitation in mm, and wind speeds in m/s."""
    unit = unit.lower().replace(" ", "")
    if unit in ("°f", "℉", "degf", "fahrenheit") or (unit == "f" and name.startswith("temperature")):
        return (values - 32) / 1.8
    if unit in ("k", "kelvin") and name.startswith("temperature"):
        return values - 273.15
    if unit in ("in", "inch", "inches") and name == "precipitation":
        return values * 25.4
    return values * _TO_METRES_A_SECOND.get(unit, 1.0) if "wind" in name.lower() else values


def describes_the_past_hour(column: str) -> bool:
    """Open-Meteo stamps hourly sums and means with the end of their hour."""
    name = bare(column)
    amounts = ("precipitation", "rain", "showers", "snowfall", "sunshineduration", "windgusts")
    return name.startswith(amounts) or name.endswith(("radiation", "irradiance"))
