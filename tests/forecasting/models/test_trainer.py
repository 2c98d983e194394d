import copy

import numpy as np
import pytest
import torch
from torch import nn

from forecasting.models.trainer import Schedule, _AdamW, infer, pinball, train

LEVELS = (0.1, 0.5, 0.9)
RNG = np.random.default_rng(0)
INPUTS = {"x": RNG.normal(size=(2000, 1))}
TARGET = 2 * INPUTS["x"][:, 0] + RNG.normal(size=2000)


class Line(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(1, len(LEVELS))

    def forward(self, x):
        return self.layer(x)


def fitted(target=TARGET, seed=0, loss=None, epochs=20):
    training = Schedule(epochs=epochs, patience=3, batch_size=100, learning_rate=0.1, weight_decay=0)
    return train(Line, INPUTS, target, np.arange(1500), np.arange(1500, 2000), loss or pinball(LEVELS), training, seed)


def test_the_pinball_loss_finds_the_quantiles_despite_missing_targets():
    weights = fitted(np.where(np.arange(2000) % 5 == 0, np.nan, TARGET))
    assert infer(Line, weights, {"x": np.ones((1, 1))})[0] == pytest.approx([2 - 1.28, 2, 2 + 1.28], abs=0.2)


def test_a_seed_fixes_the_weights_and_leaves_the_callers_randomness_alone():
    state = torch.get_rng_state()
    first, again, other = (fitted(seed=seed, epochs=2)["layer.weight"] for seed in (1, 1, 2))

    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert torch.equal(state, torch.get_rng_state())


def test_training_stops_early_and_keeps_the_best_epoch_when_validation_worsens():
    calls = []

    def counted(output, target):
        calls.append(len(target))
        return pinball(LEVELS)(output, target)

    weights = fitted(np.where(np.arange(2000) < 1500, TARGET, -TARGET), loss=counted, epochs=200)
    assert sum(calls) == 4 * 2000
    assert weights["layer.weight"].max() < 1


def test_the_updates_are_those_of_torchs_own_optimiser():
    rows, target = torch.randn(20, 3), torch.randn(20, 1)
    ours, theirs = (copy.deepcopy(network) for network in [nn.Linear(3, 1)] * 2)
    optimiser, reference = _AdamW(ours, 0.3), torch.optim.AdamW(theirs.parameters(), 0.1, weight_decay=0.3)
    for _ in range(5):
        reference.zero_grad()
        for network in (ours, theirs):
            (network(rows) - target).square().sum().backward()
        nn.utils.clip_grad_norm_(theirs.parameters(), 1.0)
        optimiser.step(0.1)
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())
