"""Time `wattcast run` on a fleet of real buildings, with the recipe `fast`.

    python -m benchmarks.fleet DATA_FOLDER SCRATCH_FOLDER [--sites 800] [--steps STEP...]

DATA_FOLDER holds buildings.parquet (site, time, load) and buildings-weather.csv, from the Cambridge Estates archive.
Sites beyond its buildings are copies, rescaled and with noise of their own. Each step goes on from the last:

    first     a new project: ingest 23 months, train every site, forecast
    night     one more day of readings, and its forecast
    archive   store two years of earlier forecasts, which are copies of the first night's
    retrain   a night on which every site is retrained and faces its champion
    query     `wattcast status`, and one site's latest forecast from a plain DuckDB client
"""

import argparse
import shutil
import subprocess
from pathlib import Path

import duckdb
import pandas as pd

from assets.catalog import publish
from assets.nightly.tables import BASELINE_FORECASTS, FORECAST_ISSUES, FORECASTS
from assets.project import Project
from assets.sql_models import build_model, project_models
from benchmarks.measuring import WATTCAST, measure, median_seconds
from dbt_like_sql.quoting import literal

FIRST_NIGHT = pd.Timestamp("2022-12-01", tz="UTC")
DAY = pd.Timedelta(days=1)
# Nights a write, so that the files are those that two years of compaction leave.
ARCHIVE_WRITES = (*[64] * 10, *[8] * 11, 1, 1)
SETTINGS = """\
timezone = "Europe/London"
country = "GB"
subdivision = "ENG"
load = [{ files = "load/*", unit = "kWh" }]
weather = [{ files = "buildings-weather.csv", timezone = "UTC" }]
training = { recipe = "fast" }
storage = { settle_seconds = 0 }
"""


class Fleet:
    def __init__(self, data: Path, folder: Path, sites: int) -> None:
        self.data, self.folder, self.sites = data, folder, sites

    def first(self) -> str:
        (self.folder / "load").mkdir(parents=True)
        (self.folder / "wattcast.toml").write_text(SETTINGS)
        shutil.copy(self.data / "buildings-weather.csv", self.folder)
        return self._run(FIRST_NIGHT - 730 * DAY, FIRST_NIGHT)

    def night(self, *options: str) -> str:
        last = FIRST_NIGHT + (len(list((self.folder / "load").iterdir())) - 1) * DAY
        return self._run(last, last + DAY, *options)

    def retrain(self) -> str:
        return self.night("--retrain")

    def archive(self) -> str:
        project, back = Project.open(self.folder), sum(ARCHIVE_WRITES)
        for nights in ARCHIVE_WRITES:
            for table in (FORECASTS, BASELINE_FORECASTS, FORECAST_ISSUES):
                moved = [f'"{c.name}" - to_days(back::int)' for c in table.columns if c.type == "TIMESTAMPTZ"]
                # Copies that were alike would compress far better than real forecasts do.
                moved += [f'"{name}" * (1 + back / 7919)' for name in table.column_names if name[0] == "q"]
                changes = ", ".join(f"{value} as {value.split()[0]}" for value in moved)
                rows = project.lake.query_arrow(
                    f"select stored.* replace ({changes}) "
                    f"from {table.name} as stored, range({back - nights + 1}, {back + 1}) as nights(back) "
                    "where origin = ?",
                    [FIRST_NIGHT],
                )
                project.lake.append(table, rows)
            back -= nights
        for model in project_models(project):
            build_model(project, model)
        publish(project)
        return f"{project.lake.row_count(FORECASTS.name):,} rows of forecasts"

    def query(self) -> str:
        def read(table: str) -> None:
            with duckdb.connect(self.folder / "wattcast.duckdb", read_only=True) as catalog:
                assert len(catalog.sql(f"from {table} where site = 'b57'").to_arrow_table()) >= 24

        def status() -> None:
            assert b"b57" in subprocess.run([WATTCAST, "status", "-p", self.folder], capture_output=True).stdout

        work = {name: lambda name=name: read(name) for name in ("current_forecasts", "latest_forecasts")}
        return ", ".join(f"{name} {median_seconds(one):.3f} s" for name, one in (work | {"status": status}).items())

    def _run(self, start: pd.Timestamp, end: pd.Timestamp, *options: str) -> str:
        source = literal(self.data / "buildings.parquet")
        duckdb.sql(
            f"""
            copy (
                with buildings as (select distinct site from {source}),
                chosen as (from buildings, range({self.sites}) as copies(copy) order by copy, site limit {self.sites})
                select site || if(copy = 0, '', '-' || copy) as site, time,
                    if(copy = 0, load, round(load * (1 + copy / 10 + hash(site, time, copy) % 100 / 5000), 1)) as load
                from {source} join chosen using (site)
                where time >= '{start}' and time < '{end}'
                order by time, 1
            ) to {literal(self.folder / "load" / f"{end:%Y-%m-%d}.parquet")}
            """
        )
        figures = measure([WATTCAST, "run", "-p", self.folder, "--as-of", f"{end:%Y-%m-%d}", *options])
        issues = Project.open(self.folder).lake.read(FORECAST_ISSUES, "origin = ?", [end])
        assert len(issues) == self.sites, f"only {len(issues)} sites have a forecast"
        return f"{figures}; {issues['status'].value_counts().to_dict()}"


def main() -> None:
    steps = ("first", "night", "archive", "night", "query", "retrain")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sites", type=int, default=80)
    parser.add_argument("--steps", nargs="+", choices=set(steps), default=steps, metavar="STEP")
    arguments = parser.parse_args()
    fleet = Fleet(arguments.data, arguments.folder, arguments.sites)
    for step in arguments.steps:
        print(f"{step:8} {getattr(fleet, step)()}", flush=True)


if __name__ == "__main__":
    main()
