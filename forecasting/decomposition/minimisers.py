"""Population searches of the unit cube: the artificial lemming algorithm and the whale optimisation algorithm."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from forecasting.decomposition.interface import require_count

Point: TypeAlias = NDArray[np.float64]  # dimensions
Population: TypeAlias = NDArray[np.float64]  # agents x dimensions
Objective: TypeAlias = Callable[[Population], NDArray[np.float64]]  # one value an agent, so it can work in parallel
Move: TypeAlias = Callable[[Population, Point, int, np.random.Generator], Population]

LEVY_EXPONENT = 1.5
LEVY_SPREAD = 0.6965745  # Mantegna's sigma for that exponent


@dataclass(frozen=True)
class Minimum:
    point: Point
    value: float


class Minimiser(Protocol):
    def __call__(self, objective: Objective, dimensions: int, seed: int) -> Minimum: ...


@dataclass(frozen=True)
class Lemmings:
    """The artificial lemming algorithm (Xiao et al., 2025): agents explore while their energy lasts, then close in."""

    agents: int = 50
    iterations: int = 30

    def __call__(self, objective: Objective, dimensions: int, seed: int) -> Minimum:
        return _search(objective, (self.agents, dimensions), self.iterations, seed, self._move)

    def _move(self, agents: Population, best: Point, iteration: int, random: np.random.Generator) -> Population:
        remaining = 1 - iteration / self.iterations
        sign = random.choice([-1, 1])
        other = agents[random.integers(len(agents), size=len(agents))]
        chance, stride, turn = random.random((3, len(agents), 1))
        energy = 4 * math.atan(remaining) * random.exponential(size=chance.shape)

        mix = random.uniform(-1, 1, agents.shape)
        migrate = best + sign * random.normal(size=agents.shape) * (
            mix * (best - agents) + (1 - mix) * (agents - other)
        )
        dig = agents + sign * stride * (1 + math.sin(iteration / 2)) * (best - other)
        radius = np.linalg.norm(best - agents, axis=1, keepdims=True)
        forage = best + sign * stride * agents * radius * (np.sin(2 * np.pi * turn) + np.cos(2 * np.pi * turn))
        # A Levy step is symmetric, so it already holds the published rule's further random sign.
        flee = best + sign * 2 * remaining * _levy_steps(agents.shape, random) * (best - agents)
        return np.where(energy > 1, np.where(chance < 0.3, migrate, dig), np.where(chance < 0.5, forage, flee))


@dataclass(frozen=True)
class Whales:
    """The whale optimisation algorithm (Mirjalili and Lewis, 2016): agents encircle a leader or spiral to the best."""

    agents: int = 50
    iterations: int = 30

    def __call__(self, objective: Objective, dimensions: int, seed: int) -> Minimum:
        return _search(objective, (self.agents, dimensions), self.iterations, seed, self._move)

    def _move(self, agents: Population, best: Point, iteration: int, random: np.random.Generator) -> Population:
        reach = 2 * (1 - iteration / self.iterations) * random.uniform(-1, 1, agents.shape)
        leader = np.where(np.abs(reach) < 1, best, agents[random.integers(len(agents), size=len(agents))])
        encircle = leader - reach * np.abs(2 * random.random(agents.shape) * leader - agents)
        turn = random.uniform(-1, 1, agents.shape)
        spiral = best + np.abs(best - agents) * np.exp(turn) * np.cos(2 * np.pi * turn)
        return np.where(random.random((len(agents), 1)) < 0.5, encircle, spiral)


def _search(objective: Objective, shape: tuple[int, int], iterations: int, seed: int, move: Move) -> Minimum:
    """An agent moves only to a better place. Whales were published without that rule, and settle slowly without it."""
    require_count("agents", shape[0], 2)
    require_count("iterations", iterations, 1)
    random = np.random.default_rng(seed)
    agents = random.random(shape)
    values = objective(agents)
    for iteration in range(1, iterations + 1):
        candidates = np.clip(move(agents, agents[values.argmin()], iteration, random), 0, 1)
        scores = objective(candidates)
        agents, values = np.where((scores < values)[:, np.newaxis], candidates, agents), np.minimum(scores, values)
    return Minimum(agents[values.argmin()], float(values.min()))


def _levy_steps(shape: tuple[int, ...], random: np.random.Generator) -> Population:
    return random.normal(0, LEVY_SPREAD, shape) / np.abs(random.normal(size=shape)) ** (1 / LEVY_EXPONENT)
