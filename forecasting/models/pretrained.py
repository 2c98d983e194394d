"""Chronos-2, zero-shot, with the selected inputs as covariates. It needs the `chronos` extra."""

import hashlib
import os
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from forecasting.errors import InputError
from forecasting.models.member import Fit, Samples

SOURCE_VARIABLE = "WATTCAST_CHRONOS"
_HUB_NAME = "amazon/chronos-2"
_CONTEXT = 8_192
_TRIAL_ORIGINS = 7
_REMEMBERED = 256

# Each forecast replays the origins before it, and a pass costs about a second.
_answers: dict[bytes, np.ndarray] = {}


@dataclass(frozen=True)
class Chronos:
    def fit(self, samples: Samples, seed: int) -> Fit:
        """Nothing is trained. The newest origins are tried, to weigh and calibrate it."""
        unseen = np.full((len(samples.windows), samples.windows.horizon, len(samples.levels)), np.nan, np.float32)
        unseen[-_TRIAL_ORIGINS:] = _forecast(samples, slice(-_TRIAL_ORIGINS, None))
        return Fit(self, unseen)

    def predict(self, samples: Samples) -> np.ndarray:
        return _forecast(samples, slice(None))


def _forecast(samples: Samples, rows: slice) -> np.ndarray:
    windows = replace(samples.windows, origins=samples.windows.origins[rows])
    windows = replace(windows, depth=max(_CONTEXT + windows.blind, windows.lookback))
    known = {
        name: windows.input(name) for name in samples.inputs if name in windows.inputs and windows.inputs[name].known
    }
    forecasts = []
    for index, load in enumerate(windows.load):
        if not len(present := np.flatnonzero(~np.isnan(load))):
            forecasts.append(np.repeat(samples.table.baseline[rows][index, :, None], len(samples.levels), axis=1))
            continue
        past = slice(max(present[0], windows.seen - _CONTEXT), windows.seen)
        covariates = {name: (values[index, past], values[index, windows.seen :]) for name, values in known.items()}
        forecasts.append(_ask(load[past], covariates, windows.blind + windows.horizon, samples.levels)[windows.blind :])
    return np.stack(forecasts)


def _ask(
    load: np.ndarray, covariates: dict[str, tuple[np.ndarray, np.ndarray]], steps: int, levels: tuple[float, ...]
) -> np.ndarray:
    source = os.environ.get(SOURCE_VARIABLE, _HUB_NAME)
    arrays = (load, *(part for parts in covariates.values() for part in parts))
    key = hashlib.sha256(
        repr((source, steps, levels)).encode() + b"".join(array.tobytes() for array in arrays)
    ).digest()
    if key not in _answers:
        task: dict[str, Any] = {"target": load}
        if covariates:
            task["past_covariates"] = {name: past for name, (past, _) in covariates.items()}
            task["future_covariates"] = {name: future for name, (_, future) in covariates.items()}
        quantiles, _ = _pipeline(source).predict_quantiles([task], steps, quantile_levels=list(levels))
        if len(_answers) >= _REMEMBERED:
            del _answers[next(iter(_answers))]
        _answers[key] = quantiles[0][0].float().numpy()
    return _answers[key]


@cache
def _pipeline(source: str) -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from chronos import Chronos2Pipeline
        from transformers.utils.logging import disable_progress_bar
    except ImportError:
        raise InputError('Chronos-2 is not installed. In the Wattcast folder, run: pip install ".[chronos]"') from None
    disable_progress_bar()
    try:
        return Chronos2Pipeline.from_pretrained(source, device_map="cpu")
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not load Chronos-2 from {source!r}: {error} Set {SOURCE_VARIABLE} to a folder that holds it."
        ) from None
