"""The `[sites.NAME]` tables: what differs for one site, and the history of its meters."""

from datetime import date, datetime, time
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from forecasting.cleaning import CleaningRules
from forecasting.site import named_zone

Zone = Annotated[str, AfterValidator(lambda name: named_zone(name).key)]
Moment = Annotated[datetime, BeforeValidator(lambda day: datetime.combine(day, time()) if type(day) is date else day)]


class Period(BaseModel, frozen=True, extra="forbid"):
    start: Moment | None = Field(
        default=None, description="The local date or time from which it applies. Default: always."
    )
    end: Moment | None = Field(default=None, description="The first local date or time at which it no longer applies.")

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.start and self.end and self.end.replace(tzinfo=None) <= self.start.replace(tzinfo=None):
            raise ValueError("end must be after start; a date means the midnight at which it begins")
        return self


class Alias(Period, frozen=True):
    meter: str = Field(description="The name under which the source has this site's readings in that period.")


class Multiplier(Period, frozen=True):
    factor: float = Field(
        allow_inf_nan=False, description="Turns readings into the site's unit: 1000 where a kW meter began to send MW."
    )


class SiteSettings(BaseModel, frozen=True, extra="forbid"):
    timezone: Zone | None = Field(default=None, description="Default: the project's.")
    country: str | None = Field(default=None, description="Default: the project's.")
    subdivision: str | None = Field(
        default=None, description="Default: the project's, unless the site has its own country."
    )
    unit: str | None = Field(default=None, description="The unit after any multiplier. Default: the source's.")
    station: str | None = Field(
        default=None,
        description="Whose weather the site gets: a weather source's `name`, or a value of its `site` column.",
    )
    aliases: tuple[Alias, ...] = Field(default=(), description="Other meters or tags that are this site.")
    multipliers: tuple[Multiplier, ...] = Field(
        default=(), description="Factors on its readings. Overlapping ones multiply."
    )
    excluded: tuple[Period, ...] = Field(
        default=(), description="Periods whose readings are flagged: never learned or scored."
    )
    cleaning: CleaningRules | None = Field(default=None, description="Rules of its own, in place of `[cleaning]`.")
