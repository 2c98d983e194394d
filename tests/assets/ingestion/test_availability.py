"""What a forecast issued at some moment gets to see."""

import dagster as dg
import pandas as pd

from assets.histories import load_history
from assets.raw import raw_weather
from assets.resource import ProjectResource
from tests.assets.projects import LOAD, drop, ingest, make_project, meter, seen, utc

PLANS = LOAD + '[[plans]]\nfiles = "plans/*.csv"\n'


def plan(tonnes, start="2024-01-01", days=20):
    return meter(start, days)[["time"]].assign(tonnes=tonnes)


def test_imported_history_arrived_at_the_end_of_its_interval_plus_the_delay(tmp_path):
    project = make_project(tmp_path, LOAD + 'delay = "2h"')
    drop(project, "load/a.csv", meter())
    ingest(project, "2026-01-01")
    assert seen(load_history(project, "load"), "2024-01-05").index.max() == utc("2024-01-04 21:00")


def test_a_daily_reading_arrived_at_local_midnight_also_on_the_short_day(tmp_path):
    project = make_project(tmp_path, timezone="Europe/Berlin")
    drop(project, "load/a.csv", meter("2024-03-15", 20, "D", zone="Europe/Berlin"))
    ingest(project, "2026-01-01")
    assert seen(load_history(project, "load"), "2024-03-31 22:00").index.max() == utc("2024-03-30 23:00")


def test_the_nights_file_counts_from_when_it_came(tmp_path):
    project = make_project(tmp_path)
    drop(project, "load/a.csv", meter())
    ingest(project, "2024-01-11")
    drop(project, "load/b.csv", meter("2024-01-11", 1), modified="2024-01-12 02:00")
    drop(project, "load/c.csv", meter("2024-01-12", 1))
    ingest(project, "2024-01-13 07:00")
    history = load_history(project, "load")
    moments = ("2024-01-12 01:59", "2024-01-12 02:00", "2024-01-13 06:59", "2024-01-13 07:00")
    assert [len(seen(history, moment)) / 24 for moment in moments] == [10, 11, 11, 12]


def test_a_correction_wins_from_its_arrival_and_the_earlier_value_stays_on_record(tmp_path):
    project, export = make_project(tmp_path), meter()
    drop(project, "load/a.csv", export)
    ingest(project, "2024-01-11")
    overlapping = meter("2024-01-09", 3)
    overlapping.loc[0, "load"] = 77
    drop(project, "load/b.csv", overlapping)
    assert ingest(project, "2024-01-12").rows_added == 1 + 24
    history, time = load_history(project, "load"), utc("2024-01-09")
    assert (seen(history, "2024-01-11 23:00")[time], seen(history, "2024-01-12")[time]) == (export["load"][8 * 24], 77)

    drop(project, "load/a.csv", meter(days=12))
    assert ingest(project, "2024-01-13").rows_added == 24, "a growing export must not undo the correction"


def test_of_overlapping_exports_imported_together_the_newer_file_wins(tmp_path):
    project = make_project(tmp_path)
    drop(project, "load/z.csv", meter())
    drop(project, "load/a.csv", meter(level=200))
    ingest(project, "2026-01-01")
    assert seen(load_history(project, "load"), "2024-01-05").tolist() == meter(days=4, level=200)["load"].tolist()


def test_an_archive_or_a_new_meter_loaded_later_is_history_too(tmp_path):
    project = make_project(tmp_path)
    drop(project, "load/a.csv", meter("2024-02-01", 5, site="old"))
    ingest(project, "2024-02-06")
    first_run = pd.Timestamp.now("UTC")
    archive = [meter(days=31, site="old"), meter("2024-02-06", 60, site="old"), meter("2024-04-01", 5, site="new")]
    drop(project, "load/b.csv", pd.concat(archive))
    ingest(project, "2024-04-06")
    for site in ("old", "new"):
        readings = load_history(project, site).readings
        assert (readings["available_at"] - readings["time"] == pd.Timedelta(hours=1)).all()
    assert len(load_history(project, "old", stored_by=first_run).readings) == 5 * 24


def test_a_plan_overwritten_with_what_really_ran_is_seen_as_it_stood_even_by_the_backfill_that_reads_it(tmp_path):
    project = make_project(tmp_path, PLANS)
    drop(project, "load/a.csv", meter())
    drop(project, "plans/plan.csv", plan(10))
    ingest(project, "2024-01-11")
    drop(project, "plans/plan.csv", plan(4))
    ingest(project, "2024-01-08")
    history = load_history(project, "load")
    tonnes = [set(seen(history, moment, "inputs", "value")) for moment in ("2024-01-08", "2024-01-11", "2024-01-12")]
    assert tonnes == [{10}, {10}, {4}]


def test_an_as_of_run_does_not_date_back_a_file_that_came_while_a_live_project_was_down(tmp_path):
    project = make_project(tmp_path, PLANS)
    drop(project, "plans/plan.csv", plan(10))
    dg.materialize([raw_weather], resources={"project": ProjectResource(folder=str(tmp_path))})
    while_down = pd.Timestamp.now("UTC")
    came = drop(project, "plans/plan.csv", plan(4)).stat().st_mtime_ns // 1000 * 1000
    resource = ProjectResource(folder=str(tmp_path), as_of=while_down.isoformat())
    dg.materialize([raw_weather], resources={"project": resource})
    [available] = project.lake.query("select distinct available_at from raw_weather where value = 4")["available_at"]
    assert available == pd.Timestamp(came, tz="UTC") > while_down


def test_a_weather_run_counts_from_its_issue_time_and_a_measurement_from_its_end(tmp_path):
    project = make_project(
        tmp_path, LOAD + '[[weather]]\nfiles = "runs.csv"\n[[weather]]\nfiles = "mast.csv"\nobserved = true'
    )
    drop(project, "load/a.csv", meter())
    hours = meter("2024-01-06", 1)[["time"]]
    runs = [
        hours.assign(issued_at=utc(issued), temperature=value)
        for issued, value in (("2024-01-05 12:00", 1), ("2024-01-05 18:00", 2))
    ]
    drop(project, "runs.csv", pd.concat(runs))
    drop(project, "mast.csv", meter()[["time"]].assign(humidity=[-999] + [50] * 239))
    ingest(project, "2026-01-01")
    moment = utc("2024-01-05 17:30")
    inputs = load_history(project, "load").seen_from(moment, moment).inputs.groupby("name")
    assert inputs["value"].unique().map(list).to_dict() == {"humidity": [50], "temperature": [1]}
    assert inputs["time"].max()["humidity"] == utc("2024-01-05 16:00")


def test_a_backdated_notice_was_not_there_before_it_came(tmp_path):
    project = make_project(tmp_path, LOAD + '[[text]]\nfiles = "notices"')
    drop(project, "load/a.csv", meter())
    drop(project, "notices/2024-01-03-first.md", "Mill  down.")
    ingest(project, "2024-01-08")
    drop(project, "notices/2024-01-04-second.md", "Furnace down.")
    ingest(project, "2024-01-10")
    documents = load_history(project, "load").documents
    assert documents.set_index("text")["available_at"].dt.day.to_dict() == {"Mill down.": 4, "Furnace down.": 10}


def test_a_site_gets_its_own_input_else_its_stations_else_the_shared_one(tmp_path):
    settings = (
        '[[weather]]\nfiles = "all.csv"\n[[weather]]\nfiles = "north.csv"\nname = "north"\n[sites.b]\nstation = "north"'
    )
    project = make_project(tmp_path, LOAD + settings)
    drop(project, "load/a.csv", pd.concat([meter(site="a"), meter(site="b")]))
    drop(project, "all.csv", meter()[["time"]].assign(temperature=1, humidity=50))
    drop(project, "north.csv", meter()[["time"]].assign(temperature=2))
    ingest(project, "2024-01-11")
    means = {site: load_history(project, site).inputs.groupby("name")["value"].mean().to_dict() for site in "ab"}
    assert means == {"a": {"humidity": 50, "temperature": 1}, "b": {"humidity": 50, "temperature": 2}}


def test_an_early_correction_wins_and_a_measured_column_does_not_displace_the_weather_forecast(tmp_path):
    project = make_project(tmp_path, LOAD + 'delay = "6h"\n[[weather]]\nfiles = "forecast.csv"')
    drop(project, "forecast.csv", meter()[["time"]].assign(temperature=1))
    for level, now in ((0, "2024-01-11"), (100, "2024-01-11 01:00")):
        drop(project, "load/a.csv", meter(level=level).assign(temperature=30))
        ingest(project, now)
    history = load_history(project, "load")
    assert seen(history, "2024-01-12").tolist() == meter()["load"].tolist()
    assert set(history.inputs["value"]) == {1}
