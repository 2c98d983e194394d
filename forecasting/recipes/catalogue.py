"""The recipes that come with Wattcast."""

from collections.abc import Iterable

from forecasting.errors import InputError
from forecasting.recipes.recipe import Recipe

_ENSEMBLE = ("linear", "trees", "network")

RECIPES = (
    Recipe(
        "auto", _ENSEMBLE, "The default: linear, trees and a network, blended by their errors", decomposition="stl-vmd"
    ),
    Recipe("fast", ("linear", "trees"), "auto without the network, for fleets"),
    Recipe("auto+chronos", (*_ENSEMBLE, "chronos"), "auto with Chronos-2 as a fourth member", decomposition="stl-vmd"),
    Recipe("chronos", ("chronos",), "Chronos-2, pretrained, with calibrated quantiles"),
    Recipe("linear", ("linear",), "A robust ridge regression for each lead"),
    Recipe("network", ("network",), "A small network on features and STL-VMD components", decomposition="stl-vmd"),
    Recipe("naive", ("naive",), "The same time last week: the baseline", selector="none"),
)


def find_recipe(name: str, own_recipes: Iterable[Recipe] = ()) -> Recipe:
    recipes = {recipe.name.lower(): recipe for recipe in (*RECIPES, *own_recipes)}
    if name.lower() not in recipes:
        raise InputError(f"There is no model {name!r}. Choose from: {', '.join(recipes)}.")
    return recipes[name.lower()]
