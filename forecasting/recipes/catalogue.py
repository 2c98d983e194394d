"""The recipes that come with Wattcast."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from forecasting.errors import InputError
from forecasting.recipes.papers import PAPER_RECIPES
from forecasting.recipes.recipe import Recipe
from forecasting.recipes.text import TEXT_CNN_BIGRU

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
    TEXT_CNN_BIGRU,
    *PAPER_RECIPES,
)


def find_recipe(name: str, own_recipes: Iterable[Recipe] = ()) -> Recipe:
    recipes = {recipe.name.lower(): recipe for recipe in (*RECIPES, *own_recipes)}
    if name.lower() not in recipes:
        raise InputError(f"There is no model {name!r}. Choose from: {', '.join(recipes)}.")
    return recipes[name.lower()]


def inherit(entry: Any) -> Any:
    """A recipe's table from wattcast.toml, with what it leaves out taken from the recipe that it is `like`."""
    if not isinstance(entry, dict):
        return entry
    entry = dict(entry)
    if "like" in entry:
        model = find_recipe(str(entry.pop("like")))
        inherited = asdict(model) | {"description": f"A variant of {model.name}"}
        del inherited["name"]
        for table in ("split", "sizes"):
            if isinstance(entry.get(table), dict):
                entry[table] = inherited[table] | entry[table]
        entry = inherited | entry
    # TOML has no null.
    return entry | {"decomposition": None} if entry.get("decomposition") == "none" else entry
