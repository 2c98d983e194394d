"""The network of `auto`: a summary of the window's components, joined with each target's features."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from forecasting.models.member import Fit, Samples
from forecasting.models.trainer import Arrays, Training, infer, pinball, train

_EDGE_POINTS = 6


class ComponentNet(nn.Module):
    """`rows` (B, K, F) and `components` (B, S) to quantiles of the gap (B, K, Q)."""

    def __init__(self, features: int, summary: int, width: int, levels: int) -> None:
        super().__init__()
        self.rows = nn.Linear(features, width)
        self.components = nn.Sequential(nn.Dropout(0.3), nn.Linear(summary, width, bias=False))
        self.body = nn.Sequential(nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, levels))
        self.direct = nn.Linear(features, 1)
        self.thin = nn.Dropout(0.1)
        for layer in (self.direct, self.components[1]):
            nn.init.zeros_(layer.get_parameter("weight"))

    def forward(self, rows: Tensor, components: Tensor) -> Tensor:
        # One mask for all of a sample's rows: they share their errors, and drawing masks is slow.
        hidden = (self.rows(rows) + self.components(components)[:, None]) * self.thin(
            torch.ones_like(self.rows.bias).expand(len(rows), 1, -1)
        )
        return self.body(hidden) + self.direct(rows)


@dataclass(frozen=True)
class ComponentNetworkPredictor:
    names: tuple[str, ...]
    centre: np.ndarray
    spread: np.ndarray
    gap_size: float
    width: int
    weights: tuple[Arrays, ...]

    def inputs(self, samples: Samples) -> Arrays:
        rows = (samples.table.matrix(self.names) - self.centre) / self.spread
        return {"rows": np.clip(rows, -8, 8, out=rows), "components": _summary(samples) / self.gap_size}

    def build(self, inputs: Arrays, samples: Samples) -> nn.Module:
        return ComponentNet(len(self.names), inputs["components"].shape[1], self.width, len(samples.levels))

    def predict(self, samples: Samples) -> np.ndarray:
        inputs = self.inputs(samples)
        gaps = np.mean(
            [infer(partial(self.build, inputs, samples), weights, inputs) for weights in self.weights], axis=0
        )
        return samples.table.to_load(self.gap_size * gaps)


@dataclass(frozen=True)
class ComponentNetwork:
    """One network a fold, stopped early on the origins that it leaves out; the forecast is their mean."""

    folds: int = 4
    width: int = 64
    updates: int = 500
    rows_per_sample: int = 12
    batch_size: int = 64
    learning_rate: float = 6e-3
    weight_decay: float = 0.3

    def fit(self, samples: Samples, seed: int) -> Fit:
        names, gap, folds = tuple(samples.table.columns), samples.gap, samples.folds(self.folds)
        recent = samples.table.matrix(names)[::3].reshape(-1, len(names))
        size = max(float(np.nanmean(np.abs(gap))), 1e-6)
        shell = ComponentNetworkPredictor(names, recent.mean(0), recent.std(0) + 0.05, size, self.width, ())
        inputs = shell.inputs(samples)
        build = partial(shell.build, inputs, samples)

        # Each origin's leads are dealt into small samples, so that one batch spans many days.
        count, horizon = gap.shape
        rows, hands = min(self.rows_per_sample, horizon), -(-horizon // self.rows_per_sample)
        leads = np.random.default_rng(seed).permuted(np.tile(np.arange(horizon), (count, 1)), axis=1)
        leads = leads[:, np.arange(hands * rows) % horizon].reshape(count * hands, rows)
        origin = np.repeat(np.arange(count), hands)
        dealt = {"rows": inputs["rows"][origin[:, None], leads], "components": inputs["components"][origin]}
        target = gap[origin[:, None], leads] / size

        unseen, weights = np.zeros((count, horizon, len(samples.levels)), np.float32), []
        for fold in np.unique(folds):
            learn, validate = np.flatnonzero(folds[origin] != fold), np.flatnonzero(folds[origin] == fold)
            epochs = int(np.clip(self.updates * self.batch_size / len(learn), 4, 40))
            training = Training(epochs, epochs // 2, self.batch_size, self.learning_rate, self.weight_decay)
            weights.append(
                train(build, dealt, target, learn, validate, pinball(samples.levels), training, seed + int(fold))
            )
            unseen[folds == fold] = infer(
                build, weights[-1], {name: values[folds == fold] for name, values in inputs.items()}
            )
        predictor = ComponentNetworkPredictor(names, shell.centre, shell.spread, size, self.width, tuple(weights))
        return Fit(predictor, samples.table.to_load(size * unseen))


def _summary(samples: Samples) -> np.ndarray:
    """(N, S) how each component left the window: its means over doubling spans, against its mean over all."""
    if samples.components is None:
        return np.zeros((len(samples.windows), 1), np.float32)
    parts = samples.components / samples.table.scale[..., None]
    length = parts.shape[-1]
    spans = np.unique(np.geomspace(1, max(2, length // 7), _EDGE_POINTS).astype(int))
    edges = np.stack([parts[..., -span:].mean(-1) - parts.mean(-1) for span in spans], axis=-1)
    return np.clip(edges, -8, 8).reshape(len(parts), -1).astype(np.float32)
