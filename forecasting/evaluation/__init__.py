"""Rolling-origin backtests and their scores."""

from forecasting.evaluation.rolling import replay, with_actuals

__all__ = ["replay", "with_actuals"]
