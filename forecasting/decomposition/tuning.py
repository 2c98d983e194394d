"""Choose VMD's number of modes and alpha by the mean envelope entropy of training windows."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forecasting.decomposition.interface import Batch, as_windows, fill_gaps, standardise
from forecasting.decomposition.minimisers import Lemmings, Minimiser, Point, Population
from forecasting.decomposition.threads import map_in_threads
from forecasting.decomposition.variational import Vmd
from forecasting.errors import InputError

MODES = range(3, 11)
ALPHAS = range(100, 3001)
SAMPLED_WINDOWS = 4  # every candidate decomposes each of them
LEMMINGS = Lemmings()


def tune_vmd(training_windows: ArrayLike, minimiser: Minimiser = LEMMINGS, seed: int = 0) -> Vmd:
    """The VMD whose modes have the sparsest envelopes, on a few windows spread evenly over those given."""
    values = as_windows(training_windows)
    batch = values.reshape(-1, values.shape[-1])
    if len(batch) == 0:
        raise InputError("tuning VMD needs at least one training window")
    sample = fill_gaps(batch[np.linspace(len(batch) - 1, 0, min(SAMPLED_WINDOWS, len(batch))).astype(int)])
    entropies: dict[Vmd, float] = {}  # agents crowd on to the same settings as they converge

    def objective(agents: Population) -> NDArray[np.float64]:
        candidates = [_settings_at(point) for point in agents]
        unseen = list(set(candidates) - entropies.keys())
        scores = map_in_threads(lambda candidate: mean_envelope_entropy(candidate, sample), unseen)
        entropies.update(zip(unseen, scores, strict=True))
        return np.array([entropies[candidate] for candidate in candidates])

    return _settings_at(minimiser(objective, 2, seed).point)


def mean_envelope_entropy(decomposition: Vmd, windows: Batch) -> float:
    """The Shannon entropy, in nats, of each mode's normalised Hilbert envelope, averaged over modes and windows."""
    from scipy.fft import irfft, rfft

    modes = np.empty((len(windows), decomposition.modes, windows.shape[1]))
    decomposition.extract(standardise(windows)[0], modes)
    envelopes = np.sqrt(modes**2 + irfft(-1j * rfft(modes), modes.shape[-1]) ** 2)
    envelopes += np.finfo(np.float64).tiny  # an empty mode counts as flat, the worst score, not as sparse
    shares = envelopes / envelopes.sum(axis=-1, keepdims=True)
    return float(-(shares * np.log(shares)).sum(axis=-1).mean())


def _settings_at(point: Point) -> Vmd:
    modes, alpha = (
        choices[min(int(share * len(choices)), len(choices) - 1)]
        for share, choices in zip(point, (MODES, ALPHAS), strict=True)
    )
    return Vmd(modes, float(alpha))
