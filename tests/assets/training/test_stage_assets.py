import dagster as dg
import pytest

from assets.resource import ProjectResource
from assets.training import stage_assets
from assets.training.tables import COMPONENTS
from forecasting.decomposition import references
from tests.operated_project import copy_of_park


def reference_check(project, *assets):
    resources = {"project": ProjectResource(folder=str(project.folder), as_of="2024-03-07")}
    checks = dg.materialize(assets, resources=resources).get_asset_check_evaluations()
    [check] = [one for one in checks if one.check_name == "matches_reference_library"]
    return check.passed, check.metadata["difference"].value


def test_one_window_is_decomposed_again_by_the_reference_library_and_a_difference_stays_red(tmp_path, monkeypatch):
    recipe = {"name": "split", "like": "network", "decomposition": "vmd"}
    project = copy_of_park(tmp_path, recipes=[recipe], training={"recipe": "split", "challengers": []})
    passed, difference = reference_check(
        project, stage_assets.features, stage_assets.selected_features, stage_assets.components
    )
    assert passed
    assert 0 < difference < 1e-3
    assert list(project.lake.read(COMPONENTS).groupby("site")["variance_share"].sum()) == pytest.approx([1, 1])

    real = references.reference_components
    monkeypatch.setattr(references, "reference_components", lambda how, series: real(how, series) + 0.5 * series.std())
    assert reference_check(project, stage_assets.components) == (False, pytest.approx(0.5, abs=0.01))
    monkeypatch.setattr(stage_assets, "untrained", lambda *_: [])
    assert reference_check(project, stage_assets.components) == (False, pytest.approx(0.5, abs=0.01))
