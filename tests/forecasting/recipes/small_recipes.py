"""Recipes at sizes that train in a moment, and the samples that a member is given."""

from dataclasses import replace

import numpy as np

from forecasting.recipes import find_recipe
from forecasting.recipes.stages import build_features, decompose, select, training_samples
from forecasting.track import Track


def small(name, updates=4, **changes):
    recipe = find_recipe(name)
    sizes = replace(recipe.sizes, width=8, hidden=8, heads=2, tokens=8, blocks=4, folds=2, updates=updates)
    return replace(recipe, **{"sizes": sizes, "split": replace(recipe.split, agents=2, trials=2)} | changes)


def prepared(recipe, history, track=None):
    """The samples up to the end of the history, and their splitter."""
    features = build_features(history, track or Track(), history.readings["available_at"].max())
    selection = select(recipe, features)
    components = decompose(recipe, features, selection)
    return training_samples(recipe, features, selection, components), components.splitter


def median_error(forecast, samples):
    return np.nanmean(np.abs(forecast[..., forecast.shape[-1] // 2] - samples.windows.target))
