from dataclasses import dataclass, field

import numpy as np
import pytest

from forecasting.models.corrections import Compensated, OnBase
from forecasting.models.linear import Linear
from forecasting.models.member import Fit
from forecasting.models.retuning import Retuned
from forecasting.recipes.members import build_member
from tests.forecasting.recipes.small_recipes import median_error, prepared, small
from tests.simulated_site import history_of, readings


@dataclass
class Planted:
    """Forecasts the truth plus `error`, and on unseen origins plus `unseen_error`."""

    error: object
    unseen_error: object = None
    gaps_seen: list = field(default_factory=list)

    def fit(self, samples, seed):
        self.gaps_seen.append(samples.gap * samples.table.scale)
        error = self.error if self.unseen_error is None else self.unseen_error
        return Fit(self, (truth(samples) + error)[..., None])

    def predict(self, samples):
        return (truth(samples) + self.error)[..., None]


def truth(samples):
    return np.nan_to_num(samples.windows.target, nan=100)


@pytest.fixture(scope="module")
def prepared_gru():
    return prepared(small("gru"), history_of(readings(60)))


@pytest.fixture
def samples(prepared_gru):
    return prepared_gru[0]


@pytest.mark.parametrize("second", ["linear", "gru"])
def test_error_compensation_removes_a_planted_bias(second, prepared_gru):
    samples, splitter = prepared_gru
    biased = Planted(6 + 3 * np.sin(2 * np.pi * np.arange(samples.windows.horizon) / 24))

    fitted = Compensated(biased, build_member(second, small("gru", 150), splitter)).fit(samples, 0)

    assert median_error(biased.predict(samples), samples) > 5.9
    assert median_error(fitted.unseen, samples) < 1
    assert median_error(fitted.predictor.predict(samples), samples) < 1


def test_the_error_model_learns_from_unseen_errors_not_from_training_errors(samples):
    second = Planted(0)

    Compensated(Planted(0, unseen_error=4), second).fit(samples, 0)

    assert np.nanmean(second.gaps_seen[0]) == pytest.approx(-4, abs=1e-3)


def test_a_correction_that_only_harms_is_not_applied(samples):
    first = Planted(1)

    fitted = Compensated(first, Planted(9)).fit(samples, 0)

    np.testing.assert_array_equal(fitted.predictor.predict(samples), first.predict(samples))


def test_a_member_on_a_base_learns_what_the_base_leaves_and_adds_it(samples):
    fitted = OnBase(Planted(-7), Linear()).fit(samples, 0)

    assert median_error(fitted.predictor.predict(samples), samples) < 0.5


def test_retuning_stops_at_the_first_attempt_that_beats_the_baseline(samples):
    poor, good, untried = Planted(50), Planted(1), Planted(0)

    assert Retuned((poor, good, untried)).fit(samples, 0).predictor is good
    assert len(poor.gaps_seen) == 1 and not untried.gaps_seen


def test_where_every_attempt_falls_short_the_best_is_kept(samples):
    attempts = Planted(50), Planted(30), Planted(40)

    assert Retuned(attempts).fit(samples, 0).predictor is attempts[1]
