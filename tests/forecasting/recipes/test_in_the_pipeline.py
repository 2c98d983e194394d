from dataclasses import asdict

import pandas as pd
import pytest

from assets.tracking.location import set_mlflow_defaults, tracking_uri
from forecasting.recipes.papers import SYSTEMS
from orchestration.runs import run_pipeline
from tests.forecasting.recipes.small_recipes import small
from tests.operated_project import create
from tests.simulated_site import local, readings


@pytest.mark.drill
def test_every_system_trains_as_a_challenger_is_logged_and_one_is_published(tmp_path):
    names = [recipe.name for recipe in SYSTEMS]
    recipes = [{"name": f"my-{name}", "like": name, "sizes": asdict(small(name).sizes)} for name in names]
    recipes[3]["joint"] = ["steel", "cooling"]
    mine = [recipe["name"] for recipe in recipes]
    frame = pd.concat(readings(45, seed=seed).assign(site=site) for seed, site in enumerate(recipes[3]["joint"]))
    project = create(tmp_path, frame, recipes=recipes, training={"recipe": mine[3], "challengers": mine})

    outcome = run_pipeline(tmp_path, local("2024-02-20"))

    assert outcome.succeeded and outcome.problems.empty, (outcome.crashes, outcome.problems.to_dict("records"))
    published = project.lake.query("select distinct site, model, status from forecasts")
    assert len(published) == 2 and set(published["model"]) <= set(mine) and set(published["status"]) == {"ok"}
    set_mlflow_defaults()
    from mlflow import MlflowClient

    client = MlflowClient(tracking_uri(project))
    runs = client.search_runs([experiment.experiment_id for experiment in client.search_experiments()])
    assert {run.data.params.get("recipe") for run in runs} >= set(mine)
