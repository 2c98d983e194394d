import shutil
from pathlib import Path

import pandas as pd
import pytest

from assets.histories import load_history
from assets.project import Project
from forecasting.site import Site
from forecasting.track import Track
from orchestration.cli import main
from tests.assets.projects import ingest, meter, utc

EXAMPLES = Path(__file__).parents[2] / "examples"


def german_export(path, start, days):
    rows = meter(start, days)
    rows["time"] = rows["time"].dt.strftime("%d.%m.%Y %H:%M")
    rows.set_axis(["Zeit", 'Last "A" [kW]'], axis=1).to_csv(path, sep=";", decimal=",", index=False)


def test_init_writes_down_what_it_understood_so_that_an_ambiguous_later_file_is_read_alike(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path("p/load").mkdir(parents=True)
    german_export("p/load/january.csv", "2024-01-01", 31)
    meter()[["time"]].assign(temperature=3.5).to_csv("weather.csv", index=False)
    Path("notices.csv").write_text("published_at,text\n2024-01-15 10:00,Mill down\n")
    reading = ["--timezone", "Europe/Berlin", "--country", "DE", "--weather", "weather.csv", "--text", "notices.csv"]
    track = ["--horizon", "next-day", "--issue-time", "10:00", "--delay", "1h"]
    assert main(["init", "p", "p/load/*.csv", *reading, *track]) == 0
    assert "wattcast run -p p --as-of 2024-01-31T10:00" in capsys.readouterr().out

    german_export("p/load/february.csv", "2024-02-01", 1)
    settings = Path("p/wattcast.toml")
    settings.write_text(settings.read_text() + "[storage]\nsettle_seconds = 0\n")
    project = Project.open(shutil.move("p", "moved"))
    assert ingest(project, "2024-03-01").problems == []
    history = load_history(project, "load")
    assert project.tracks == {"day-ahead": Track(horizon="next-day", step="1h", issue_time="10:00", delay="1h")}
    assert history.site == Site("load", "Europe/Berlin", "DE", unit="kW")
    assert history.readings.iloc[-1][["time", "available_at"]].tolist() == [utc("2024-02-01 22:00"), utc("2024-02-02")]
    assert (len(history.readings), len(history.inputs), len(history.documents)) == (32 * 24, 240, 1)


def test_the_examples_in_a_new_projects_comments_are_valid_settings(tmp_path):
    meter().to_csv(tmp_path / "load.csv", index=False)
    main(["init", str(tmp_path), str(tmp_path / "load.csv")])
    settings = tmp_path / "wattcast.toml"
    given, _, examples = settings.read_text().partition("# marks:")
    settings.write_text(given + examples.replace("\n#", "\n"))
    assert Project.open(tmp_path).settings.groups == {"park": ("mill", "furnace")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--timezone"),
        (["--timezone", "UTC", "--load", "nope"], "nope"),
        (["--timezone", "UTC", "--country", "XX"], "holiday calendar"),
        (["--timezone", "UTC", "--subdivision", "BY"], "needs a country"),
        (["--timezone", "UTC", "--step", "15min"], "finer than the readings"),
        (["--timezone", "UTC", "--weather", "absent.csv"], "absent.csv"),
    ],
)
def test_a_mistake_is_explained_and_leaves_no_project(tmp_path, capsys, options, message):
    german_export(tmp_path / "load.csv", "2024-01-01", 31)
    assert main(["init", str(tmp_path / "p"), str(tmp_path / "load.csv"), *options]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "p").exists()


def test_init_never_overwrites_settings(tmp_path):
    meter().to_csv(tmp_path / "load.csv", index=False)
    (tmp_path / "wattcast.toml").write_text("mine")
    assert main(["init", str(tmp_path), str(tmp_path / "load.csv")]) == 2
    assert (tmp_path / "wattcast.toml").read_text() == "mine"


@pytest.mark.parametrize(
    ("example", "file", "header", "row", "site", "first"),
    [
        ("steel", "Steel_industry_data.csv", "date,Usage_kWh", "{:%d/%m/%Y %H:%M},{}", "steel", "2023-05-31 15:00"),
        (
            "aemo",
            "PRICE_AND_DEMAND_202306_QLD1.csv",
            "REGION,SETTLEMENTDATE,TOTALDEMAND,RRP,PERIODTYPE",
            "QLD1,{:%Y/%m/%d %H:%M:%S},{},80.5,TRADE",
            "QLD1",
            "2023-05-31 14:00",
        ),
    ],
)
def test_an_example_project_reads_a_file_in_its_publishers_layout(tmp_path, example, file, header, row, site, first):
    folder = shutil.copytree(EXAMPLES / example, tmp_path / example)
    ends = pd.date_range("2023-06-01", periods=41, freq="15min" if example == "steel" else "5min")[1:]
    (folder / "data").mkdir(exist_ok=True)
    (folder / "data" / file).write_text("\n".join([header, *map(row.format, ends, range(50, 90))]))
    project = Project.open(folder)
    assert ingest(project, "2023-07-01").problems == []
    assert load_history(project, site).readings.iloc[0][["time", "reading"]].tolist() == [utc(first), 50]


def test_readings_that_are_more_than_a_month_apart_are_refused(tmp_path, capsys):
    quarters = pd.DataFrame({"time": pd.date_range("2020-01-01", periods=12, freq="QS"), "load": [5, 7, 6] * 4})
    quarters.to_csv(tmp_path / "load.csv", index=False)
    assert main(["init", str(tmp_path), str(tmp_path / "load.csv"), "--timezone", "UTC"]) == 2
    assert "the longest step is a month" in capsys.readouterr().err
