"""The simulated park as a user's files: exports with a few meter faults, plans, notices and wattcast.toml."""

from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit

from assets.layout import SETTINGS_FILE
from orchestration.demo.park import (
    BASE_LOAD,
    COUNTRY,
    DAY,
    HOMES,
    PARK,
    PLANT,
    STEELWORKS,
    STEP_MINUTES,
    TIMEZONE,
    SimulatedPark,
)

HEADING = "# A simulated industrial park, written by `wattcast demo`. None of its data is real."
TRACK = "tomorrow"
_STAMP = "%Y-%m-%d %H:%M"

_SETTINGS = """{heading}
timezone = "{timezone}"
country = "{country}"

[[load]]
files = "data/simulated-load*.csv"
site = "site"
load = "load_mw"
unit = "MW"
stamps = "start"

[[weather]]
files = "data/simulated-weather.csv"

# What the furnaces are planned to draw, so that the forecast holds the heats where they are planned.
[[plans]]
files = "data/simulated-furnace-load.csv"
name = "{steelworks}"

[[text]]
files = "data/simulated-notices.csv"

[groups]
{park} = ["{steelworks}", "{homes}", "{base_load}"]

[[tracks]]
name = "{track}"
horizon = "next-day"
issue_time = "{issue_time}"

# A recipe from the literature competes with the default for each site. `wattcast models` lists them all.
[training]
recipe = "auto"
challengers = ["ceemdan-vmd-transformer-lstm"]
holdout_origins = 5

# The equipment that the peak-shaving plan may move. Change a limit, and `wattcast dispatch` shows the new plan.
"""


def write_project(folder: Path, park: SimulatedPark, now: pd.Timestamp) -> None:
    """Readings end at `now`; weather, plans and notices reach beyond it, as they would on a real site."""
    times = park.intervals.times
    planned = pd.DataFrame({"time": times, "planned_furnace_mw": park.planned_furnace_load()})
    tables = {
        "load": _readings(park, now),
        "weather": _weather_forecasts(park, now),
        "furnace-load": planned,
        "heats": pd.DataFrame([(heat.furnace, heat.start) for heat in park.heats], columns=["furnace", "start"]),
        "notices": _notices(park, now),
    }
    (folder / "data").mkdir(parents=True, exist_ok=True)
    (folder / SETTINGS_FILE).write_text(_settings(now), encoding="utf-8")
    for name, table in tables.items():
        table.round(dict.fromkeys(table.select_dtypes("number"), 3)).to_csv(
            folder / "data" / f"simulated-{name}.csv", index=False, date_format=_STAMP
        )


def _settings(now: pd.Timestamp) -> str:
    plant = {"production_plan": "data/simulated-heats.csv", **PLANT.model_dump(mode="json", exclude_unset=True)}
    names = {"park": PARK, "steelworks": STEELWORKS, "homes": HOMES, "base_load": BASE_LOAD, "track": TRACK}
    text = _SETTINGS.format(heading=HEADING, timezone=TIMEZONE, country=COUNTRY, issue_time=f"{now:%H}:00", **names)
    return text + tomlkit.dumps({"dispatch": {PARK: plant}})


def _readings(park: SimulatedPark, now: pd.Timestamp) -> pd.DataFrame:
    loads = park.loads().loc[: now - pd.Timedelta(minutes=STEP_MINUTES)]

    def hours(days_ago: float, length: float) -> slice:
        return slice(now - days_ago * DAY, now - days_ago * DAY + pd.Timedelta(hours=length))

    stuck = hours(11.3, 14)
    loads.loc[stuck, BASE_LOAD] = loads.loc[stuck, BASE_LOAD].iloc[0]
    loads.loc[hours(18.6, 5), STEELWORKS] = np.nan
    loads.loc[hours(3.4, 2), HOMES] = np.nan
    loads.loc[hours(8, 0.24), STEELWORKS] *= 100
    return (
        loads.rename_axis("time").melt(var_name="site", value_name="load_mw", ignore_index=False).dropna().reset_index()
    )


def _weather_forecasts(park: SimulatedPark, now: pd.Timestamp) -> pd.DataFrame:
    """Each day's hourly temperatures, issued at midnight of the day before."""
    hourly = pd.Series(park.temperature_forecast, park.intervals.times).resample("h").mean()
    weather = pd.DataFrame({"time": hourly.index, "temperature": hourly.to_numpy()})
    weather["issued_at"] = weather["time"].dt.normalize() - DAY
    return weather[weather["issued_at"] <= now]


def _notices(park: SimulatedPark, now: pd.Timestamp) -> pd.DataFrame:
    notices = pd.DataFrame(
        {
            "site": STEELWORKS if outage.equipment in PLANT.furnaces else BASE_LOAD,
            "published_at": outage.start - 2 * DAY,
            "category": "maintenance",
            "effective_from": outage.start,
            "effective_to": outage.end,
            "text": f"Simulated notice: {outage.equipment} will be shut down for maintenance "
            f"on {outage.start:%A} from {outage.start:%H:%M} to {outage.end:%H:%M}.",
        }
        for outage in park.outages
    )
    return notices[notices["published_at"] <= now]
