"""Time the data half of the pipeline on simulated meters and forecasts.

    python -m benchmarks.lake SCRATCH_FOLDER ingest [--rows N]    a CSV export to `clean_load`, then one more day
    python -m benchmarks.lake SCRATCH_FOLDER fleet [--sites N]    two years of hourly load and nightly forecasts

The scratch folder must not exist yet.
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

import dagster as dg
import duckdb
import pandas as pd

from assets import catalog, clean_load, raw, sql_models
from assets.histories import load_history
from assets.nightly.tables import BASELINE_FORECASTS, FORECAST_ISSUES, FORECASTS
from assets.project import Project
from assets.resource import ProjectResource
from benchmarks.measuring import median_seconds

TO_CLEAN_LOAD, MARTS = ("raw", "staging", "clean"), ("marts", "catalog")
START = pd.Timestamp("2022-01-01", tz="UTC")
NIGHTS = 730
SETTINGS = 'timezone = "Europe/Berlin"\n[[load]]\nfiles = "load/*"\n[storage]\nsettle_seconds = 0\n'


def _new_project(folder: Path) -> Project:
    (folder / "load").mkdir(parents=True)
    (folder / "wattcast.toml").write_text(SETTINGS)
    return Project.open(folder)


def _export(path: Path, sites: int, minutes: int, steps: range) -> None:
    duckdb.sql(
        f"""
        copy (
            select 'feeder ' || site as site, timestamptz '{START}' + interval {minutes} minute * step as time,
                round(100 + 30 * sin(step * {minutes} / 229.18) + hash(site, step) % 1000 / 100, 2) as load
            from range({steps.start}, {steps.stop}) as steps(step), range({sites}) as sites(site)
            order by step, sites.site
        ) to '{path}'
        """
    )


def _materialize(folder: Path, groups: tuple[str, ...], now: pd.Timestamp) -> None:
    """As a Dagster run, with its checks and previews."""
    project = Project.open(folder)
    steps = [raw.raw_scada, raw.raw_weather, raw.raw_text, clean_load.clean_load]
    steps += [*sql_models.build_assets(project), *catalog.build_assets(project)]
    dg.materialize(
        [step for step in steps if set(step.group_names_by_key.values()) <= set(groups)],
        resources={"project": ProjectResource(folder=str(folder), as_of=now.isoformat())},
        run_config={"loggers": {"console": {"config": {"log_level": "ERROR"}}}},
    )


def _measured(work: Callable[..., object], *arguments: object) -> str:
    wall, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"{time.perf_counter() - wall:6.1f} s, {time.process_time() - cpu:6.1f} CPU s, {peak:.2f} GB"


def _report(label: str, work: Callable[..., object], *arguments: object) -> None:
    """In a fresh process, whose imports are not counted in the time but are in the memory."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        print(f"{label:48} {pool.submit(_measured, work, *arguments).result()}", flush=True)


def _issue(project: Project, nights: range) -> None:
    known = {
        "site": "site",
        "track": "'day-ahead'",
        "origin": "origin",
        "revision": "0",
        "time": "origin + interval 1 hour * lead",
        "time_end": "origin + interval 1 hour * (lead + 1)",
        "status": "'ok'",
        "backfilled": "false",
    } | {
        f"q{decile}0": f"80 + 4 * {decile} + hash(site, origin, lead, {decile}) % 3000 / 1000"
        for decile in range(1, 10)
    }
    for table, leads in ((FORECASTS, 24), (BASELINE_FORECASTS, 24), (FORECAST_ISSUES, 1)):
        columns = ", ".join(f'{known.get(name, "null")} as "{name}"' for name in table.column_names)
        origin = f"timestamptz '{START}' + interval 24 hour * night"
        origins = f"select {origin} as origin from range({nights.start}, {nights.stop}) t(night)"
        project.lake.append(
            table, project.lake.query_arrow(f"select {columns} from sites, ({origins}), range({leads}) t(lead)")
        )


def ingest(folder: Path, rows: int) -> None:
    _new_project(folder)
    steps = rows // 100
    for label, name, span in (
        (f"{rows:,} rows", "first", range(steps)),
        ("a further day", "next", range(steps, steps + 96)),
    ):
        _export(folder / f"load/{name}.csv", 100, 15, span)
        _report(
            f"{label} to clean_load", _materialize, folder, TO_CLEAN_LOAD, START + pd.Timedelta(minutes=15 * span.stop)
        )


def fleet(folder: Path, sites: int) -> None:
    project = _new_project(folder)
    _export(folder / "load/first.parquet", sites, 60, range(24 * NIGHTS))
    _report("two years to clean_load", _materialize, folder, TO_CLEAN_LOAD, START + pd.Timedelta(days=NIGHTS))
    # Files of the sizes that compaction leaves after so many nights.
    for first, count in ((0, 64), (640, 8), (688, 1)):
        for night in range(first, {64: 640, 8: 688, 1: 695}[count], count):
            _issue(project, range(night, night + count))
    _issue(project, range(695, NIGHTS))
    _report("marts and catalog, from nothing", _materialize, folder, MARTS, START)
    _export(folder / "load/next.csv", sites, 60, range(24 * NIGHTS, 24 * NIGHTS + 24))
    _report(
        "a night: one day to clean_load", _materialize, folder, TO_CLEAN_LOAD, START + pd.Timedelta(days=NIGHTS + 1)
    )
    _issue(project, range(NIGHTS, NIGHTS + 1))
    _report("a night: marts, catalog and exports", _materialize, folder, MARTS, START)

    names = cycle([f"feeder {number}" for number in range(min(sites, 5))])

    def query(table: str) -> None:
        with duckdb.connect(project.catalog, read_only=True) as connection:
            connection.sql(f"from {table} where site = '{next(names)}'").to_arrow_table()

    print(f"{project.lake.row_count('forecasts'):,} forecast rows. Medians of five sites:")
    print(f"load_history: {median_seconds(lambda: load_history(project, next(names))):.3f} s")
    for table in ("current_forecasts", "latest_forecasts", "forecast_vs_actual", "accuracy_daily"):
        print(f"connect and read {table}: {median_seconds(lambda table=table: query(table)):.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("case", choices=("ingest", "fleet"))
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--sites", type=int, default=800)
    arguments = parser.parse_args()
    if arguments.case == "ingest":
        ingest(arguments.folder, arguments.rows)
    else:
        fleet(arguments.folder, arguments.sites)


if __name__ == "__main__":
    main()
