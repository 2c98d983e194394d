"""Simulated windows for the decomposition tests."""

import numpy as np

PERIOD = 24


def load_windows(count, length, seed=0):
    """A daily cycle on a wandering level, with noise."""
    random = np.random.default_rng(seed)
    cycle = np.sin(2 * np.pi * np.arange(length) / PERIOD + random.uniform(0, 6, (count, 1)))
    return 500 + 80 * cycle + 4 * random.normal(size=(count, length)).cumsum(1) + random.normal(0, 15, (count, length))


def tones(length, *periods):
    return np.array([np.sin(2 * np.pi * np.arange(length) / period) for period in periods])
