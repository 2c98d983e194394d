"""Where MLflow keeps a project's runs, and the links to it and to Dagster."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from assets.project import Project
from assets.settings.operation import reveal

DATABASE, ARTIFACTS = "mlflow.db", "artifacts"
LOOPBACK = "127.0.0.1"
EXPERIMENT_TAG = "wattcast.project"
# MLflow's own patience with a dead server is minutes a request, and the night's forecast comes after it.
_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
}
_PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "storage_location"),
)


def set_mlflow_defaults() -> None:
    """Call before MLflow is imported or started."""
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)


def is_local(project: Project) -> bool:
    return project.settings.operation.mlflow_uri is None


def tracking_uri(project: Project) -> str:
    """May hold a password: never log it."""
    uri = project.settings.operation.mlflow_uri
    return reveal(uri) if uri else sqlite_uri(project.folder / DATABASE)


def sqlite_uri(database: Path) -> str:
    return f"sqlite:///{quote(database.as_posix(), safe='/: ')}"


def is_server(project: Project) -> bool:
    return tracking_uri(project).lower().startswith(("http://", "https://"))


def mlflow_url(project: Project) -> str:
    """For links: the remote server without its credentials, or else the UI that `wattcast up` serves."""
    if not is_server(project):
        return f"http://{LOOPBACK}:{project.settings.operation.mlflow_port}"
    scheme, _, rest = tracking_uri(project).partition("://")
    return f"{scheme}://{rest.rpartition('@')[2].partition('?')[0].rstrip('/')}"


def dagster_url(project: Project) -> str:
    operation = project.settings.operation
    return (operation.dagster_url or f"http://{LOOPBACK}:{operation.dagster_port}").rstrip("/")


def follow_move(folder: Path) -> None:
    """MLflow records absolute paths. After a move or a copy of the project, point them at this folder."""
    if not (folder / DATABASE).exists():
        return
    here = (folder / ARTIFACTS).as_uri()
    with closing(sqlite3.connect(folder / DATABASE, timeout=30)) as database, database:
        if not database.execute("select 1 from sqlite_master where name = 'experiment_tags'").fetchone():
            return
        ours = "select artifact_location from experiments join experiment_tags using (experiment_id) where key = ?"
        for (old,) in database.execute(ours, [EXPERIMENT_TAG]).fetchall():
            if old != here:
                for table, column in _PATH_COLUMNS:
                    database.execute(
                        f"update {table} set {column} = :here || substr({column}, length(:old) + 1) "
                        f"where substr({column} || '/', 1, length(:old) + 1) = :old || '/'",
                        {"old": old, "here": here},
                    )
