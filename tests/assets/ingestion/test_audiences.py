import dagster as dg
import pandas as pd

from assets.histories import load_history
from assets.raw import raw_scada, raw_text, raw_weather
from assets.resource import ProjectResource
from tests.assets.projects import LOAD, drop, ingest, make_project, meter

SETTINGS = """[[weather]]
files = "weather.csv"
[[text]]
files = "notices.csv"
[sites.kiln]
station = "north"
[groups]
park = ["kiln", "yard"]
"""


def project_with(folder, labels):
    project = make_project(folder, LOAD + SETTINGS)
    drop(project, "load/a.csv", pd.concat(meter(days=1, site=site) for site in ("m\u00fchle", "kiln", "yard", "shop")))
    drop(project, "weather.csv", pd.concat(meter(days=1, site=label)[["time", "site"]] for label in labels).assign(t=3))
    drop(project, "notices.csv", pd.DataFrame({"published_at": "2024-01-01", "text": labels, "site": labels}))
    return project


def test_sites_stations_and_groups_are_found_whatever_their_letter_case_or_unicode_form(tmp_path):
    project = project_with(tmp_path, ["MU\u0308HLE", "North", "PARK", "park"])
    ingest(project, "2024-01-03")
    histories = [load_history(project, site) for site in ("m\u00fchle", "kiln", "yard", "shop")]
    assert [len(history.documents) for history in histories] == [1, 3, 2, 0]
    assert [len(history.inputs) for history in histories] == [24, 24, 24, 0]


def test_a_name_that_fits_no_site_fails_a_check(tmp_path):
    project_with(tmp_path, ["KILN", "klin"])
    resources = {"project": ProjectResource(folder=str(tmp_path))}
    checks = dg.materialize([raw_text, raw_weather, raw_scada], resources=resources).get_asset_check_evaluations()
    failed = {check.asset_key.path[0]: check.description for check in checks if not check.passed}
    assert set(failed) == {"raw_text", "raw_weather"}
    assert failed["raw_text"].startswith("notices.csv: no site is named 'klin',")
    assert failed["raw_weather"].startswith("weather.csv: no site is named 'klin',")
