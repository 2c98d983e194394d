"""A plan for a site of 100 to 180 kW, whose forecast is hourly, from the asset to the command."""

import re
import shutil
import tomllib
from pathlib import Path

import pandas as pd
import pytest

from assets.dispatch.site_plan import plan_orders, plan_site
from assets.dispatch.tables import DISPATCH_LOAD, DISPATCH_PLAN, DISPATCH_SUMMARY, DISPATCH_TABLES
from assets.settings.dispatch import DispatchSettings
from forecasting.dispatch.intervals import Intervals
from forecasting.dispatch.production_plan import read_heats
from forecasting.errors import InputError
from orchestration.cli import main
from orchestration.runs import run_pipeline
from tests.operated_project import ODD, THIRD, configure, copy_of_park

MANUAL = Path(__file__).parents[3] / "docs" / "dispatch.md"
FURNACE = {"power_mw": 0.02, "heat_minutes": 60, "max_delay_minutes": 120}
WORKS = {
    "furnaces": {"A": FURNACE, "=B": FURNACE},
    "production_plan": "heats.csv",
    "delay_step_minutes": 30,
    "tariff": {"prices": {"08:00": 200, "18:00": 50}},
}
HOMES = {"households": {"count": 10}, "quantile": 0.5}
HEATS = "furnace,start\nA,2024-03-07 10:00\n=B,2024-03-07 10:00\nA,2024-03-07 16:00\n"


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    sites = {"mill": WORKS, ODD: WORKS | {"limit_mw": 0.01}, "park": HOMES}
    project = copy_of_park(tmp_path_factory.mktemp("dispatch"), dispatch=sites)
    (project.folder / "heats.csv").write_text(HEATS)
    return project, run_pipeline(project.folder, THIRD)


@pytest.fixture
def project(night, tmp_path):
    return configure(shutil.copytree(night[0].folder, tmp_path / "copy"))


def plan_of_mill(project, now):
    return plan_site(project, plan_orders(project, now)[0])


def test_the_night_publishes_a_plan_that_keeps_every_heat_and_lowers_the_peak(night):
    lake = night[0].lake
    actions, load, summary = (lake.read(table, "site = 'mill'") for table in DISPATCH_TABLES)
    [summary] = summary.itertuples()
    planned = actions["planned_start"].dt.tz_convert("Europe/Berlin").dt.hour
    assert sorted(zip(actions["equipment"], planned, strict=True)) == [("=B", 10), ("A", 10), ("A", 16)]
    assert summary.peak_after == load["load_after"].max() < load["load_before"].max() == summary.peak_before
    assert summary.variance_after == pytest.approx(load["load_after"].var(ddof=0))
    assert load["load_after"].sum() == pytest.approx(load["load_before"].sum())
    assert summary.cost_before > 0 and summary.solver_gap < 0.01


def test_a_group_is_planned_against_its_chosen_quantile_in_megawatts(night):
    lake = night[0].lake
    forecast = lake.query("select q50 from current_forecasts where site = 'park' order by time")["q50"]
    assert list(lake.read(DISPATCH_LOAD, "site = 'park'")["load_before"]) == pytest.approx(list(forecast / 1000))
    # It is March in Berlin, so no air conditioner runs.
    assert lake.read(DISPATCH_PLAN, "site = 'park'").empty


def test_an_impossible_plan_is_a_problem_of_its_site_and_stops_no_other(night):
    project, outcome = night
    [problem] = outcome.problems.query("stage == 'dispatch_summary'").itertuples()
    assert outcome.succeeded and problem.site == ODD
    assert "limit_mw = 0.01 conflicts with the furnaces' max_delay_minutes" in problem.reason
    assert list(project.lake.read(DISPATCH_SUMMARY)["site"]) == ["mill", "park"]


def test_the_published_plan_stands_until_the_production_plan_changes(project):
    noon = THIRD + pd.Timedelta(hours=12)
    published = plan_of_mill(project, noon)
    (project.folder / "heats.csv").write_text(HEATS.replace("16:00", "20:00"))
    fresh = plan_of_mill(project, noon)

    assert plan_of_mill(project, THIRD + pd.Timedelta(days=1)).is_published
    assert published.is_published and not fresh.is_published
    assert list(fresh.actions["starts_at"][:2]) == list(published.actions["starts_at"][:2])
    moved = fresh.load["load_before"] - published.load["load_before"]
    assert moved[20] == pytest.approx(-moved[16]) == pytest.approx(0.02 * 58.25 / 60)


@pytest.mark.parametrize(
    "setting", [{"sheet": "revised"}, {"encoding": "cp037"}, {"date_format": "%d/%m/%Y %H:%M"}], ids=min
)
def test_the_production_plan_is_read_as_the_settings_say(project, setting):
    heats = pd.DataFrame({"furnace": ["A"], "start": [pd.Timestamp("2024-03-07 20:00")]})
    path = project.folder / ("plan.xlsx" if "sheet" in setting else "plan.csv")
    if "sheet" in setting:
        with pd.ExcelWriter(path) as workbook:
            heats.assign(start=pd.Timestamp("2024-03-07 18:00")).to_excel(workbook, sheet_name="draft", index=False)
            heats.to_excel(workbook, sheet_name="revised", index=False)
    else:
        heats.to_csv(path, index=False, **setting)
    project = configure(project.folder, dispatch={"mill": WORKS | setting | {"production_plan": path.name}})
    assert list(plan_of_mill(project, THIRD).actions["planned_start"]) == [THIRD + pd.Timedelta(hours=20)]


def test_a_plan_takes_the_forecast_of_its_track_and_by_default_that_of_the_first(project):
    tracks = [{"name": "new", "horizon": "2d"}, {"name": "day-ahead"}]
    with pytest.raises(InputError, match=r"no forecast of 'mill' on the track 'new'.*Run `wattcast run` first"):
        plan_of_mill(configure(project.folder, tracks=tracks), THIRD)
    plan = plan_of_mill(configure(project.folder, dispatch={"mill": WORKS | {"track": "day-ahead"}}), THIRD)
    assert list(plan.summary["track"]) == ["day-ahead"]


def test_the_command_prints_draws_and_writes_the_plan(project, tmp_path, capsys):
    out = tmp_path / "plan.csv"
    assert main(["dispatch", "-p", str(project.folder), "--site", "mill", "--out", str(out)]) == 0
    text, written = capsys.readouterr().out, pd.read_csv(out)
    assert "mill: 2024-03-07 00:00 to 2024-03-08 00:00 (Europe/Berlin), against the forecast's 90% quantile" in text
    assert text.count("start heat") == 3 and "min later than planned" in text
    assert "MW  before" in text and "MW  after" in text and "nothing controls equipment" in text
    assert sorted(written["equipment"]) == ["'=B", "A", "A"]
    assert written["planned_start"].min() == "2024-03-07 10:00:00+01:00"


def test_the_command_tries_changed_settings_without_storing_them_and_shows_every_possible_plan(project, capsys):
    before = project.lake.read(DISPATCH_SUMMARY)
    configure(project.folder, dispatch={"mill": WORKS | {"objective": "cost"}})
    assert main(["dispatch", "-p", str(project.folder)]) == 2
    printed = capsys.readouterr()
    assert "The cost is the lowest possible" in printed.out and "not published yet" in printed.out
    assert "park: 2024-03-07" in printed.out and f"no plan for {ODD}. limit_mw" in printed.err
    pd.testing.assert_frame_equal(project.lake.read(DISPATCH_SUMMARY), before)


@pytest.mark.parametrize(
    ("site", "settings", "message"),
    [
        ("mil", WORKS, "no forecast of 'mil'"),
        ("mill", WORKS | {"quantile": 0.95}, "The forecast has no q95"),
        ("mill", WORKS | {"production_plan": "absent.csv"}, "absent.csv"),
        ("mill", HOMES | {"outdoor_temperature": "heat"}, "need a forecast of the input 'heat'"),
    ],
)
def test_a_mistake_gets_a_message(project, site, settings, message, capsys):
    configure(project.folder, dispatch={site: settings})
    assert main(["dispatch", "-p", str(project.folder), "--site", site]) == 2
    assert message in capsys.readouterr().err


def test_the_manuals_example_is_a_valid_plant_with_a_readable_production_plan(tmp_path):
    blocks = dict(re.findall(r"```(toml|csv)\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL))
    plant = DispatchSettings(**tomllib.loads(blocks["toml"])["dispatch"]["works"])
    (tmp_path / plant.production_plan).write_text(blocks["csv"])
    day = Intervals(pd.Timestamp("2025-03-13", tz="UTC"), 60, 24)
    assert [heat.max_delay_minutes for heat in read_heats(tmp_path / plant.production_plan, plant, day)] == [None, 0]
