"""Named compositions of a selector, a decomposition and models, and the stages that fit them."""

from forecasting.recipes.catalogue import RECIPES, find_recipe, inherit
from forecasting.recipes.recipe import Recipe

__all__ = ["RECIPES", "Recipe", "find_recipe", "inherit"]
