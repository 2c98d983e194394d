"""Write runs, models and the `champion` alias to MLflow."""

import json
import math
import re
import shutil
import time
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from assets.project import Project
from assets.tracking import location
from assets.training import store
from dbt_like_sql.atomic import replacing

_MODEL_TAG = "wattcast.model"


class Registry:
    """`model` is a row of `trained_models` throughout, and `decision` one of `champions`."""

    def __init__(self, project: Project) -> None:
        location.set_mlflow_defaults()
        import mlflow

        self._project, uri = project, location.tracking_uri(project)
        if location.is_local(project) and not (database := project.folder / location.DATABASE).exists():
            # MLflow cannot finish migrations that were cut off, so the database is made under another name.
            with replacing(database) as draft:
                mlflow.MlflowClient(location.sqlite_uri(draft))
        mlflow.set_tracking_uri(uri)
        mlflow.set_registry_uri(uri)
        self._client = mlflow.MlflowClient(uri, uri)
        name = project.settings.operation.mlflow_experiment
        if experiment := self._client.get_experiment_by_name(name):
            if experiment.lifecycle_stage == "deleted":
                self._client.restore_experiment(experiment.experiment_id)
            self.experiment_id = experiment.experiment_id
        else:
            artifacts = None if location.is_server(project) else (project.folder / location.ARTIFACTS).as_uri()
            tags = {location.EXPERIMENT_TAG: project.folder.name, "mlflow.experimentKind": "custom_model_development"}
            self.experiment_id = self._client.create_experiment(name, artifacts, tags)

    def model_name(self, site: str, track: str) -> str:
        return ".".join(map(store.slug, (self._project.settings.operation.mlflow_experiment, site, track)))

    def register(self, model: Any, decision: Any) -> tuple[str, int]:
        """The run's id and the registered version. A model that a killed run had already registered is found again."""
        name = self.model_name(model.site, model.track)
        identity = f"{name}.{model.version}.{model.sha256[:16]}"
        if not self._client.search_registered_models(f"name = '{name}'"):
            self._client.create_registered_model(name, {"site": model.site, "track": model.track})
        elif found := self._client.search_model_versions(f"name = '{name}' and tags.`{_MODEL_TAG}` = '{identity}'"):
            return str(found[0].run_id), int(found[0].version)
        for cut_off in self._client.search_runs([self.experiment_id], f"tags.`{_MODEL_TAG}` = '{identity}'"):
            self._client.delete_run(cut_off.info.run_id)
        tags = {
            _MODEL_TAG: identity,
            "recipe": model.recipe,
            "version": str(model.version),
            "decision": decision.action,
        }
        run_id, model_id = self._log_run(model, decision, tags)
        registered = self._client.create_model_version(
            name, f"models:/{model_id}", run_id, tags, description=_in_words(decision), model_id=model_id
        )
        return run_id, int(registered.version)

    def crown(self, name: str, mlflow_version: int, decision: Any) -> None:
        self._client.set_registered_model_alias(name, "champion", str(mlflow_version))
        self._client.set_registered_model_tag(name, "pinned", str(decision.pinned).lower())
        summary = f"The champion is version {mlflow_version}. The last decision: {_in_words(decision)}"
        self._client.update_registered_model(name, summary)

    def remove(self, name: str, mlflow_version: int) -> None:
        """The run stays, with its scores. On a server, `mlflow gc` frees the model's files."""
        for found in self._client.search_model_versions(f"name = '{name}' and version_number = {mlflow_version}"):
            model_id = str(found.source).removeprefix("models:/")
            shutil.rmtree(self._project.folder / location.ARTIFACTS / "models" / model_id, ignore_errors=True)
            self._client.delete_model_version(name, str(mlflow_version))
            self._client.delete_logged_model(model_id)

    def _log_run(self, model: Any, decision: Any, tags: dict[str, str]) -> tuple[str, str]:
        import mlflow
        from mlflow.entities import Metric, Param
        from mlflow.models import ModelSignature
        from mlflow.types import ParamSchema, ParamSpec

        folder = self._project.folder / model.path
        card = json.loads((folder / store.CARD_FILE).read_text(encoding="utf-8"))
        dagster_run = f"{location.dagster_url(self._project)}/runs/{model.dagster_run_id}"
        tags = tags | {
            "site": model.site,
            "track": model.track,
            "decision_reason": decision.reason,
            "dagster_run_id": model.dagster_run_id,
            "mlflow.note.content": f"{_in_words(decision)} [Open the Dagster run]({dagster_run})",
            "mlflow.source.name": "wattcast",
        }
        run_name = f"{model.site} {model.track} v{model.version} {model.recipe}"
        with mlflow.start_run(experiment_id=self.experiment_id, run_name=run_name, tags=tags) as run:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                logged = mlflow.pyfunc.log_model(
                    name="forecaster",
                    python_model=Path(__file__).with_name("_served_model.py"),
                    artifacts={"model": str(folder / store.MODEL_FILE), "card": str(folder / store.CARD_FILE)},
                    signature=ModelSignature(params=ParamSchema([ParamSpec("origin", "string", "")])),
                    pip_requirements=[f"wattcast=={version('wattcast')}"],
                )
            stamp = round(1000 * time.time())
            self._client.log_batch(
                run.info.run_id,
                [
                    Metric(key, value, stamp, 0, model_id=logged.model_id)
                    for key, value in _metrics(card, decision).items()
                ],
                [Param(key, str(value)) for key, value in _parameters(model, card).items()],
            )
            for name in (store.PLOT_FILE, store.CARD_FILE):
                self._client.log_artifact(run.info.run_id, str(folder / name))
        return run.info.run_id, logged.model_id


def _in_words(decision: Any) -> str:
    return f"{decision.action.capitalize()}: {decision.reason}."


def _parameters(model: Any, card: dict[str, Any]) -> dict[str, Any]:
    [recipe] = pd.json_normalize(json.loads(model.recipe_settings)).to_dict("records")
    track = card["settings"]["track"]
    return (
        {key: value for key, value in (recipe | track).items() if key not in ("name", "description")}
        | {key: getattr(model, key) for key in ("site", "track", "recipe", "trigger", "validation_origins")}
        | {"cutoff": model.cutoff.isoformat(), "data_fingerprint": model.fingerprint}
        | {"code_version": model.code_version, "selected_features": ", ".join(card["inputs"])}
    )


def _metrics(card: dict[str, Any], decision: Any) -> dict[str, float]:
    metrics = (
        card["scores"]
        | {"champion_pinball": decision.champion_pinball, "p_value": decision.p_value}
        | {f"importance/{_metric_name(group)}": share for group, share in card["importances"].items()}
        | {f"weight/{_metric_name(member)}": weight for member, weight in card["weights"].items()}
    )
    return {name: value for name, value in metrics.items() if not pd.isna(value) and math.isfinite(value)}


def _metric_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)[:200]
