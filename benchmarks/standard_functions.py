"""Standard test functions for minimisers, on the unit cube, each with a minimum of 0 away from centre and corners."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from forecasting.decomposition.minimisers import Objective, Population

OPTIMUM = 0.63


def sphere(agents: Population) -> NDArray[np.float64]:
    return np.square(200 * (agents - OPTIMUM)).sum(axis=1)


def rosenbrock(agents: Population) -> NDArray[np.float64]:
    x = 1 + 15 * (agents - OPTIMUM)
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)


def rastrigin(agents: Population) -> NDArray[np.float64]:
    x = 10.24 * (agents - OPTIMUM)
    return (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


def ackley(agents: Population) -> NDArray[np.float64]:
    x = 65.536 * (agents - OPTIMUM)
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean(axis=1))) - np.exp(np.cos(2 * np.pi * x).mean(axis=1))


STANDARD_FUNCTIONS: Mapping[str, Objective] = {
    "sphere": sphere,
    "Rosenbrock": rosenbrock,
    "Rastrigin": rastrigin,
    "Ackley": ackley,
}
