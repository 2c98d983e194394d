"""From history to a trained model: features, selection, components, then fitting and calibration."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from forecasting.blas import on_one_thread
from forecasting.features.input_columns import INPUT_GROUP
from forecasting.features.table import group_of
from forecasting.history import History
from forecasting.models.blending import Blend
from forecasting.models.calibration import Calibration
from forecasting.models.member import Fit, Samples
from forecasting.recipes.components import Components, decompose
from forecasting.recipes.features import Features, build_features
from forecasting.recipes.forecaster import FittedMember, Forecaster
from forecasting.recipes.members import build_member
from forecasting.recipes.recipe import Recipe
from forecasting.recipes.selection import Selection, select
from forecasting.track import Track

__all__ = ["build_features", "decompose", "fit", "select", "train", "train_on", "training_samples"]

_TRUST_ORIGINS = 30


def train(recipe: Recipe, history: History, track: Track, cutoff: pd.Timestamp) -> Forecaster:
    return train_on(recipe, build_features(history, track, cutoff))


def train_on(recipe: Recipe, features: Features) -> Forecaster:
    selection = select(recipe, features)
    return fit(recipe, features, selection, decompose(recipe, features, selection))


def training_samples(recipe: Recipe, features: Features, selection: Selection, components: Components) -> Samples:
    dropped = {INPUT_GROUP + verdict.input for verdict in selection.verdicts if not verdict.kept}
    columns = {name: values for name, values in features.table.columns.items() if group_of(name) not in dropped}
    return Samples(
        features.windows, replace(features.table, columns=columns), selection.kept, components.values, recipe.all_levels
    )


@on_one_thread
def fit(recipe: Recipe, features: Features, selection: Selection, components: Components) -> Forecaster:
    samples = training_samples(recipe, features, selection, components)
    names = () if recipe.members == ("naive",) else recipe.members
    fits = [build_member(name, recipe, components.splitter).fit(samples, recipe.seed) for name in names]
    members = tuple(
        FittedMember(name, fitted.predictor, Calibration.fit(samples, fitted.unseen, recipe.seed))
        for name, fitted in zip(names, fits, strict=True)
    )
    blend = Blend(tuple(1 / len(fits) for _ in fits))
    if fits:
        unseen = np.stack(
            [member.calibration.apply(samples, fitted.unseen) for member, fitted in zip(members, fits, strict=True)]
        )
        blend = blend.updated(unseen, samples.gap, samples.levels, _TRUST_ORIGINS)
    timeline = features.windows.timeline
    return Forecaster(
        recipe=recipe,
        track=timeline.grid.track,
        cutoff=timeline.origin,
        layout=features.layout.keeping(selection.kept),
        inputs=selection.kept,
        splitter=components.splitter,
        members=members,
        blend=blend,
        importances=_importances(fits, blend),
    )


def _importances(fits: list[Fit], blend: Blend) -> dict[str, float]:
    shares: dict[str, float] = defaultdict(float)
    for fitted, weight in zip(fits, blend.weights, strict=True):
        total = sum(fitted.importances.values()) or 1.0
        for column, importance in fitted.importances.items():
            shares[group_of(column)] += (weight + 1e-6) * importance / total
    total = sum(shares.values()) or 1.0
    return {group: shares[group] / total for group in sorted(shares, key=lambda group: -shares[group])}
