"""ARIMA on the gap to the usual load, which stands in for a seasonal difference.

statsmodels estimates the coefficients. They are then run over every origin's window as one linear filter.
"""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import numpy as np

from forecasting.features.profiles import or_else
from forecasting.models.member import Fit, Samples
from forecasting.models.trailing import trailing_gap
from forecasting.windows import Windows

Order = tuple[int, int, int]

_ORDERS: tuple[Order, ...] = tuple(product((0, 1, 2, 3), (0, 1), (0, 1, 2)))
_FIT_POINTS, _POINTS_PER_TERM = 1_500, 8
_SHORTLIST = 2  # for each number of differences
_PARSIMONY = 0.002  # the share of the error that a further term must save


@dataclass(frozen=True)
class ArimaTerms:
    ar: tuple[float, ...] = ()
    differences: int = 0
    ma: tuple[float, ...] = ()

    @property
    def order(self) -> Order:
        return len(self.ar), self.differences, len(self.ma)

    def residuals(self, series: np.ndarray) -> np.ndarray:
        """(N, W) the errors one step ahead."""
        from scipy.signal import lfilter

        return lfilter(*self._polynomials(), series - self._level(series)).astype(np.float32)

    def forecast(self, series: np.ndarray, steps: int) -> np.ndarray:
        """(N, steps) how each series goes on without further shocks."""
        from scipy.signal import lfilter

        shocks = np.pad(self.residuals(series), ((0, 0), (0, steps)))
        return (lfilter(*self._polynomials()[::-1], shocks)[:, -steps:] + self._level(series)).astype(np.float32)

    def _level(self, series: np.ndarray) -> np.ndarray:
        return series[:, :1] * self.differences

    def _polynomials(self) -> tuple[np.ndarray, np.ndarray]:
        ar = np.append(1.0, np.negative(self.ar))
        return np.convolve(ar, [1, -1]) if self.differences else ar, np.append(1.0, self.ma)


def choose_terms(windows: Windows, series: np.ndarray, wanted: np.ndarray) -> ArimaTerms:
    """The order whose forecasts of (N, W) `series` come nearest to (N, H) `wanted`, with its coefficients.

    The coefficients come from the windows up to the middle origin, so later origins are out of sample.
    """

    sample = _joined(series[: _middle(windows) + 1], windows.first)
    if not sample.std():
        return ArimaTerms()
    sample /= sample.std()

    def error(terms: ArimaTerms) -> float:
        forecast = terms.forecast(series, windows.blind + windows.horizon)[:, windows.blind :]
        return float(np.nansum(np.abs(wanted - forecast))) * (1 + _PARSIMONY * sum(terms.order))

    # Regression estimates take milliseconds, so they screen the orders for maximum likelihood.
    orders = [order for order in _ORDERS if _POINTS_PER_TERM * sum(order) <= len(sample)]
    screened = sorted(_estimate(sample, orders, "hannan_rissanen"), key=error)
    shortlist = [[terms.order for terms in screened if terms.differences == count][:_SHORTLIST] for count in (0, 1)]
    return min([*screened[:1], *_estimate(sample, shortlist[0] + shortlist[1], "statespace")], key=error)


def _middle(windows: Windows) -> int:
    return len(windows) // 2


def _joined(series: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The newest windows that do not overlap, end to end."""
    length, rows = series.shape[1], [len(series) - 1]
    for row in reversed(range(len(series))):
        if ends[row] <= ends[rows[0]] - length and len(rows) * length < _FIT_POINTS:
            rows.insert(0, row)
    return series[rows].ravel()[-_FIT_POINTS:].astype(np.float64)


def _estimate(sample: np.ndarray, orders: list[Order], method: str) -> list[ArimaTerms]:
    """Without the orders that the sample cannot support, or whose filter would not be stable."""
    from statsmodels.tsa.arima.model import ARIMA

    estimates = []
    for ar, differences, ma in orders:
        if not ar + ma:
            estimates.append(ArimaTerms(differences=differences))
            continue
        with warnings.catch_warnings(), suppress(ValueError, np.linalg.LinAlgError):
            warnings.simplefilter("ignore")  # of poor starting values and slow convergence: the forecasts judge that
            model = ARIMA(np.diff(sample, differences), order=(ar, 0, ma), trend="n")
            values = model.fit(method=method, return_params=True).tolist()
            terms = ArimaTerms(tuple(values[:ar]), differences, tuple(values[ar : ar + ma]))
            if all((np.abs(np.roots([1, *part])) < 1).all() for part in (np.negative(terms.ar), terms.ma)):
                estimates.append(terms)
    return estimates


@dataclass(frozen=True)
class ArimaPredictor:
    """One model of the gap or, with `of_components`, one for each of its components, whose forecasts are summed."""

    terms: tuple[ArimaTerms, ...]
    length: int
    of_components: bool = False

    def predict(self, samples: Samples) -> np.ndarray:
        windows = samples.windows
        series, usual = _series(samples, self.length, self.of_components)
        steps = windows.blind + windows.horizon
        gap = np.sum([terms.forecast(series[:, index], steps) for index, terms in enumerate(self.terms)], axis=0)
        return (usual + gap[:, windows.blind :])[..., None]


@dataclass(frozen=True)
class Arima:
    length: int
    of_components: bool = False

    def fit(self, samples: Samples, seed: int) -> Fit:
        windows = samples.windows
        series, usual = _series(samples, self.length, self.of_components)
        wanted, chosen = windows.target - usual, list[ArimaTerms]()
        # From the slowest component on, each takes the order that best explains what the others have left.
        for part in series.transpose(1, 0, 2)[::-1]:
            chosen.insert(0, choose_terms(windows, part, wanted))
            wanted = wanted - chosen[0].forecast(part, windows.blind + windows.horizon)[:, windows.blind :]
        predictor = ArimaPredictor(tuple(chosen), self.length, self.of_components)
        unseen = predictor.predict(samples)
        unseen[: _middle(windows)] = np.nan
        return Fit(predictor, unseen)


def _series(samples: Samples, length: int, of_components: bool) -> tuple[np.ndarray, np.ndarray]:
    gap, usual = trailing_gap(samples.windows, length)
    series = samples.components if of_components and samples.components is not None else gap[:, None]
    return series, or_else(usual, samples.table.baseline)
