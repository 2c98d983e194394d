"""The third stage: each origin's own trailing window, split into components."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from forecasting.blas import on_one_thread
from forecasting.decomposition import (
    Ceemd,
    Ceemdan,
    CeemdanVmd,
    Decomposition,
    Eemd,
    Emd,
    Lemmings,
    Stl,
    StlVmd,
    Vmd,
    Whales,
    tune_vmd,
)
from forecasting.decomposition.minimisers import Minimiser
from forecasting.decomposition.tuning import SAMPLED_WINDOWS
from forecasting.errors import InputError
from forecasting.features.profiles import or_else
from forecasting.models.arima import choose_terms
from forecasting.models.splitter import Splitter
from forecasting.models.trailing import input_series, period_of, trailing_gap, window_length
from forecasting.recipes.features import Features
from forecasting.recipes.recipe import Recipe
from forecasting.recipes.selection import Selection
from forecasting.windows import Windows

_FELT = ("temperature", "humidity", "wind_speed")
_TUNERS: dict[str, Callable[[int], Minimiser]] = {"lemmings": Lemmings, "whales": Whales}


@dataclass(frozen=True)
class Components:
    """`values` are what the splitter gives for the training origins: (N, C, W), or None without a decomposition."""

    splitter: Splitter
    values: np.ndarray | None

    @property
    def decomposition(self) -> Decomposition | None:
        return self.splitter.decomposition


@on_one_thread
def decompose(recipe: Recipe, features: Features, selection: Selection) -> Components:
    windows, length = features.windows, window_length(features.windows, recipe.split.periods)
    inputs = input_series(windows, selection.kept, _FELT if recipe.apparent_temperature else ())
    splitter = Splitter(None, length, recipe.split.of, inputs, input_scale=features.layout.typical_scale)
    if recipe.split.of == "residuals":
        gap, usual = trailing_gap(windows, length)
        wanted = windows.target - or_else(usual, features.table.baseline)
        splitter = replace(splitter, arima=choose_terms(windows, gap, wanted))
    if recipe.decomposition:
        splitter = replace(splitter, decomposition=_decomposition(recipe, splitter, windows))
    return Components(splitter, splitter(windows))


def _decomposition(recipe: Recipe, splitter: Splitter, windows: Windows) -> Decomposition:
    split, seed = recipe.split, recipe.seed
    period = split.stl_periods * period_of(windows)
    if "stl" in str(recipe.decomposition) and splitter.length < 2 * period:
        raise InputError(
            f"The recipe {recipe.name!r} has a season of {period} steps, and a window on this track holds only "
            f"{splitter.length}. Lower split.stl_periods."
        )
    by_name: dict[str, Decomposition] = {
        "stl": Stl(period, split.stl_seasonal),
        "vmd": Vmd(split.modes, split.alpha),
        "stl-vmd": StlVmd(period, split.modes, split.alpha, split.stl_seasonal),
        "emd": Emd(split.modes),
        "eemd": Eemd(split.modes, split.trials, split.noise, seed),
        "ceemd": Ceemd(split.modes, split.trials, split.noise, seed),
        "ceemdan": Ceemdan(split.modes, split.trials, split.noise, seed),
        "ceemdan-vmd": CeemdanVmd(
            modes=split.modes, alpha=split.alpha, trials=split.trials, noise=split.noise, seed=seed
        ),
    }
    chosen = by_name[str(recipe.decomposition)]
    if split.tuner == "none" or not isinstance(chosen, Vmd | StlVmd | CeemdanVmd):
        return chosen
    origins = windows.origins[np.unique(np.linspace(0, len(windows) - 1, SAMPLED_WINDOWS).astype(int))]
    series = splitter.series(replace(windows, origins=origins)).reshape(-1, splitter.length)
    if not isinstance(chosen, Vmd):
        # What a cascade hands to its VMD: the sum of the VMD's own modes and of what they leave.
        parts, first = chosen(series), 2 if isinstance(chosen, StlVmd) else 0
        series = parts[:, first : first + chosen.modes].sum(1) + parts[:, -1]
    tuned = tune_vmd(series, _TUNERS[split.tuner](split.agents), seed)
    return replace(chosen, modes=tuned.modes, alpha=tuned.alpha)
