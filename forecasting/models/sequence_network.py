"""Any network of `forecasting.models.networks`, or a user's own, as a member of a recipe."""

from dataclasses import dataclass, replace
from functools import partial
from pkgutil import resolve_name

import numpy as np
import torch
from torch import Tensor, nn

from forecasting.errors import InputError
from forecasting.models.member import Fit, Samples
from forecasting.models.networks.shape import Shape
from forecasting.models.oversampling import balance
from forecasting.models.sequences import Sequences, View
from forecasting.models.sizes import Sizes
from forecasting.models.trainer import Arrays, Loss, Schedule, infer, pinball, train

_SIDE_TASK = 0.3  # the weight of each component's loss, and each companion's, beside that of the quantiles
_FEWEST_EPOCHS = 2
_FEWEST_UPDATES_A_PASS = 4  # a short history takes fewer updates, or it would be learned by heart


class Quantiles(nn.Module):
    """Reads a network's outputs as parts, offsets and companions. The median is the sum of the parts."""

    usual_offsets: Tensor

    def __init__(self, network: nn.Module, shape: Shape, levels: tuple[float, ...]) -> None:
        super().__init__()
        self.network, self.shape, self.middle = network, shape, levels.index(0.5)
        self.register_buffer("usual_offsets", 0.6 * torch.tensor(levels).logit(), persistent=False)

    def forward(self, **inputs: Tensor) -> Tensor:
        """(B, H, Q + parts + companions)"""
        outputs, count = self.network(**inputs), len(self.usual_offsets)
        if outputs.shape != (wanted := (len(inputs["past"]), self.shape.horizon, self.shape.outputs)):
            raise InputError(
                f"The network {type(self.network).__name__} returned the shape {tuple(outputs.shape)}. "
                f"Return (batch, shape.horizon, shape.outputs), which is {wanted} here."
            )
        others, offsets = outputs.split([self.shape.outputs - count, count], dim=-1)
        centre = self.shape.median(others)[..., None] - offsets[..., self.middle, None]
        return torch.cat([centre + offsets + self.usual_offsets, others], dim=-1)


@dataclass(frozen=True)
class SequencePredictor:
    network: str
    sizes: Sizes
    sequences: Sequences
    weights: tuple[Arrays, ...] = ()

    def build(self, inputs: Arrays, levels: tuple[float, ...]) -> nn.Module:
        sequences, (_, horizon, columns) = self.sequences, inputs["future"].shape
        shape = Shape(
            tokens=inputs["past"].shape[1],
            series=sequences.series,
            horizon=horizon,
            columns=columns,
            outputs=sequences.parts + len(sequences.companions) + len(levels),
            parts=sequences.parts,
            block=-(-horizon // self.sizes.blocks),
            extra={name: values.shape[1:] for name, values in inputs.items() if name not in ("past", "future")},
        )
        return Quantiles(resolve_name(self.network)(shape, self.sizes), shape, levels)

    def gaps(self, inputs: Arrays, levels: tuple[float, ...], weights: Arrays) -> np.ndarray:
        outputs = infer(partial(self.build, inputs, levels), weights, inputs, self.sizes.batch_size)
        return self.sequences.gap_centre + self.sequences.gap_size * outputs[..., : len(levels)]

    def predict(self, samples: Samples) -> np.ndarray:
        inputs = self.sequences.inputs(samples)
        return samples.table.to_load(np.mean([self.gaps(inputs, samples.levels, one) for one in self.weights], axis=0))


@dataclass(frozen=True)
class SequenceNetwork:
    """One network a fold, stopped early on the origins that it leaves out. `network` is "module:Class".

    A class that needs more than `past` and `future` has a static `learn_inputs(samples, sizes, seed) -> ExtraInputs`.
    """

    network: str
    sizes: Sizes
    view: View
    oversampling: bool = False

    def fit(self, samples: Samples, seed: int) -> Fit:
        learn_inputs = getattr(resolve_name(self.network), "learn_inputs", None)
        view = replace(self.view, extra=learn_inputs(samples, self.sizes, seed)) if learn_inputs else self.view
        sequences, levels = Sequences.of(samples, view), samples.levels
        predictor = SequencePredictor(self.network, self.sizes, sequences)
        inputs, targets, folds = sequences.inputs(samples), sequences.targets(samples), samples.folds(self.sizes.folds)
        build, loss = partial(predictor.build, inputs, levels), _loss(levels, sequences.parts)
        scored = ~np.isnan(targets[..., 0]).all(axis=1)
        unseen, weights = np.full((*samples.gap.shape, len(levels)), np.nan, np.float32), []
        for fold in np.unique(folds):
            learn, validate = np.flatnonzero((folds != fold) & scored), np.flatnonzero(folds == fold)
            arrays, wanted = inputs, targets
            if self.oversampling:
                blends = balance(samples.windows.target[learn], seed + int(fold))
                arrays = {name: blends.appended(values, learn) for name, values in inputs.items()}
                wanted = blends.appended(targets, learn)
                learn = np.append(learn, np.arange(len(targets), len(wanted)))
            training = self._schedule(len(learn))
            weights.append(train(build, arrays, wanted, learn, validate, loss, training, seed + int(fold)))
            unseen[validate] = predictor.gaps({name: inputs[name][validate] for name in inputs}, levels, weights[-1])
        return Fit(replace(predictor, weights=tuple(weights)), samples.table.to_load(unseen))

    def _schedule(self, count: int) -> Schedule:
        sizes, batches = self.sizes, -(-count // self.sizes.batch_size)
        epochs = max(round(sizes.updates / max(batches, _FEWEST_UPDATES_A_PASS)), _FEWEST_EPOCHS)
        # Batches of equal size: a last one of a few origins would be a step at random.
        return Schedule(epochs, max(epochs // 2, 2), -(-count // batches), sizes.learning_rate, sizes.weight_decay)


def _loss(levels: tuple[float, ...], parts: int) -> Loss:
    of_quantiles, of_medians, count = pinball(levels), pinball((0.5,)), len(levels)
    first = int(parts == 1)  # a single part is the median again

    def loss(output: Tensor, target: Tensor) -> Tensor:
        total = of_quantiles(output[..., :count], target[..., 0])
        if tasks := target.shape[-1] - 1 - first:
            side = of_medians(output[..., count + first :, None], target[..., 1 + first :])
            total = total + _SIDE_TASK * tasks * side
        return total

    return loss
