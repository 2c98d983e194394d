"""Bring MLflow up to date with the project's models and decisions. What an outage left out is sent next time."""

import hashlib
from collections.abc import Iterator
from typing import Any

import pandas as pd

from assets.progress import with_progress
from assets.project import Project
from assets.tracking import location
from assets.tracking.registry import Registry
from assets.training.store import CARD_FILE
from assets.training.tables import CHAMPIONS, MLFLOW_RUNS, TRAINED_MODELS
from forecasting.errors import InputError

_STORE_BOOKMARK = "mlflow_store"
_KEY = ["site", "track"]


class MirrorError(RuntimeError):
    """MLflow could not be updated. The message holds no address, since an address may hold a password."""


def mirror(project: Project) -> pd.DataFrame:
    """Returns the rows of `mlflow_runs` that are new, with the `url` of each run. MLflow loads only if it is behind."""
    try:
        return _catch_up(project)
    except Exception as error:
        cause = getattr(error, "error_code", None) or getattr(error, "strerror", None) or type(error).__name__
        if isinstance(error, InputError) or location.is_local(project):
            cause = str(error).rstrip(".")
        raise MirrorError(f"MLflow could not be updated ({cause}). The next run will try again.") from None


def _catch_up(project: Project) -> pd.DataFrame:
    lake = project.lake
    _notice_other_store(project)
    decisions, mirrored = lake.read(CHAMPIONS), lake.read(MLFLOW_RUNS)
    reached = mirrored.groupby(_KEY)["sequence"].max().to_dict()
    behind = [(key, rows) for key, rows in decisions.groupby(_KEY) if rows["sequence"].max() > reached.get(key, 0)]
    if not behind:
        return mirrored[:0].assign(url="")
    models, registry = dict(iter(lake.read(TRAINED_MODELS).groupby(_KEY))), Registry(project)
    known = {(row["site"], row["track"], row["version"]): row for row in mirrored.to_dict("records")}
    rows: list[dict[str, Any]] = []
    try:
        for key, site_decisions in with_progress(behind, len(behind), "MLflow"):
            rows += list(_mirror_site(project, registry, models[key], site_decisions, known))
    finally:
        frame = pd.DataFrame(rows, columns=MLFLOW_RUNS.column_names)
        lake.upsert(MLFLOW_RUNS, frame)
    new = frame[~frame["mlflow_run_id"].isin(mirrored["mlflow_run_id"])]
    runs = f"{location.mlflow_url(project)}/#/experiments/{registry.experiment_id}/runs/"
    return new.assign(url=[runs + run_id for run_id in new["mlflow_run_id"]])


def _mirror_site(
    project: Project, registry: Registry, models: pd.DataFrame, decisions: pd.DataFrame, known: dict[tuple, dict]
) -> Iterator[dict[str, Any]]:
    *_, last = decisions.sort_values(["effective_at", "sequence"]).itertuples()
    name = registry.model_name(last.site, last.track)
    verdicts = {decision.candidate_version: decision for decision in decisions.itertuples()}
    for model in models.itertuples():
        key, is_kept = (model.site, model.track, model.version), (project.folder / model.path / CARD_FILE).exists()
        if (row := known.get(key)) is None:
            if not is_kept or model.version not in verdicts:
                continue
            row = dict(zip(MLFLOW_RUNS.key, key, strict=True), mlflow_model=name)
            row["mlflow_run_id"], row["mlflow_version"] = registry.register(model, verdicts[model.version])
        elif not is_kept and pd.notna(row["mlflow_version"]):
            registry.remove(name, int(row["mlflow_version"]))
            row["mlflow_version"] = None
        if model.version == last.version and is_kept:
            registry.crown(name, int(row["mlflow_version"]), last)
        yield row | {"sequence": decisions["sequence"].max()}


def _notice_other_store(project: Project) -> None:
    """After a change of server or experiment, or the loss of mlflow.db, everything is mirrored afresh."""
    lake, operation = project.lake, project.settings.operation
    location.follow_move(project.folder)
    # Without its credentials, so that a new password is not a new store.
    address = "" if location.is_local(project) else location.tracking_uri(project).rpartition("@")[2]
    store = hashlib.sha256(f"{address} {operation.mlflow_experiment}".encode()).hexdigest()[:16]
    is_lost = location.is_local(project) and not (project.folder / location.DATABASE).exists()
    if lake.bookmark(_STORE_BOOKMARK) != store or is_lost:
        with lake.transaction():
            lake.delete(MLFLOW_RUNS, "true")
            lake.set_bookmark(_STORE_BOOKMARK, store)
