"""The `[operation]` table: workers, MLflow, late data, alerts and retention."""

import os
import re
from datetime import timedelta
from string import Template
from typing import Annotated, Any, Self
from urllib.parse import quote

from pydantic import BaseModel, BeforeValidator, Field, SecretStr, model_validator

from forecasting.errors import InputError
from forecasting.track import Span

# Without braces only a whole value counts, so that no part of a password with a dollar sign in it is ever quoted.
_VARIABLE = re.compile(r"\$\{(\w+)\}|^\$(\w+)$")
_CREDENTIALS = re.compile(r"://[^/]*@")


def _duration(value: object) -> object:
    return timedelta(minutes=Span.parse(value, "duration").longest_minutes) if isinstance(value, str) else value


Duration = Annotated[timedelta, BeforeValidator(_duration), Field(strict=True, validate_default=True)]


def reveal(secret: SecretStr) -> str:
    """`$NAME` and `${NAME}` come from the environment, so that wattcast.toml need hold no secret."""
    for braced, bare in _VARIABLE.findall(text := secret.get_secret_value()):
        if (name := braced or bare) not in os.environ:
            raise InputError(f"[operation] uses ${name}, which is not set. Set it where Wattcast is started.")
    escaped = {name: quote(os.fsencode(value), safe="") for name, value in os.environ.items()}
    return os.path.expandvars(_CREDENTIALS.sub(lambda found: Template(found[0]).safe_substitute(escaped), text))


class LateData(BaseModel, frozen=True, extra="forbid"):
    deadline: Duration = Field(
        default="3h", description="How long after the issue time a scheduled run waits for late readings."
    )  # type: ignore[assignment]
    cutoff: Duration = Field(
        default="12h", description="How long after the issue time new data still leads to a revision."
    )  # type: ignore[assignment]

    @model_validator(mode="after")
    def _deadline_comes_first(self) -> Self:
        if self.deadline > self.cutoff:
            raise ValueError("the deadline is later than the cutoff: shorten one or lengthen the other")
        return self


class OperationSettings(LateData, frozen=True):
    tracks: dict[str, LateData] = Field(
        default={}, description="A deadline or a cutoff of its own for a track, by name."
    )
    catch_up_days: int = Field(default=14, ge=0, description="How many missed days are forecast after downtime.")
    workers: int | None = Field(
        default=None, ge=1, description="Processes that sites fan out over. Default: one a core."
    )
    dask_scheduler: str | None = Field(
        default=None,
        description="A Dask scheduler, such as tcp://host:8786, whose workers replace the local processes.",
    )
    mlflow_uri: SecretStr | None = Field(
        default=None,
        description="An MLflow tracking URI; may use $VARIABLES. Default: mlflow.db in the project's folder.",
    )
    mlflow_experiment: str = Field(
        default="wattcast",
        pattern=r"^[\w -]+$",
        description="The MLflow experiment, and the start of each model's name. Projects that share a server differ.",
    )
    dagster_port: int = Field(default=3000, ge=1, le=65535, description="Where `wattcast up` serves Dagster.")
    mlflow_port: int = Field(default=5000, ge=1, le=65535, description="Where `wattcast up` serves MLflow.")
    dagster_url: str | None = Field(
        default=None,
        description="The address of a shared Dagster, for links from MLflow. Default: that of `wattcast up`.",
    )
    webhook_url: SecretStr | None = Field(
        default=None, description="Where alerts are posted as JSON; may use $VARIABLES."
    )
    heartbeat_url: SecretStr | None = Field(
        default=None, description="Fetched after each successful nightly run; may use $VARIABLES."
    )
    contracted_peaks: dict[str, float] = Field(
        default={},
        description="By site or group, in its unit per step of the forecast: alert when q90 rises above this.",
    )
    keep_stages_days: int = Field(default=7, ge=0, description="How long features, selections and components are kept.")
    keep_runs_days: int = Field(default=90, ge=1, description="How long Dagster keeps a run and its logs.")
    keep_versions: int = Field(
        default=5,
        ge=1,
        description="Recent model versions kept a site, beside those that are pinned or issued a forecast.",
    )

    @model_validator(mode="before")
    @classmethod
    def _tracks_inherit(cls, table: Any) -> Any:
        if not isinstance(table, dict) or not isinstance(tracks := table.get("tracks"), dict):
            return table
        usual = {name: table[name] for name in LateData.model_fields if name in table}
        return table | {"tracks": {name: usual | own if isinstance(own, dict) else own for name, own in tracks.items()}}

    def late_data(self, track: str) -> LateData:
        return self.tracks.get(track, self)
