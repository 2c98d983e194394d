"""The models that a recipe can name. Each is imported on first use, so that `fast` never loads torch."""

from pkgutil import resolve_name

from forecasting.errors import InputError
from forecasting.models.member import Member
from forecasting.recipes.recipe import Recipe

MEMBERS = {
    "linear": "forecasting.models.linear:Linear",
    "trees": "forecasting.models.trees:Trees",
    "network": "forecasting.models.component_network:ComponentNetwork",
    "chronos": "forecasting.models.pretrained:Chronos",
}


def build_member(name: str, recipe: Recipe) -> Member:
    if name not in MEMBERS:
        raise InputError(
            f"The recipe {recipe.name!r} names the unknown model {name!r}. Choose from: {', '.join(MEMBERS)}."
        )
    return resolve_name(MEMBERS[name])()
