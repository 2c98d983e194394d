"""Train the network of `auto`: a summary of the window's components, joined with each target's features."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from forecasting.models.component_predictor import ComponentPredictor, forecast_with, through_layers
from forecasting.models.member import Fit, Samples
from forecasting.models.trainer import Schedule, pinball, train

_FOLDS, _WIDTH, _ROWS_A_SAMPLE = 4, 64, 12
_UPDATES, _BATCH_SIZE, _LEARNING_RATE, _WEIGHT_DECAY = 500, 64, 6e-3, 0.3


class ComponentNet(nn.Module):
    def __init__(self, features: int, summary: int, levels: int) -> None:
        super().__init__()
        self.rows, self.components = nn.Linear(features, _WIDTH), nn.Linear(summary, _WIDTH, bias=False)
        self.hidden, self.output = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, levels)
        self.direct = nn.Linear(features, 1)
        for layer in (self.direct, self.components):
            nn.init.zeros_(layer.weight)

    def forward(self, rows: Tensor, components: Tensor) -> Tensor:
        components = nn.functional.dropout(components, 0.3, self.training)
        # One mask for all of a sample's rows: they share their errors, and drawing masks is slow.
        kept = nn.functional.dropout(torch.ones(len(rows), 1, _WIDTH, device=rows.device), 0.1, self.training)
        return through_layers(dict(self.named_parameters()), rows, components, nn.functional.silu, kept)


class ComponentNetwork:
    """One network a fold, stopped early on the origins that it leaves out; the forecast is their mean."""

    def fit(self, samples: Samples, seed: int) -> Fit:
        names, gap, folds = tuple(samples.table.columns), samples.gap, samples.folds(_FOLDS)
        recent = samples.table.matrix(names)[::3].reshape(-1, len(names))
        size = max(float(np.nanmean(np.abs(gap))), 1e-6)
        untrained = ComponentPredictor(names, recent.mean(0), recent.std(0) + 0.05, size)
        rows, components = untrained.inputs(samples)
        build = partial(ComponentNet, len(names), components.shape[1], len(samples.levels))

        # Each origin's leads are dealt into small samples, so that one batch spans many days.
        count, horizon = gap.shape
        hand, hands = min(_ROWS_A_SAMPLE, horizon), -(-horizon // _ROWS_A_SAMPLE)
        leads = np.random.default_rng(seed).permuted(np.tile(np.arange(horizon), (count, 1)), axis=1)
        leads = leads[:, np.arange(hands * hand) % horizon].reshape(count * hands, hand)
        origin = np.repeat(np.arange(count), hands)
        dealt = {"rows": rows[origin[:, None], leads], "components": components[origin]}
        target = gap[origin[:, None], leads] / size

        unseen, weights = np.zeros((count, horizon, len(samples.levels)), np.float32), []
        for fold in np.unique(folds):
            learn, validate = np.flatnonzero(folds[origin] != fold), np.flatnonzero(folds[origin] == fold)
            epochs = int(np.clip(_UPDATES * _BATCH_SIZE / len(learn), 4, 40))
            schedule = Schedule(epochs, epochs // 2, _BATCH_SIZE, _LEARNING_RATE, _WEIGHT_DECAY)
            weights.append(
                train(build, dealt, target, learn, validate, pinball(samples.levels), schedule, seed + int(fold))
            )
            unseen[folds == fold] = forecast_with(weights[-1], rows[folds == fold], components[folds == fold])
        return Fit(replace(untrained, weights=tuple(weights)), samples.table.to_load(size * unseen))
