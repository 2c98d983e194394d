"""The `[training]` table: which recipes are trained, when, and what it takes to become the champion."""

from pydantic import BaseModel, Field

from forecasting.track import Weekday


class DriftSettings(BaseModel, frozen=True, extra="forbid"):
    origins: int = Field(default=7, ge=3, description="How many of the latest forecasts are scored to look for drift.")
    loss_ratio: float = Field(
        default=2.0,
        gt=1,
        description="Drift is a pinball loss above this multiple of the champion's loss in validation.",
    )
    coverage: float = Field(
        default=0.5,
        ge=0,
        lt=0.8,
        description="Drift is also a share of actuals between q10 and q90 that falls below this.",
    )


class TrainingSettings(BaseModel, frozen=True, extra="forbid"):
    recipe: str = Field(default="auto", description="The recipe of each site's first champion. See `wattcast models`.")
    challengers: tuple[str, ...] = Field(
        default=(), description="Further recipes, trained beside it to compete with it."
    )
    weekday: Weekday = Field(default="sunday", description="The day of the weekly retraining.")
    hour: int = Field(default=14, ge=0, le=23, description="The local hour of the weekly retraining.")
    holdout_origins: int = Field(
        default=14,
        ge=2,
        description="The latest origins are kept out of training, to compare models on. Fewer when young.",
    )
    margin: float = Field(
        default=0.05,
        gt=0,
        lt=1,
        description="A challenger wins if its pinball loss is lower by this share of the champion's.",
    )
    significance: float = Field(
        default=0.05,
        ge=0,
        lt=1,
        description="It also wins if its loss is lower and a Diebold-Mariano p-value is below this.",
    )
    drift: DriftSettings = Field(default=DriftSettings(), description="When a site is retrained ahead of the schedule.")

    @property
    def recipes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.recipe, *self.challengers)))
