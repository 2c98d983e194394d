"""The `[dispatch.SITE]` tables: a site's flexible equipment, and the forecast that it is planned against."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from forecasting.dispatch.plant import Plant


class DispatchSettings(Plant, frozen=True):
    track: str | None = Field(None, description="The track whose forecast is planned against. Default: the first.")
    quantile: float = Field(0.9, gt=0, lt=1, description="The level of the forecast that is planned against.")
    production_plan: Path | None = Field(
        None, description="A table of heats, with the columns furnace and start, relative to the project's folder."
    )
    date_format: str | None = Field(None, description="How the production plan spells dates, such as %d/%m/%Y %H:%M.")
    sheet: str | None = Field(None, description="The production plan's sheet, in a workbook that has several.")
    encoding: str | None = Field(None, description="The production plan's text encoding, such as cp1252.")
    outdoor_temperature: str = Field("temperature", description="The known input, in °C, that drives the households.")

    @model_validator(mode="after")
    def _furnaces_have_heats(self) -> Self:
        if bool(self.furnaces) != bool(self.production_plan):
            raise ValueError("furnaces and production_plan go together: give both or neither")
        return self
