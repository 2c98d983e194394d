"""Load forecasting as a plain library: frames and arrays in, frames and arrays out."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from forecasting.api import backtest, forecast
    from forecasting.evaluation.metrics import accuracy
    from forecasting.evaluation.significance import compare_models

__all__ = ["accuracy", "backtest", "compare_models", "forecast"]

_HOMES = {
    "accuracy": "evaluation.metrics",
    "backtest": "api",
    "compare_models": "evaluation.significance",
    "forecast": "api",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `wattcast --help` does not wait for pandas.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_HOMES[name]}:{name}")
