"""One site's share of a forecast or backtest without a project. Runs are independent, so they can go side by side."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from forecasting.errors import TooLittleHistoryError
from forecasting.evaluation import with_actuals
from forecasting.features.layout import TEXT
from forecasting.history import History
from forecasting.issuing import issue_from
from forecasting.recipes import Recipe
from forecasting.recipes.forecaster import Forecaster
from forecasting.recipes.stages import build_features, train_on
from forecasting.timeline import lay_out
from forecasting.track import Track


@dataclass(frozen=True)
class SiteRun:
    history: History
    track: Track
    recipes: tuple[Recipe, ...]
    origins: pd.DatetimeIndex


@dataclass(frozen=True)
class SiteResult:
    """`rows` carry what happened, and are None without any reading. `notes` say which inputs each model uses."""

    site: str
    rows: pd.DataFrame | None
    notes: tuple[str, ...]
    too_young: TooLittleHistoryError | None


def run_site(run: SiteRun) -> SiteResult:
    """Train once on what precedes the first origin, then forecast from each. Too young a site gets a fallback."""
    models: Sequence[Forecaster | None]
    try:
        (models, notes), too_young = _train(run), None
    except TooLittleHistoryError as error:
        models, notes, too_young = [None] * len(run.recipes), (), error
    frames = []
    for origin in run.origins:
        with suppress(TooLittleHistoryError):
            timeline = lay_out(run.history, run.track, origin, origin)
            for recipe, model in zip(run.recipes, models, strict=True):
                frames.append(issue_from(model, timeline, recipe.levels).frame.assign(model=recipe.name))
    rows = with_actuals(pd.concat(frames, ignore_index=True), run.history, run.track) if frames else None
    return SiteResult(run.history.site.name, rows, notes, too_young)


def _train(run: SiteRun) -> tuple[list[Forecaster], tuple[str, ...]]:
    features = build_features(run.history, run.track, run.origins[0])
    models = [train_on(recipe, features) for recipe in run.recipes]
    offered = [source.name for source in features.windows.timeline.inputs] + [TEXT] * (len(run.history.documents) > 0)
    notes = []
    for model in models:
        if offered and model.recipe.selector != "none":
            used = ", ".join(model.inputs) or "no input"
            unused = ", ".join(name for name in offered if name not in model.inputs)
            notes.append(f"{run.history.site.name}: {model.recipe.name} uses {used}{unused and '; not '}{unused}.")
    return models, tuple(notes)
