"""The step of readings as people write it, such as 15min or 1mo."""

import re

import pandas as pd

from forecasting.cleaning.grid import MONTH
from forecasting.errors import InputError

_MONTHLY = "1mo"
_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "min": 60, "s": 1}


def spell_step(step: pd.Timedelta) -> str:
    if pd.Timedelta(days=28) <= step <= MONTH + pd.Timedelta(hours=1):
        return _MONTHLY
    seconds = max(round(step.total_seconds()), 1)
    return next(f"{seconds // size}{unit}" for unit, size in _SECONDS.items() if seconds % size == 0)


def parse_step(name: str) -> pd.Timedelta:
    if name == _MONTHLY:
        return MONTH
    if not (found := re.fullmatch(rf"([1-9]\d{{0,4}})({'|'.join(_SECONDS)})", name)):
        raise InputError(f"{name!r} is not a step. Use one such as 15min, 1h, 1d or 1mo.")
    return pd.Timedelta(seconds=int(found[1]) * _SECONDS[found[2]])
