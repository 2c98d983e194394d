import re
import shlex

import pandas as pd
import pytest

from assets.project import Project
from orchestration.cli import build_parser, main
from orchestration.demo import tour
from orchestration.demo.files import HEADING, write_project
from orchestration.demo.park import BASE_LOAD, HOMES, PARK, STEELWORKS, TIMEZONE
from tests.operated_project import configure


def check_demo(folder, capsys):
    """Returns the project."""
    assert main(["demo", str(folder)]) == 0
    text, project = capsys.readouterr().out, Project.open(folder)
    query = project.lake.query
    origin = query("select max(origin) as at from forecast_issues")["at"][0].tz_convert(TIMEZONE)
    tomorrow = origin + pd.Timedelta(days=1)
    assert pd.Timestamp.now("UTC") - query("select max(time) as at from clean_load")["at"][0] < pd.Timedelta(hours=1)
    for site in PARK, STEELWORKS, HOMES, BASE_LOAD:
        assert site.startswith("simulated")
        assert re.search(rf"{site} +{tomorrow:%a %d %b} .* ok\n", text)
    error, baseline = re.search(rf"{STEELWORKS} +[a-z-]+ +\d+ +([\d.]+) +([\d.]+)\n", text).groups()
    assert float(error) < float(baseline) / 2
    assert set(query("select distinct quality from clean_load")["quality"]) >= {"gap", "stuck", "spike"}

    [plan] = query("from dispatch_summary").itertuples()
    assert plan.peak_after < plan.peak_before and plan.variance_after < plan.variance_before and not plan.note
    assert "Dispatch plan" in (folder / "report.html").read_text(encoding="utf-8")

    suggested = {words[0]: words for words in map(shlex.split, re.findall(r"  wattcast (.*)", text))}
    assert all(build_parser().parse_args(words) for words in suggested.values())
    assert main(suggested["dispatch"]) == main(suggested["sql"]) == 0
    assert "not published" not in capsys.readouterr().out
    return project


def test_the_demo_with_a_quick_model_ends_with_peaks_accuracy_and_a_plan(tmp_path, monkeypatch, capsys):
    def write_quick_project(folder, *arguments):
        write_project(folder, *arguments)
        configure(folder, training={"recipe": "linear", "challengers": []}, operation={"workers": 1})

    monkeypatch.setattr(tour, "write_project", write_quick_project)
    monkeypatch.setattr(tour, "REPLAYED_DAYS", 2)
    check_demo(tmp_path / "my demo", capsys)


@pytest.mark.drill
def test_the_whole_demo_trains_a_papers_recipe_as_a_challenger(tmp_path, capsys):
    models = check_demo(tmp_path / "demo", capsys).lake.query("select distinct site, recipe from trained_models")
    assert models["recipe"].value_counts().to_dict() == {"auto": 3, "ceemdan-vmd-transformer-lstm": 3}


def test_a_folder_of_the_users_own_is_refused_and_an_earlier_demo_is_moved_aside(tmp_path, monkeypatch, capsys):
    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(tour, "write_project", fill_the_disk)
    for name, settings in ("own", 'timezone = "UTC"'), ("demo", HEADING):
        (tmp_path / name).mkdir()
        (tmp_path / name / "wattcast.toml").write_text(settings)
        assert main(["demo", str(tmp_path / name)]) == 2
    refused, failed = capsys.readouterr().err.splitlines()
    assert "is in use" in refused and "No space left" in failed
    assert sorted(path.parent.name for path in tmp_path.glob("*/wattcast.toml")) == ["demo.1", "own"]
