import os
import re

import numpy as np
import pytest

from assets.nightly.tables import FORECASTS
from assets.tracking.location import mlflow_url, set_mlflow_defaults, tracking_uri
from assets.tracking.mirror import mirror
from assets.training.ledger import champions_at
from assets.training.pruning import prune_models
from assets.training.tables import CHAMPIONS, MLFLOW_RUNS, TRAINED_MODELS
from forecasting.errors import InputError
from orchestration.cli import main
from tests.operated_project import SECOND, copy_of_park, create
from tests.simulated_site import QUANTILES, readings

MILL = "wattcast.mill.day-ahead"


def open_mlflow(project):
    set_mlflow_defaults()
    import mlflow

    mirror(project)
    mlflow.set_tracking_uri(tracking_uri(project))
    mlflow.set_registry_uri(tracking_uri(project))
    return mlflow


def test_the_champion_alias_of_a_moved_project_loads_and_gives_the_nightly_forecast(tmp_path, request):
    project = copy_of_park(tmp_path)
    open_mlflow(project)
    nightly, table = project.lake.read(FORECASTS, "site = 'mill' and origin = ?", [SECOND]), readings()
    [example] = re.findall(r"```python\n(.*?)```", (request.config.rootpath / "docs/mlops.md").read_text(), re.S)
    exec(example, names := {"folder": project.folder, "table": table})
    model, by_name = names["model"], names["forecast"]
    by_default = model.predict(table.assign(load=table["load"].where(table["time"] < SECOND)))
    for forecast in (by_name, by_default):
        assert list(forecast["time"]) == list(nightly["time"])
        np.testing.assert_allclose(forecast[QUANTILES], nightly[QUANTILES], rtol=1e-6)
    with pytest.raises(InputError, match="no column 'load'"):
        model.predict(table[["time"]])
    assert os.environ["MLFLOW_DISABLE_TELEMETRY"] == "true"


def test_a_run_shows_its_data_its_scores_beside_the_baseline_the_decision_and_its_dagster_run(tmp_path):
    project = copy_of_park(tmp_path)
    client = open_mlflow(project).MlflowClient()
    linear, naive = (client.get_run(client.get_model_version(MILL, number).run_id) for number in "12")
    row = project.lake.read(TRAINED_MODELS, "site = 'mill' and version = 1").iloc[0]
    assert linear.data.params["data_fingerprint"] == row["fingerprint"]
    assert linear.data.params["selected_features"] == "temperature"
    assert linear.data.metrics["pinball_vs_naive"] == pytest.approx(row["pinball"] / row["naive_pinball"])
    assert linear.data.metrics["importance/input_temperature"] > 0
    assert f"/runs/{row['dagster_run_id']}" in linear.data.tags["mlflow.note.content"]
    assert "validation.png" in [artifact.path for artifact in client.list_artifacts(linear.info.run_id)]
    assert (naive.data.tags["decision"], naive.data.metrics["champion_pinball"]) == (
        "rejected",
        pytest.approx(row["pinball"]),
    )


def test_a_new_experiment_gets_the_models_under_its_own_name_with_links_to_the_shared_dagster(tmp_path):
    project = copy_of_park(tmp_path, operation={"mlflow_experiment": "north", "dagster_url": "https://dagster.test/"})
    project.lake.delete(CHAMPIONS, "site != 'mill' or candidate_version > 1")  # each model takes long to mirror
    client = open_mlflow(project).MlflowClient()
    run = client.get_run(client.get_model_version_by_alias("north.mill.day-ahead", "champion").run_id)
    assert client.get_experiment(run.info.experiment_id).name == "north"
    assert f"(https://dagster.test/runs/{run.data.tags['dagster_run_id']})" in run.data.tags["mlflow.note.content"]


def test_a_pin_moves_the_alias_and_pruning_spares_the_pinned_and_what_issued_a_forecast(tmp_path):
    project = copy_of_park(tmp_path, operation={"keep_versions": 1})
    used = set(project.lake.read(FORECASTS, "site = 'mill'")["model_version"])
    assert main(["promote", "-p", str(project.folder), "mill", "--pin", "2"]) == 0
    client = open_mlflow(project).MlflowClient()
    assert int(client.get_model_version_by_alias(MILL, "champion").version) == 2
    prune_models(project)
    assert main(["promote", "-p", str(project.folder), "--all", "--unpin"]) == 0
    for site in dict(champions_at(project.lake).keys()):
        versions = project.lake.read(TRAINED_MODELS, "site = ?", [site])
        kept = {row.version for row in versions.itertuples() if (project.folder / row.path).exists()}
        name = project.lake.read(MLFLOW_RUNS, "site = ?", [site])["mlflow_model"][0]
        assert {int(one.version) for one in client.search_model_versions(f"name = '{name}'")} == kept
        assert kept == used | {2, 4} if site == "mill" else 2 not in kept


@pytest.mark.parametrize(
    ("stated", "used"),
    [
        ("https://me:${WORD}@mlflow.test/", "https://me:a%2Fb%40c@mlflow.test/"),
        ("$WHOLE", "https://me:a/b@mlflow.test"),
    ],
)
def test_a_password_with_any_signs_stays_out_of_links(tmp_path, monkeypatch, stated, used):
    monkeypatch.setenv("WORD", "a/b@c")
    monkeypatch.setenv("WHOLE", "https://me:a/b@mlflow.test")
    project = create(tmp_path, readings(1), operation={"mlflow_uri": stated})
    assert (tracking_uri(project), mlflow_url(project)) == (used, "https://mlflow.test")


def test_what_a_killed_run_had_registered_is_found_again_and_not_doubled(tmp_path):
    project = copy_of_park(tmp_path)
    before = project.lake.read(MLFLOW_RUNS)
    project.lake.delete(MLFLOW_RUNS, "true")
    mirror(project)
    assert project.lake.read(MLFLOW_RUNS).equals(before)
