"""The top level of wattcast.toml."""

from collections import Counter
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from assets.settings.dispatch import DispatchSettings
from assets.settings.operation import OperationSettings
from assets.settings.sites import SiteSettings, Zone
from assets.settings.sources import LoadSource, Patterns, PlanSource, TextSource, WeatherSource
from assets.settings.training import TrainingSettings
from forecasting.cleaning import CleaningRules
from forecasting.recipes import Recipe, find_recipe, inherit
from forecasting.track import Track


class StorageSettings(BaseModel, frozen=True, extra="forbid"):
    settle_seconds: float = Field(
        default=2, ge=0, description="A source file waits until it has been unchanged for this long."
    )
    keep_replaced_days: float = Field(
        default=7,
        ge=0,
        description="How long replaced parquet files are kept, and so how long a reader may stay connected.",
    )
    exports: tuple[str, ...] = Field(
        default=("current_forecasts", "peak_outlook", "accuracy_daily", "data_quality_daily"),
        description="Tables that each run writes to the folder `exports`, as CSV and parquet.",
    )


class Settings(BaseModel, frozen=True, extra="forbid"):
    timezone: Zone = Field(description="The time zone of the schedules, and of every site that has no other.")
    country: str | None = Field(None, description="The ISO 3166 code of the country whose public holidays apply.")
    subdivision: str | None = Field(None, description="The code of its state or province, such as QLD.")
    only_sites: Patterns = Field(("*",), description="Names or globs of the sites to keep; the rest stay raw.")
    load: tuple[LoadSource, ...] = Field(min_length=1, description="Meter readings.")
    weather: tuple[WeatherSource, ...] = Field((), description="Weather. With a `name`, for that site or station only.")
    plans: tuple[PlanSource, ...] = Field((), description="Production plans, read like weather. Each version is kept.")
    text: tuple[TextSource, ...] = Field((), description="Notices and news.")
    sites: dict[str, SiteSettings] = Field({}, description="What differs for a site, by its name.")
    groups: dict[str, Annotated[tuple[str, ...], Field(min_length=1)]] = Field(
        {}, description='Totals of sites, as in `park = ["mill", "furnace"]`.'
    )
    cleaning: CleaningRules = Field(CleaningRules(), description="How faulty readings are told from real ones.")
    tracks: tuple[Track, ...] = Field((Track(),), min_length=1, description="What is forecast, and when.")
    recipes: tuple[Annotated[Recipe, BeforeValidator(inherit)], ...] = Field(
        (), description='The project\'s own recipes. `like = "auto"` starts one from another.'
    )
    training: TrainingSettings = Field(TrainingSettings(), description="What is trained, and what becomes champion.")
    operation: OperationSettings = Field(OperationSettings(), description="Workers, MLflow, late data and alerts.")
    dispatch: dict[str, DispatchSettings] = Field({}, description="Flexible equipment, by site or group.")
    storage: StorageSettings = Field(StorageSettings(), description="Source files, the lake and exports.")

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        tracks = Counter(track.name for track in self.tracks)
        if twice := [name for name, count in tracks.items() if count > 1]:
            raise ValueError(f"tracks: two are named {twice[0]!r}. Give each a name of its own")
        named = {f"operation.tracks.{name}": name for name in self.operation.tracks}
        named |= {f"dispatch.{site}.track": plan.track for site, plan in self.dispatch.items() if plan.track}
        for key, name in named.items():
            if name not in tracks:
                raise ValueError(f"{key}: there is no track {name!r}. Choose from {', '.join(tracks)}")
        for group, members in self.groups.items():
            if len(set(members)) < len(members) or set(members) & set(self.groups):
                raise ValueError(f"groups.{group}: list each site once, and no group")
        for name in self.training.recipes:
            try:
                find_recipe(name, self.recipes)
            except ValueError as error:
                raise ValueError(f"training: {error}") from None
        return self
