"""The one training loop for every network: seeded, stopped early, on a GPU where there is one.

A network is an `nn.Module` whose `forward` takes the named inputs, each with samples on its first axis.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

Arrays = dict[str, np.ndarray]
Loss = Callable[[Tensor, Tensor], Tensor]

_ADAMW: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False, "fused": True}


@dataclass(frozen=True)
class Schedule:
    """The rate warms up and then falls over `epochs`; `patience` epochs without a better validation loss end it."""

    epochs: int
    patience: int
    batch_size: int
    learning_rate: float
    weight_decay: float


class _AdamW:
    """torch's fused update, without its optimiser class, which takes a second to import the compiler."""

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        self._weight_decay = weight_decay
        self._states = [
            (weight, torch.zeros_like(weight), torch.zeros_like(weight), weight.new_zeros(()))
            for weight in network.parameters()
        ]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        weights, means, squares, counts = map(
            list, zip(*(state for state in self._states if state[0].grad is not None), strict=True)
        )
        nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        gradients = [weight.grad for weight in weights]
        adamw(weights, gradients, means, squares, [], counts, lr=rate, weight_decay=self._weight_decay, **_ADAMW)
        for weight in weights:
            weight.grad = None


def pinball(levels: tuple[float, ...]) -> Loss:
    """The loss of outputs (..., Q) against targets (...), of which missing ones count for nothing."""

    def loss(output: Tensor, target: Tensor) -> Tensor:
        present = ~target.isnan()
        error = (target.nan_to_num()[..., None] - output) * present[..., None]
        return (error * (output.new_tensor(levels) - (error < 0).float())).mean(-1).sum() / present.sum().clamp(min=1)

    return loss


def train(
    build: Callable[[], nn.Module],
    inputs: Arrays,
    target: np.ndarray,
    learn_from: np.ndarray,
    validate_on: np.ndarray,
    loss: Loss,
    schedule: Schedule,
    seed: int,
) -> Arrays:
    """The weights of the best epoch, as plain arrays that load on any device. Both sets are indices of samples."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    with _one_thread(), torch.random.fork_rng():
        torch.manual_seed(seed)
        network = build().to(device)
        tensors, wanted = _tensors(inputs, device), torch.as_tensor(target, dtype=torch.float32, device=device)

        def loss_on(batch: Tensor) -> Tensor:
            return loss(network(**{name: values[batch] for name, values in tensors.items()}), wanted[batch])

        learning, validation = torch.as_tensor(learn_from), torch.as_tensor(validate_on)
        optimiser = _AdamW(network, schedule.weight_decay)
        steps = schedule.epochs * -(-len(learning) // schedule.batch_size)
        rates = iter(schedule.learning_rate * np.interp(np.arange(steps), [-1, 0.1 * steps, steps], [0, 1, 0.02]))
        best, best_loss, best_epoch = _weights(network), np.inf, 0
        for epoch in range(schedule.epochs):
            network.train()
            for batch in learning[torch.randperm(len(learning))].split(schedule.batch_size):
                loss_on(batch).backward()
                optimiser.step(float(next(rates)))
            network.eval()
            with torch.no_grad():
                score = sum(loss_on(batch).item() * len(batch) for batch in validation.split(4 * schedule.batch_size))
            if score < best_loss:
                best, best_loss, best_epoch = _weights(network), score, epoch
            elif epoch - best_epoch >= schedule.patience:
                break
    return best


def infer(build: Callable[[], nn.Module], weights: Arrays, inputs: Arrays, batch_size: int = 128) -> np.ndarray:
    """Always on one CPU thread, so that a forecast does not depend on the machine's other work."""
    with _one_thread(), torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.default_generator.manual_seed(0)
        network = build().eval()
        network.load_state_dict({name: torch.as_tensor(values) for name, values in weights.items()})
        tensors = _tensors(inputs, torch.device("cpu"))
        batches = zip(*(values.split(batch_size) for values in tensors.values()), strict=True)
        return torch.cat([network(**dict(zip(tensors, batch, strict=True))) for batch in batches]).numpy()


def _tensors(inputs: Arrays, device: torch.device) -> dict[str, Tensor]:
    return {name: torch.as_tensor(values, dtype=torch.float32, device=device) for name, values in inputs.items()}


def _weights(network: nn.Module) -> Arrays:
    return {name: values.cpu().numpy().copy() for name, values in network.state_dict().items()}


@contextmanager
def _one_thread() -> Iterator[None]:
    """These networks are too small to gain from more, and sites train side by side."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
