"""Readings as received -> a regular series with a quality code on every interval."""

from forecasting.cleaning.grid import (
    MONTH,
    end_of_readings,
    interval_ends,
    native_step,
    reading_ends,
    refuse_step_over_a_month,
    utc_times,
)
from forecasting.cleaning.quality import QUALITIES, clean
from forecasting.cleaning.rules import CleaningRules
from forecasting.cleaning.scale_jumps import latest_scale_jump
from forecasting.cleaning.step_names import parse_step, spell_step

__all__ = [
    "MONTH",
    "QUALITIES",
    "CleaningRules",
    "clean",
    "end_of_readings",
    "interval_ends",
    "latest_scale_jump",
    "native_step",
    "parse_step",
    "reading_ends",
    "refuse_step_over_a_month",
    "spell_step",
    "utc_times",
]
