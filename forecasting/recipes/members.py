"""From a member's name and its recipe to something that can be fitted."""

from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from forecasting.errors import InputError
from forecasting.models.arima import Arima, ArimaPredictor
from forecasting.models.corrections import Compensated, OnBase
from forecasting.models.linear import Linear
from forecasting.models.member import Member
from forecasting.models.retuning import Retuned
from forecasting.models.sizes import Sizes
from forecasting.models.splitter import Splitter
from forecasting.recipes.names import MEMBERS, NETWORKS
from forecasting.recipes.recipe import Recipe


def build_member(name: str, recipe: Recipe, splitter: Splitter) -> Member:
    path = (MEMBERS | NETWORKS).get(name, name)
    kind = _own_class(path, recipe) if path == name else resolve_name(path)
    member: Member
    corrector: Member = Linear()
    if kind is Arima:
        member = Arima(splitter.length, of_components=recipe.split.summed)
    elif hasattr(kind, "fit"):
        member = kind()
    else:
        member, corrector = _networks(path, recipe, splitter)
    if recipe.error_compensation:
        member = Compensated(member, corrector)
    return OnBase(ArimaPredictor((splitter.arima,), splitter.length), member) if splitter.arima else member


def _networks(path: str, recipe: Recipe, splitter: Splitter) -> tuple[Member, Member]:
    """The network, and a briefly trained one of the same kind for its errors."""
    from forecasting.models.sequence_network import SequenceNetwork
    from forecasting.models.sequences import View

    sizes = recipe.sizes
    view = View(splitter, sizes.tokens, recipe.split.denoise, recipe.split.summed)
    network = SequenceNetwork(path, sizes, view, recipe.oversampling)
    corrector = SequenceNetwork(path, replace(sizes, updates=-(-sizes.updates // 3)), view)
    if recipe.retune:
        return Retuned((network, *(replace(network, sizes=other) for other in _other_sizes(sizes)))), corrector
    return network, corrector


def _other_sizes(sizes: Sizes) -> tuple[Sizes, ...]:
    """A network that falls short has usually learned noise, and sometimes too little."""
    calmer = replace(sizes, hidden=-(-sizes.hidden // 2), learning_rate=sizes.learning_rate / 4)
    return calmer, replace(sizes, hidden=2 * sizes.hidden, delays=2 * sizes.delays)


def _own_class(path: str, recipe: Recipe) -> Any:
    try:
        kind = resolve_name(path)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"The recipe {recipe.name!r} names {path!r}, which cannot be imported: {error}. "
            "Check the name, and install the module or add its folder to PYTHONPATH."
        ) from None
    if not isinstance(kind, type) or not (hasattr(kind, "fit") or hasattr(kind, "forward")):
        raise InputError(
            f"The recipe {recipe.name!r} names {path!r}, which is neither a class with fit(samples, seed) "
            "nor a torch.nn.Module. See docs/recipes.md."
        )
    return kind
