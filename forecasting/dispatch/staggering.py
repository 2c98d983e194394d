"""The simple alternative to solving: put the furnaces in an order, and delay each by more than the one before."""

import numpy as np

from forecasting.dispatch.delays import DelayLimits
from forecasting.dispatch.problem import Problem


def staggered_delays(problem: Problem, limits: DelayLimits) -> list[np.ndarray]:
    """Delays in steps for each rotation of the furnaces, their reverse, and odd before even: seven for five."""
    names = list(problem.plant.furnaces)
    orders = [names[first:] + names[:first] for first in range(len(names))] + [names[::-1], names[::2] + names[1::2]]
    places = np.array([[order.index(heat.furnace) for heat in problem.heats] for order in orders])
    return [
        limits.nearest_allowed(np.rint(place * limits.most / max(len(names) - 1, 1)).astype(int)) for place in places
    ]
