"""Replay 60 nights of unattended operation on three real buildings, with faults planted in their files.

    python -m benchmarks.replay DATA_FOLDER SCRATCH_FOLDER

DATA_FOLDER holds buildings.parquet and buildings-weather.csv. The buildings are the three largest that have no zero
reading. Each night brings a file a site and the coming day's weather, for which observations stand in.
"""

import argparse
from pathlib import Path

import pandas as pd

from assets.nightly.tables import ALERTS, FORECAST_ISSUES
from assets.project import Project
from assets.training.tables import TRAINED_MODELS
from orchestration.runs import run_pipeline

NIGHTS = 60
DAY = pd.Timedelta(days=1)
SITES = SHIFTED, STUCK, CORRUPTED = "shifted", "stuck", "corrupted"
SHIFT_NIGHT, SHIFT = 15, 1.5
STUCK_NIGHTS, STUCK_HOURS = (25, 26), 30
WEATHER_OUTAGE = range(33, 36)
CORRUPT_NIGHT = 44  # the file is sent again with the next night's
SETTINGS = """\
timezone = "UTC"
country = "GB"
subdivision = "ENG"
load = [{{ files = "load/*", site = "site" }}]
weather = [{{ files = "weather/*" }}]
training = {{ recipe = "{recipe}" }}
operation = {{ workers = 1 }}
storage = {{ settle_seconds = 0 }}
"""


def replay(load: pd.DataFrame, weather: pd.DataFrame, first_night: pd.Timestamp, folder: Path, recipe: str) -> Project:
    """`load` has a column for each of `SITES`. Both frames are indexed by time."""
    for name in ("load", "weather"):
        (folder / name).mkdir(parents=True)
    (folder / "wattcast.toml").write_text(SETTINGS.format(recipe=recipe))
    load = load.copy()
    load.loc[first_night + SHIFT_NIGHT * DAY :, SHIFTED] *= SHIFT
    stuck = pd.date_range(end=first_night + STUCK_NIGHTS[-1] * DAY, periods=STUCK_HOURS + 1, freq="h")[:-1]
    load.loc[stuck, STUCK] = load.loc[stuck[0], STUCK]

    def latest_day(frame: pd.DataFrame, night: int) -> pd.DataFrame:
        end = first_night + night * DAY
        return frame[(frame.index < end) & ((frame.index >= end - DAY) | (night == 0))].rename_axis("time")

    def send(site: str, night: int) -> Path:
        path = folder / "load" / f"{site}-{night:02}.csv"
        latest_day(load[[site]], night).set_axis(["load"], axis=1).assign(site=site).to_csv(path)
        return path

    for night in range(NIGHTS):
        files = {site: send(site, night) for site in SITES}
        if night == CORRUPT_NIGHT:
            files[CORRUPTED].write_bytes(bytes(range(256)) * 4)
        if night == CORRUPT_NIGHT + 1:
            send(CORRUPTED, CORRUPT_NIGHT)
        if night not in WEATHER_OUTAGE:
            coming = latest_day(weather.shift(freq=-DAY), night).shift(freq=DAY)
            coming.to_csv(folder / "weather" / f"{night:02}.csv")
        outcome = run_pipeline(folder, first_night + night * DAY)
        assert outcome.succeeded, (night, outcome.crashes, outcome.problems.to_dict("records"))
    return Project.open(folder)


def by_night(rows: pd.DataFrame, column: str, first_night: pd.Timestamp) -> pd.DataFrame:
    return rows.assign(night=(rows[column] - first_night) // DAY)


def shifted_sites_scores(project: Project, first_night: pd.Timestamp) -> pd.DataFrame:
    """The error of the median as a share of the load, and the 80% interval's coverage, around the shift."""
    rows = project.lake.query("from forecast_vs_actual where site = ? and actual is not null", [SHIFTED])
    edges = [0, SHIFT_NIGHT, SHIFT_NIGHT + 7, SHIFT_NIGHT + 21, NIGHTS]
    labels = ["before", "first week", "next two weeks", "afterwards"]
    periods = pd.cut(by_night(rows, "origin", first_night)["night"], edges, right=False, labels=labels)
    rows = rows.assign(error=(rows["q50"] - rows["actual"]).abs(), inside=rows["actual"].between(rows.q10, rows.q90))
    means = rows.groupby(periods, observed=True)[["error", "actual", "inside"]].mean()
    return pd.DataFrame({"wape": means["error"] / means["actual"], "cover80": means["inside"]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    load = pd.read_parquet(arguments.data / "buildings.parquet").pivot(index="time", columns="site", values="load")
    load = load.tz_convert("UTC").loc["2022":]
    chosen = load.loc[:, (load > 0).all()].mean().nlargest(len(SITES)).index
    weather = pd.read_csv(arguments.data / "buildings-weather.csv", index_col=0, parse_dates=True).tz_localize("UTC")
    first_night = pd.Timestamp("2022-10-10", tz="UTC")
    project = replay(load[chosen].set_axis(SITES, axis=1), weather, first_night, arguments.folder, "fast")

    issues = by_night(project.lake.read(FORECAST_ISSUES), "origin", first_night)
    print(f"{', '.join(chosen)}: {len(issues.groupby(['site', 'night']))} of {NIGHTS * len(SITES)} forecasts\n")
    trainings = by_night(project.lake.read(TRAINED_MODELS), "trained_at", first_night)
    for rows in (
        issues.loc[issues["status"] != "ok", ["night", "site", "status", "reason"]].sort_values("night"),
        trainings.groupby(["site", "trigger"])["night"].agg(list),
        by_night(project.lake.read(ALERTS), "raised_for", first_night).groupby(["site", "kind"]).size(),
        shifted_sites_scores(project, first_night).round(3),
    ):
        print(rows.to_string(), end="\n\n")


if __name__ == "__main__":
    main()
