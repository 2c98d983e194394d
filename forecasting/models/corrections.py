"""Members that learn what another forecast leaves: a network on ARIMA, and a second model on the first one's errors."""

from dataclasses import dataclass, replace

import numpy as np

from forecasting.features.table import finite
from forecasting.models.member import Fit, Member, Predictor, Samples

_SHARES = np.linspace(0, 1, 11)


@dataclass(frozen=True)
class OnBasePredictor:
    base: Predictor
    top: Predictor

    def predict(self, samples: Samples) -> np.ndarray:
        return self.top.predict(rebased(samples, self.base.predict(samples)))


@dataclass(frozen=True)
class OnBase:
    """`top` learns the gap to the forecast of `base`, in place of the gap to the usual load."""

    base: Predictor
    top: Member

    def fit(self, samples: Samples, seed: int) -> Fit:
        fitted = self.top.fit(rebased(samples, self.base.predict(samples)), seed)
        return replace(fitted, predictor=OnBasePredictor(self.base, fitted.predictor))


@dataclass(frozen=True)
class CompensatedPredictor:
    first: Predictor
    second: Predictor
    share: float

    def predict(self, samples: Samples) -> np.ndarray:
        forecast = self.first.predict(samples)
        corrected = self.second.predict(rebased(samples, forecast))
        return forecast + self.share * (samples.median(corrected) - samples.median(forecast))[..., None]


@dataclass(frozen=True)
class Compensated:
    """`second` learns the errors that `first` made on unseen origins.

    The share of its correction that counts is the one that does best on origins that neither has seen.
    """

    first: Member
    second: Member

    def fit(self, samples: Samples, seed: int) -> Fit:
        first = self.first.fit(samples, seed)
        second = self.second.fit(rebased(samples, first.unseen), seed + 1)
        median = samples.median(first.unseen)
        errors, correction = samples.windows.target - median, np.nan_to_num(samples.median(second.unseen) - median)
        share = min(_SHARES, key=lambda share: np.nansum(np.abs(errors - share * correction) / samples.table.scale))
        return replace(
            first,
            predictor=CompensatedPredictor(first.predictor, second.predictor, float(share)),
            unseen=first.unseen + np.float32(share) * correction[..., None],
        )


def rebased(samples: Samples, forecast: np.ndarray) -> Samples:
    """The samples with a forecast's median as the baseline. Where there is none, there is no gap to learn."""
    table, median = samples.table, samples.median(forecast).astype(np.float32)
    column = finite("base forecast", {str(len(table.columns)): table.gap(median)})
    return replace(samples, table=replace(table.extended(column), baseline=median))
