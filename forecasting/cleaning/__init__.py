"""Readings as received -> a regular series with a quality code on every interval."""

from forecasting.cleaning.grid import MONTH, interval_ends, native_step, reading_ends
from forecasting.cleaning.quality import QUALITIES, clean
from forecasting.cleaning.rules import CleaningRules
from forecasting.cleaning.scale_jumps import latest_scale_jump

__all__ = [
    "MONTH",
    "QUALITIES",
    "CleaningRules",
    "clean",
    "interval_ends",
    "latest_scale_jump",
    "native_step",
    "reading_ends",
]
