"""The third stage: each origin's own trailing window, split into components."""

from dataclasses import dataclass

import numpy as np

from forecasting.decomposition import Decomposition, StlVmd
from forecasting.errors import InputError
from forecasting.features.profiles import Profiles, mean_of, or_else
from forecasting.recipes.features import Features
from forecasting.recipes.recipe import Recipe
from forecasting.recipes.selection import Selection
from forecasting.windows import Windows


@dataclass(frozen=True)
class Components:
    """`values` are (N, C, W), and sum over C to each origin's newest W readings. Both are None without a decomposition."""

    decomposition: Decomposition | None
    values: np.ndarray | None


def decompose(recipe: Recipe, features: Features, selection: Selection) -> Components:
    if recipe.decomposition is None:
        return Components(None, None)
    if recipe.decomposition != "stl-vmd":
        raise InputError(f"The recipe {recipe.name!r} names the unknown decomposition {recipe.decomposition!r}.")
    decomposition = StlVmd(period=_period(features.windows), modes=4)
    return Components(decomposition, split(decomposition, features.windows))


def split(decomposition: Decomposition | None, windows: Windows) -> np.ndarray | None:
    return None if decomposition is None else decomposition(trailing_load(windows)).astype(np.float32)


def trailing_load(windows: Windows) -> np.ndarray:
    """(N, W) the newest readings of each origin, with gaps filled from that origin's own earlier days."""
    length = min(windows.seen, 7 * _period(windows))
    trailing = windows.load[:, windows.seen - length : windows.seen]
    if np.isnan(trailing).any():
        profiles = Profiles(windows)
        usual = profiles.usual(windows.load, profiles.weights, windows.seen - length)[:, :length]
        trailing = or_else(or_else(trailing, usual), np.nan_to_num(mean_of(windows.load)))
    return trailing


def _period(windows: Windows) -> int:
    return windows.grid.cycle if windows.grid.cycle > 1 else windows.grid.season
