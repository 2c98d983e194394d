"""The `[[load]]`, `[[weather]]`, `[[plans]]` and `[[text]]` tables: where data comes from, and how it is read."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from forecasting.sources import Database, OpenMeteo, Reading
from forecasting.track import Span

Patterns = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


def _without_unused_keys(schema: dict[str, Any], source: type["Source"]) -> None:
    for key in source.unused_keys:
        del schema["properties"][key]


class Source(Reading, frozen=True, json_schema_extra=_without_unused_keys):
    """`unused_keys` are those of a Reading that only another kind of source uses."""

    unused_keys: ClassVar[tuple[str, ...]] = ()

    files: Patterns = Field(
        (), description="Files, folders or globs such as `data/**/*.csv`, relative to the project's folder."
    )

    @model_validator(mode="after")
    def _has_no_unused_key(self) -> Self:
        self._refuse(self.unused_keys, "for this kind of source")
        return self

    def _refuse(self, keys: Iterable[str], where: str) -> None:
        if unused := sorted(self.model_fields_set.intersection(keys)):
            raise ValueError(f"{unused[0]} means nothing {where}. Remove it")

    @property
    def reading(self) -> Reading:
        return Reading.model_construct(**{name: getattr(self, name) for name in Reading.model_fields})


class MeasuredSource(Source, frozen=True):
    delay: str = Field(
        "0h", description="How long after its interval a measurement usually arrives. It dates imported history."
    )

    @field_validator("delay")
    @classmethod
    def _is_a_span(cls, delay: str) -> str:
        Span.parse(delay, "delay")
        return delay


class LoadSource(MeasuredSource, frozen=True):
    unused_keys = ("issued", "text")

    name_pattern: str | None = Field(
        None, description="For a file a site: a regular expression whose first group finds the site in a file's name."
    )
    database: Database | None = Field(None, description="A SQL database, in place of files.")

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.files) == bool(self.database):
            raise ValueError("give either files or a database")
        if self.database:
            self._refuse(("sheet", "encoding", "max_megabytes", "name_pattern"), "beside database")
        return self

    @field_validator("name_pattern")
    @classmethod
    def _has_a_group(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groups
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        if not groups:
            raise ValueError("put the part that names the site in brackets, as in '(.+)_\\d+'")
        return pattern


class InputSource(MeasuredSource, frozen=True):
    unused_keys = ("load", "text", "quality", "good", "cumulative")

    observed: bool = Field(
        False, description="Whether the values are measured and not known ahead: only their past is used."
    )


class PlanSource(InputSource, frozen=True):
    files: Patterns = Field(min_length=1, description="Files, folders or globs.")


class WeatherSource(InputSource, frozen=True):
    open_meteo: OpenMeteo | None = Field(None, description="Weather from Open-Meteo, in place of files.")

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.files) == bool(self.open_meteo):
            raise ValueError("give either files or open_meteo")
        if self.open_meteo:
            self._refuse(Reading.model_fields.keys() - {"name"}, "beside open_meteo")
        return self


class TextSource(Source, frozen=True):
    unused_keys = (
        "load", "known", "issued", "quality", "good", "stamps", "interval", "unit", "cumulative", "decimal",
    )  # fmt: skip

    files: Patterns = Field(min_length=1, description="Tables, text or Markdown files, folders or globs.")
