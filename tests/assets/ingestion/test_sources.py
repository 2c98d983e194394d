import shutil
import sqlite3
import sys
from contextlib import closing

import dagster as dg
import numpy as np
import pandas as pd
import pytest
import tomlkit

from assets.histories import load_history
from assets.ingestion.files import has_new_files
from assets.ingestion.inputs import ingest_inputs
from assets.ingestion.load import ingest_load
from assets.ingestion.text import ingest_text
from assets.project import Project
from assets.raw import raw_scada
from assets.resource import ProjectResource
from forecasting.sources import read_load
from tests.assets.projects import LOAD, drop, ingest, make_project, meter, seen, utc
from tests.forecasting.sources.open_meteo_server import stand_in

NOW = utc("2024-02-01")


def test_only_new_or_changed_files_are_read_also_in_a_copy_of_the_project(tmp_path):
    project = make_project(tmp_path / "p")
    drop(project, "load/a.csv", meter())
    assert has_new_files(project) and ingest_load(project, NOW).files_read == 1
    assert not has_new_files(project) and ingest_load(project, NOW).files_read == 0
    copy = Project.open(shutil.copytree(project.folder, tmp_path / "copy", copy_function=shutil.copy))
    drop(copy, "load/b.csv", meter("2024-01-11", 1))
    report = ingest_load(copy, NOW)
    assert (report.files_read, report.rows_added, project.lake.row_count("raw_scada")) == (1, 24, 240)


def test_a_bad_file_is_set_aside_with_its_reason_until_it_is_mended(tmp_path):
    project = make_project(tmp_path)
    drop(project, "load/a.csv", meter())
    drop(project, "load/bad.csv", "")
    for _ in range(2):
        [problem] = ingest_load(project, NOW).problems
        assert "bad.csv" in problem and "empty" in problem
    assert project.lake.query("select file from source_files where problem is not null")["file"].tolist() == [
        "load/bad.csv"
    ]
    assert not has_new_files(project)
    drop(project, "load/bad.csv", meter("2024-01-11", 1))
    assert ingest_load(project, NOW).problems == []
    assert project.lake.row_count("raw_scada") == 264


def test_a_bug_that_one_file_meets_sets_it_aside_and_the_others_go_on(tmp_path, monkeypatch):
    project = make_project(tmp_path)
    for site in "abc":
        drop(project, f"load/{site}.csv", meter(days=1, site=site))

    def read_all_but_b(path, *arguments):
        if path.stem == "b":
            raise IndexError("odd")
        return read_load(path, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr("assets.ingestion.load.read_load", read_all_but_b)
        [problem] = ingest_load(project, NOW).problems
    assert "b.csv: a bug in Wattcast" in problem and "IndexError('odd')" in problem
    assert set(project.lake.query("select meter from raw_scada")["meter"]) == {"a", "c"}
    report = ingest_load(project, NOW)
    assert (report.problems, report.rows_added) == ([], 24)


def test_a_source_file_that_is_spoiled_or_deleted_takes_no_readings_with_it(tmp_path):
    project = make_project(tmp_path)
    path = drop(project, "load/a.csv", meter())
    ingest_load(project, NOW)
    path.write_bytes(b"\0\1\2")
    assert ingest_load(project, NOW).problems
    path.unlink()
    assert "No file matches 'load/*.csv'" in ingest_load(project, NOW).problems[0]
    assert project.lake.row_count("raw_scada") == 240


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere only a file's age shows that it is being written")
def test_a_file_whose_copy_has_stalled_waits(tmp_path):
    project, text = make_project(tmp_path, LOAD.replace("*.csv", "*")), meter().to_csv(index=False)
    drop(project, "load/b.csv.part", text)
    with (tmp_path / "load/a.csv").open("w") as copy:
        print(text[:3000], end="", file=copy, flush=True)
        assert not has_new_files(project)
        assert ingest_load(project, NOW).waiting == ["load/a.csv"]
        assert project.lake.row_count("raw_scada") == 0
        copy.write(text[3000:])
    assert ingest_load(project, NOW).rows_added == 240


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere only a file's age shows that it is being written")
def test_a_file_that_a_logger_holds_open_is_named_by_a_failed_check(tmp_path):
    project = make_project(tmp_path)
    drop(project, "load/a.csv", meter(days=1))
    with drop(project, "load/b.csv", meter("2024-01-02", 1)).open("a"):
        result = dg.materialize([raw_scada], resources={"project": ProjectResource(folder=str(tmp_path))})
    [failed] = [check for check in result.get_asset_check_evaluations() if not check.passed]
    assert failed.check_name == "sources_are_readable"
    assert "load/b.csv is still being written, or held open" in failed.description
    assert project.lake.row_count("raw_scada") == 24


def test_a_file_that_grows_while_it_settles_waits(tmp_path, monkeypatch):
    project = make_project(tmp_path)
    drop(project, "load/a.csv", meter(days=1))
    monkeypatch.setattr("time.sleep", lambda seconds: drop(project, "load/a.csv", meter(days=2)))
    assert ingest_load(project, NOW).waiting == ["load/a.csv"]


def test_correcting_how_files_are_read_replaces_what_was_misread(tmp_path):
    project = make_project(tmp_path)
    drop(project, "load/a.csv", meter())
    ingest_load(project, NOW)
    project = make_project(tmp_path, LOAD + 'stamps = "end"\nname = "mill"')
    ingest(project, "2024-02-02")
    assert project.lake.query("select distinct site from stg_scada")["site"].tolist() == ["mill"]
    readings = load_history(project, "mill").readings
    assert readings["available_at"].tolist() == meter()["time"].tolist()


def test_a_setting_that_changes_no_row_keeps_every_version(tmp_path):
    project = make_project(tmp_path)
    for level in (100, 200):
        drop(project, "load/a.csv", meter(level=level))
        ingest_load(project, NOW)
    project = make_project(tmp_path, LOAD + 'encoding = "utf-8"')
    assert ingest_load(project, NOW).rows_added == 0
    assert project.lake.row_count("raw_scada") == 480


def test_sites_can_be_named_after_their_files_and_a_file_can_feed_two_sources(tmp_path):
    second = '[[load]]\nfiles = "load/mill_01.csv"\nload = "pumps"\nname = "pumps"'
    project = make_project(tmp_path, LOAD + "load = 'load'\nname_pattern = '(.+)_\\d+'\n" + second)
    drop(project, "load/mill_01.csv", meter().assign(pumps=3.0))
    drop(project, "load/kiln_01.csv", meter())
    drop(project, "load/other.csv", meter())
    [problem] = ingest_load(project, NOW).problems
    assert "other.csv: name_pattern" in problem
    assert set(project.lake.query("select meter from raw_scada")["meter"]) == {"mill", "kiln", "pumps"}


def test_a_source_may_have_a_zone_of_its_own_and_address_its_notices_to_one_site(tmp_path):
    project = make_project(tmp_path, LOAD + '[[text]]\nfiles = "notices.csv"\ntimezone = "Asia/Seoul"\nname = "mill"')
    drop(project, "notices.csv", "published_at,text\n2024-01-15 10:00,Mill down\n")
    ingest_text(project, NOW)
    stored = project.lake.query("select site, published_at from raw_text")
    assert stored.to_numpy().tolist() == [["mill", utc("2024-01-15 01:00")]]


def test_a_register_loses_no_interval_between_two_nights(tmp_path):
    project = make_project(tmp_path, LOAD + 'cumulative = true\nunit = "kWh"')
    register = meter(days=2).assign(load=np.arange(48) * 5.0)
    for night in (0, 1):
        drop(project, f"load/{night}.csv", register[24 * night : 24 * night + 24])
        ingest_load(project, NOW)
    assert project.lake.query("select reading from raw_scada")["reading"].tolist() == [5.0] * 47


def test_a_database_gives_its_new_and_corrected_rows_and_may_be_down(tmp_path, monkeypatch):
    project = make_project(tmp_path, '[[load]]\ndatabase = { url_variable = "METERS_URL", table = "readings" }')
    monkeypatch.setenv("METERS_URL", f"sqlite:///{tmp_path}/meters.db")
    with closing(sqlite3.connect(tmp_path / "meters.db")) as database:
        meter().astype({"time": str}).to_sql("readings", database, index=False)
        assert ingest(project, "2024-01-11").rows_added == 240
        database.execute("update readings set load = 1 where time like '2024-01-10 05%'")
        meter("2024-01-11", 1).astype({"time": str}).to_sql("readings", database, index=False, if_exists="append")
    assert ingest(project, "2024-01-12").rows_added == 25
    assert seen(load_history(project, "load"), "2024-01-12")[utc("2024-01-10 05:00")] == 1
    (tmp_path / "meters.db").unlink()
    assert "METERS_URL" in ingest(project, "2024-01-13").problems[0]


def test_new_settings_spare_what_an_overwritten_file_held_on_earlier_nights(tmp_path):
    project = make_project(tmp_path)
    for day in (1, 2, 3):
        drop(project, "load/latest.csv", meter(f"2024-01-0{day}", 1).assign(other=5.0))
        ingest_load(project, NOW)
    project = make_project(tmp_path, LOAD + 'load = "other"')
    assert ingest_load(project, NOW).problems == []
    readings = project.lake.query("select reading from raw_scada order by time")["reading"].tolist()
    assert readings == meter(days=2)["load"].tolist() + [5.0] * 24


def test_reading_one_more_column_of_a_plan_keeps_its_earlier_versions(tmp_path):
    settings = LOAD + '[[plans]]\nfiles = "plan.csv"\n'
    project = make_project(tmp_path, settings + 'known = ["tonnes"]')
    drop(project, "load/a.csv", meter())
    for tonnes, now in ((10, "2024-01-04"), (4, "2024-01-08")):
        drop(project, "plan.csv", meter()[["time"]].assign(tonnes=tonnes, shifts=3))
        ingest(project, now)
    project = make_project(tmp_path, settings)
    ingest(project, "2024-01-09")
    inputs = load_history(project, "load").seen_from(utc("2024-01-05"), utc("2024-01-05")).inputs
    assert set(inputs.query("name == 'tonnes'")["value"]) == {10}


def test_a_register_read_once_a_night_stays_one_and_survives_new_settings(tmp_path):
    project = make_project(tmp_path, LOAD + 'unit = "kWh"')
    register = meter(days=33, step="D").assign(load=np.arange(33) * 5.0)
    for night, rows in enumerate([register[:30], register[30:31], register[31:32], register[32:]]):
        drop(project, f"load/{night}.csv", rows)
        ingest_load(project, NOW)
    assert project.lake.query("select reading from raw_scada")["reading"].tolist() == [5.0] * 32
    project = make_project(tmp_path, LOAD + 'unit = "MWh"')
    assert ingest_load(project, NOW).problems == []
    assert project.lake.query("select reading from raw_scada")["reading"].tolist() == [5.0] * 32
    assert project.site("load").unit == "MWh"


def test_an_export_in_another_unit_is_converted_or_set_aside(tmp_path):
    project = make_project(tmp_path)
    for day, (unit, level) in enumerate([("kW", 2000.0), ("MW", 2.0), ("kWh", 500.0)], 1):
        drop(project, f"load/{day}.csv", meter(f"2024-01-0{day}", 1)[["time"]].assign(**{f"P [{unit}]": level}))
    [problem] = ingest_load(project, NOW).problems
    assert "3.csv: 'load' is in kWh here, and in kW on record" in problem
    assert project.lake.query("select reading from raw_scada")["reading"].tolist() == [2000] * 48


def test_a_reason_for_setting_a_file_aside_names_keys_and_not_flags(tmp_path):
    project = make_project(tmp_path)
    drop(project, "load/a.csv", "time,load\n01/02/2024,1\n")
    [problem] = ingest_load(project, NOW).problems
    assert "`date_format` '%d/%m/%Y'" in problem and "wattcast.toml" in problem and "--" not in problem


def test_a_furnaces_temperature_beside_the_load_is_not_judged_as_weather(tmp_path):
    project = make_project(tmp_path)
    drop(project, "load/a.csv", meter(days=1).assign(temperature=1600))
    ingest(project, "2024-01-02")
    assert load_history(project, "load").inputs["value"].tolist() == [1600] * 24


def test_open_meteo_is_asked_from_the_first_reading_on_and_an_outage_stops_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with stand_in() as (server, service):
        table = tomlkit.dumps(service.model_dump(exclude_defaults=True))
        project = make_project(tmp_path, f"{LOAD}[[weather]]\n[weather.open_meteo]\n{table}")
        drop(project, "load/a.csv", meter("2024-03-01"))
        ingest(project, "2024-03-11")
        server.faults.append((429, {"reason": "Daily API request limit exceeded"}))
        [problem] = ingest_inputs(project, utc("2024-03-12")).problems
        assert "limit exceeded" in problem and ingest_inputs(project, utc("2024-03-12")).rows_added
    assert [query["start_date"] for _, query in server.requests] == ["2024-03-01", "2024-03-11", "2024-03-11"]
    stored = project.lake.query("select * from raw_weather where name = 'temperature' and time = '2024-03-12 12:00Z'")
    assert dict(zip(stored["value"], stored["available_at"].dt.strftime("%d %H"), strict=True)) == {
        312: "09 18",
        212: "10 18",
        112: "11 18",
    }


def test_an_hourly_fetch_stores_only_the_values_that_have_changed(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    clock, hours = pd.Timestamp.now("UTC").as_unit("us"), [1_900_000_800, 1_900_004_400]
    with stand_in() as (server, service):
        table = tomlkit.dumps(service.model_dump(exclude_defaults=True) | {"variables": ["temperature_2m"]})
        project = make_project(tmp_path, f"{LOAD}[[weather]]\n[weather.open_meteo]\n{table}")
        drop(project, "load/a.csv", meter(f"{clock - pd.Timedelta(days=2):%Y-%m-%d}", 1))
        ingest_load(project, clock)
        no_runs = {"time": []} | {f"temperature_2m_previous_day{age}": [] for age in (1, 2, 3)}
        for minutes, values in ((-35, [1, 2]), (35, [1, 3])):
            server.faults += [
                (200, {"hourly": reply}) for reply in (no_runs, {"time": hours, "temperature_2m": values})
            ]
            assert ingest_inputs(project, clock + pd.Timedelta(minutes=minutes)).problems == []
    assert project.lake.query("select value from raw_weather order by time, issued_at")["value"].tolist() == [1, 2, 3]
