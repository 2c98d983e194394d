import pytest

from orchestration.cli import main
from tests.operated_project import ODD, copy_of_park


@pytest.mark.parametrize(
    ("site", "shown"),
    [
        (ODD, ["temperature", "weight 1", "stretch", "Europe/Berlin"]),
        ("new", ["fallback"]),
        ("park", ["spread factors"]),
    ],
)
def test_a_past_forecast_is_explained_and_reproduced(tmp_path, capsys, site, shown):
    project = copy_of_park(tmp_path, cleaning={"outliers": "iqr"}, tracks=[{"horizon": "48h"}])
    assert main(["explain", "-p", str(project.folder), site, "2024-03-05"]) == 0
    printed = capsys.readouterr().out
    assert [text for text in [*shown, "Reproduced exactly"] if text not in printed] == []


def test_a_forecast_that_was_tampered_with_is_not_reproduced(tmp_path, capsys):
    from assets.nightly.tables import FORECASTS

    project = copy_of_park(tmp_path)
    project.lake.replace(FORECASTS, project.lake.read(FORECASTS).assign(q90=lambda rows: 1.01 * rows["q90"]))
    assert main(["explain", "-p", str(project.folder), "mill", "2024-03-05"]) == 1
    assert "differs by up to 0.99%" in capsys.readouterr().out


def test_a_day_without_a_forecast_names_the_nearest(tmp_path, capsys):
    assert main(["explain", "-p", str(copy_of_park(tmp_path).folder), "mill", "2024-04-01"]) == 2
    assert "nearest is from 2024-03-06" in capsys.readouterr().err
