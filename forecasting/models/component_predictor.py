"""The network of `auto` as it forecasts. It runs on NumPy, since loading torch takes longer than a night's forecast."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from forecasting.models.member import Samples

_EDGE_POINTS = 6


def through_layers(weights: Mapping[str, Any], rows: Any, components: Any, silu: Callable, kept: Any = 1) -> Any:
    """`rows` (B, K, F) and `components` (B, S) to quantiles of the gap (B, K, Q), on arrays or on tensors."""

    def layer(name: str, values: Any) -> Any:
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    joined = layer("rows", rows) + (components @ weights["components.weight"].T)[:, None]
    return layer("output", silu(layer("hidden", silu(joined * kept)))) + layer("direct", rows)


def forecast_with(weights: Mapping[str, np.ndarray], rows: np.ndarray, components: np.ndarray) -> np.ndarray:
    return through_layers(weights, rows, components, lambda values: values * (1 + np.tanh(values / 2)) / 2)


@dataclass(frozen=True)
class ComponentPredictor:
    names: tuple[str, ...]
    centre: np.ndarray
    spread: np.ndarray
    gap_size: float
    weights: tuple[dict[str, np.ndarray], ...] = ()

    def inputs(self, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
        rows = (samples.table.matrix(self.names) - self.centre) / self.spread
        return np.clip(rows, -8, 8, out=rows), _summary(samples) / self.gap_size

    def predict(self, samples: Samples) -> np.ndarray:
        inputs = self.inputs(samples)
        gaps = np.mean([forecast_with(weights, *inputs) for weights in self.weights], axis=0)
        return samples.table.to_load(self.gap_size * gaps)


def _summary(samples: Samples) -> np.ndarray:
    """(N, S) how each component left the window: its means over doubling spans, against its mean over all."""
    if samples.components is None:
        return np.zeros((len(samples.windows), 1), np.float32)
    parts = samples.components / samples.table.scale[..., None]
    length = parts.shape[-1]
    spans = np.unique(np.geomspace(1, max(2, length // 7), _EDGE_POINTS).astype(int))
    edges = np.stack([parts[..., -span:].mean(-1) - parts.mean(-1) for span in spans], axis=-1)
    return np.clip(edges, -8, 8).reshape(len(parts), -1).astype(np.float32)
