"""Train again with other settings while validation falls short."""

from dataclasses import dataclass

import numpy as np

from forecasting.models.member import Fit, Member, Samples

GOAL = 0.99  # of the error of the forecast that the member starts from


@dataclass(frozen=True)
class Retuned:
    """The first of `attempts` that meets the goal on unseen origins or, if none does, the best."""

    attempts: tuple[Member, ...]

    def fit(self, samples: Samples, seed: int) -> Fit:
        tried: list[tuple[float, Fit]] = []
        for attempt in self.attempts:
            fitted = attempt.fit(samples, seed)
            errors = np.abs(samples.gap - samples.table.gap(samples.median(fitted.unseen)))
            scored = ~np.isnan(errors)
            error, to_beat = float(errors[scored].mean()), float(np.abs(samples.gap[scored]).mean())
            if error <= GOAL * to_beat:
                return fitted
            tried.append((error, fitted))
        return min(tried, key=lambda result: result[0])[1]
