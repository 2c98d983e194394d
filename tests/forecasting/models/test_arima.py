import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.arima.model import ARIMA

from forecasting.models.arima import ArimaTerms, choose_terms
from forecasting.recipes.members import build_member
from tests.forecasting.recipes.small_recipes import median_error, prepared, small
from tests.simulated_site import history_of, readings


@pytest.mark.parametrize("terms", [ArimaTerms((0.6, 0.2), 0, (0.4,)), ArimaTerms((-0.3,), 1, (0.5, 0.1)), ArimaTerms()])
def test_forecasts_and_residuals_are_statsmodels(terms):
    series = 5 + np.random.default_rng(0).normal(size=200).cumsum()
    reference = ARIMA(series, order=terms.order, trend="n").filter([*terms.ar, *terms.ma, 1.0])

    np.testing.assert_allclose(terms.forecast(series[None], 12)[0], reference.forecast(12), atol=1e-4)
    np.testing.assert_allclose(terms.residuals(series[None])[0, 50:], reference.resid[50:], atol=1e-4)


@pytest.mark.parametrize(
    ("ar", "differences"), [([1, -1.6, 0.9], 0), ([1, -1.8, 0.8], 1), ([1], 0)], ids=["cycle", "walk", "noise"]
)
def test_the_order_follows_the_data(ar, differences):
    windows = prepared(small("arima"), history_of(readings(120)))[0].windows
    series = lfilter([1], ar, np.random.default_rng(0).normal(size=24 * len(windows) + 168))
    cuts = np.lib.stride_tricks.sliding_window_view(series, 168 + windows.horizon - 1)[::24]
    wanted = np.pad(cuts[:, 168:], ((0, 0), (0, 1)), constant_values=np.nan)

    terms = choose_terms(windows, cuts[:, :168], wanted)

    assert terms.differences == differences
    true = ArimaTerms(tuple(-np.array(ar[1:])))
    errors = [np.nanmean(np.abs(one.forecast(cuts[:, :168], windows.horizon) - wanted)) for one in (terms, true)]
    assert errors[0] < 1.02 * errors[1]
    assert (terms.order == (0, 0, 0)) == (len(ar) == 1)


@pytest.mark.parametrize("name", ["arima", "eemd-arima"])
def test_arima_carries_on_a_lasting_deviation_and_is_scored_on_later_origins_only(name):
    frame = readings(60, noise=0.3)
    frame["load"] += (
        lfilter([1], [1, -0.99], np.random.default_rng(0).normal(0, 1, len(frame))) - 2 * frame["temperature"]
    )
    samples, splitter = prepared(small(name), history_of(frame))

    fitted = build_member("arima", small(name), splitter).fit(samples, 0)

    usual = samples.table.baseline[..., None] + 0 * fitted.unseen
    assert median_error(fitted.unseen, samples) < 0.8 * median_error(usual, samples)
    assert np.isnan(fitted.unseen[:20]).all() and np.isfinite(fitted.unseen[-20:]).all()
    assert len(fitted.predictor.terms) == (5 if name == "eemd-arima" else 1)
