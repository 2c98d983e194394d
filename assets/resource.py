"""The project as a Dagster resource, under the key `project`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import dagster as dg
import pandas as pd
from pydantic import Field, PrivateAttr

from assets.project import Project


class ProjectResource(dg.ConfigurableResource):
    """A project and the time that a run takes for the present. The run holds the project's lock throughout."""

    folder: str = Field(description="The folder that holds wattcast.toml.")
    as_of: str | None = Field(None, description="A local date or time, such as 2024-03-01T06:00. Default: the clock.")
    _project: Project = PrivateAttr()
    _now: pd.Timestamp = PrivateAttr()

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        self._project = Project.open(self.folder)
        with self._project.writing():
            self._now = self._project.instant(self.as_of) if self.as_of else pd.Timestamp.now("UTC").as_unit("us")
            yield self

    def open(self) -> Project:
        return self._project

    def now(self) -> pd.Timestamp:
        return self._now
