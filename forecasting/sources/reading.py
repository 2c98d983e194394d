"""How a source is to be read. Whatever is left out is worked out from the data, and then filled in."""

import codecs
import re
from typing import Any, Literal, Self

import pandas as pd
from pydantic import BaseModel, Field, ValidationError, field_validator

from forecasting.cleaning import parse_step
from forecasting.errors import InputError
from forecasting.site import named_zone
from forecasting.sources.day_order import stated_order
from forecasting.sources.zones import find_zone


class Reading(BaseModel, frozen=True, extra="forbid"):
    """Column names match whatever their letter case, spacing or unit."""

    time: str | None = Field(
        default=None, description='The time column, or several that make it up, as in "Date,Hour".'
    )
    load: str | None = Field(
        default=None, description='The load column. Several ("A,B", "Meter*", "*") are one site each.'
    )
    site: str | None = Field(default=None, description="The column that names each row's site, meter or tag.")
    name: str | None = Field(
        default=None, description='The name of the site where no column gives it; "load" by default.'
    )
    known: tuple[str, ...] = Field(
        default=(),
        description="Beside load, the columns known ahead of time. Of weather or a plan, the only ones to read.",
    )
    issued: str | None = Field(
        default=None, description="The column that says when a weather forecast or plan was issued."
    )
    text: str | None = Field(default=None, description="The column that holds each document's text.")
    quality: str | None = Field(default=None, description="The column in which the source marks bad readings.")
    good: tuple[str, ...] = Field(default=(), description="The values of the quality column that mean a good reading.")
    sheet: str | None = Field(default=None, description="The sheet of a workbook, or the file inside a zip archive.")
    timezone: str | None = Field(default=None, description="The site's time zone, such as Europe/Berlin.")
    clock: str | None = Field(
        default=None, description="The zone of the stamps if it is not the site's: UTC, or +01:00."
    )
    stamps: Literal["start", "end"] | None = Field(default=None, description="Which end of its interval a stamp marks.")
    interval: str | None = Field(
        default=None, description="The step (15min, 1h, 1d, 1mo), for files too short to show it."
    )
    unit: str | None = Field(
        default=None, description="Of load: power such as kW, or energy per interval such as kWh. Of weather: °F or K."
    )
    cumulative: bool | None = Field(default=None, description="Whether the load column is a register that counts up.")
    encoding: str | None = Field(default=None, description="The text encoding, such as utf-8, cp1252 or gb18030.")
    date_format: str | None = Field(default=None, description="How dates are spelled, such as %d/%m/%Y.")
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark.")
    max_megabytes: int = Field(default=1024, gt=0, description="A file that is larger, once unpacked, is refused.")

    @classmethod
    def of(cls, **settings: Any) -> Self:
        """Build a Reading from a user's settings, raising InputError for a wrong one."""
        try:
            return cls(**settings)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}") from None

    def completed(self, **understood: Any) -> Self:
        return self.model_copy(update={key: value for key, value in understood.items() if value is not None})

    def for_companions(self, timezone: str | None) -> "Reading":
        """For weather and text, which share only `issued`, the size limit and a stated order of day and month."""
        date_format = self.date_format if stated_order(self.date_format) else None
        return Reading(timezone=timezone, issued=self.issued, date_format=date_format, max_megabytes=self.max_megabytes)

    @property
    def duration(self) -> pd.Timedelta | None:
        return None if self.interval is None else parse_step(self.interval)

    @field_validator("known", "good", mode="before")
    @classmethod
    def _split_at_commas(cls, given: object) -> object:
        return tuple(filter(None, map(str.strip, given.split(",")))) if isinstance(given, str) else given

    @field_validator("timezone")
    @classmethod
    def _is_a_named_zone(cls, name: str | None) -> str | None:
        """An offset knows no summer time, so it can only be the stamps' clock."""
        return name if name is None else named_zone(name).key

    @field_validator("clock")
    @classmethod
    def _is_a_zone(cls, name: str | None) -> str | None:
        if name is not None:
            find_zone(name)
        return name

    @field_validator("interval")
    @classmethod
    def _is_a_step(cls, step: str | None) -> str | None:
        if step is not None:
            parse_step(step)
        return step

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, encoding: str | None) -> str | None:
        if encoding is None:
            return None
        try:
            "a".encode(encoding)
        except LookupError:
            raise InputError(f"Unknown encoding {encoding!r}. Use one such as utf-8, cp1252 or gb18030.") from None
        return codecs.lookup(encoding).name


def with_keys_for_flags(error: InputError) -> str:
    """A reader's message for someone who edits wattcast.toml, where --date-format is called date_format."""
    flags = "|".join(name.replace("_", "-") for name in Reading.model_fields)
    message = str(error).replace("--cumulative or --no-cumulative", "--cumulative true or false")
    message, count = re.subn(
        rf"(?<= )--({flags})\b(=?)", lambda flag: f"`{flag[1].replace('-', '_')}`{' ' * len(flag[2])}", message
    )
    return message + " (Settings go in wattcast.toml.)" * bool(count)
