"""Readings as received -> a regular series with a quality code on every interval."""

from forecasting.cleaning.grid import MONTH, native_step
from forecasting.cleaning.quality import QUALITIES, clean
from forecasting.cleaning.rules import CleaningRules

__all__ = ["MONTH", "QUALITIES", "CleaningRules", "clean", "native_step"]
