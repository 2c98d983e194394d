"""The same decompositions by vmdpy, PyEMD and statsmodels: slow, independent, and used only to check ours."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forecasting.decomposition.cascades import CeemdanVmd, StlVmd
from forecasting.decomposition.empirical import Ceemdan, Eemd, Emd
from forecasting.decomposition.grouping import group_by_entropy
from forecasting.decomposition.interface import Decomposition, Series, as_windows, fill_gaps
from forecasting.decomposition.seasonal import Stl
from forecasting.decomposition.variational import Vmd

Parts = NDArray[np.float64]  # components x time


def reference_difference(decomposition: Decomposition, window: ArrayLike) -> float:
    """The largest difference from the reference library's components, in standard deviations of the window."""
    series = _comparable(decomposition, fill_gaps(as_windows(window).reshape(1, -1))[0])
    ours = decomposition(series)
    if np.ptp(series) == 0:  # the references divide by zero here, and all that can be wrong is a wiggle
        return float(np.ptp(ours, axis=1).max() / max(abs(series[0]), 1.0))
    return float(np.abs(ours - reference_components(decomposition, series)).max() / series.std())


def reference_components(decomposition: Decomposition, series: Series) -> Parts:
    """One gap-free window's components, in our order. VMD needs an even length."""
    match decomposition:
        case Vmd():
            parts = _vmd(decomposition, series)
        case Stl():
            parts = _stl(decomposition, series)
        case Emd():
            parts = _intrinsic_modes(decomposition, (series - series.mean()) / series.std()) * series.std()
        case StlVmd(stages=(first, second)):
            trend, season, remainder = reference_components(first, series)
            parts = np.vstack([trend, season, _vmd(second, remainder)])
        case CeemdanVmd(stages=(ensemble, second)):
            grouped = group_by_entropy(reference_components(ensemble, series), decomposition.groups)
            parts = np.vstack([_vmd(second, grouped[0]), grouped[1:]])
        case _:
            raise TypeError(f"no reference library for {decomposition!r}")
    return np.vstack([parts, series - parts.sum(axis=0)])


def _comparable(decomposition: Decomposition, series: Series) -> Series:
    """Drop the oldest points that a reference mishandles."""
    if isinstance(decomposition, Emd | CeemdanVmd):  # PyEMD misjudges a flat stretch among the first three points
        moving = np.diff(series) != 0
        starts = np.flatnonzero(moving[:-1] & moving[1:])
        series = series[starts[0] if len(starts) else 0 :]
    if isinstance(decomposition, Vmd | StlVmd | CeemdanVmd) and len(series) > 1:  # vmdpy drops an odd newest point
        series = series[len(series) % 2 :]
    return series


def _vmd(settings: Vmd, series: Series) -> Parts:
    from vmdpy import VMD

    modes = np.zeros((settings.modes, len(series)))
    if np.ptp(series) > 0:
        standardised = (series - series.mean()) / series.std()
        modes = VMD(standardised, settings.alpha, tau=0, K=settings.modes, DC=0, init=1, tol=1e-7)[0] * series.std()
    modes[0] += series.mean()
    return modes


def _stl(settings: Stl, series: Series) -> Parts:
    from statsmodels.tsa.seasonal import STL

    fitted = STL(series, period=settings.period, seasonal=settings.seasonal).fit()
    return np.vstack([fitted.trend, fitted.seasonal])


def _intrinsic_modes(settings: Emd, series: Series) -> Parts:
    from PyEMD import CEEMDAN, EMD

    modes = np.zeros((settings.modes, len(series)))
    with np.errstate(divide="ignore", invalid="ignore"):  # PyEMD's stopping rule divides by the mode
        if isinstance(settings, Ceemdan):
            ensemble = CEEMDAN(settings.trials, settings.noise, parallel=False, seed=settings.seed)
            found = ensemble(series, max_imf=settings.modes)[:-1]
            modes[: len(found)] = found
            return modes
        # PyEMD has no CEEMD, and its EEMD averages residues in with modes, so the ensembles use its plain EMD.
        copies = settings.noisy_copies(series) if isinstance(settings, Eemd) else series[np.newaxis]
        for copy in copies:
            plain = EMD()
            plain(copy)
            modes[: len(plain.imfs)] += plain.imfs[: settings.modes] / len(copies)
    return modes
