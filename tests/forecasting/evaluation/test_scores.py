import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import mean_pinball_loss, r2_score

from forecasting import backtest
from forecasting.evaluation.metrics import summarise
from forecasting.evaluation.significance import diebold_mariano
from tests.simulated_site import ZONE, local, readings

ACTUAL, MEDIAN = np.array([10.0, 20, 0, 10]), np.array([12.0, 15, 1, 16])


def scored_rows():
    times = pd.date_range("2024-01-01", periods=5, freq="h", tz="UTC")
    quantiles = {f"q{decile}0": np.append(MEDIAN, 99) + decile - 5 for decile in range(1, 10)}
    context = {"site": "a", "origin": times[0], "date": times[0], "time": times, "previous": [11, 10, 20, 0, 10]}
    return pd.DataFrame(quantiles | context | {"actual": np.append(ACTUAL, np.nan)})


def test_scores_match_values_worked_by_hand():
    losses = [mean_pinball_loss(ACTUAL, MEDIAN + decile - 5, alpha=decile / 10) for decile in range(1, 10)]
    assert summarise(scored_rows()) == pytest.approx(
        {
            "pinball": np.mean(losses),
            "mae": 3.5,
            "rmse": 16.5**0.5,
            "mape": 35,
            "wape": 35,
            "r2": r2_score(ACTUAL, MEDIAN),
            "dstat": 75,
            "cover80": 0.5,
            "width80": 8,
            "peak_size_error": 4,
            "peak_time_error_minutes": 120,
        }
    )


@pytest.mark.parametrize("actual", [0.0, np.nan])
def test_undefined_scores_are_missing_and_not_infinite(actual):
    scores = summarise(scored_rows().assign(actual=actual))
    assert np.isnan([scores["mape"], scores["wape"], scores["r2"]]).all()


def test_a_filled_value_is_never_an_actual():
    frame = readings(30)
    frame.loc[frame["time"] == local("2024-02-05 12:00"), "load"] = np.nan
    rows = backtest(frame, "naive", "2024-02-05", 1, timezone=ZONE, load="load")
    assert np.flatnonzero(rows["actual"].isna()).tolist() == [12]


def test_without_overlap_diebold_mariano_is_the_paired_t_test():
    first, second = np.random.default_rng(0).normal([[1.0], [1.4]], 1, (2, 30))
    assert diebold_mariano(first, second) == pytest.approx(tuple(stats.ttest_rel(first, second)))


def test_overlapping_horizons_weaken_the_evidence():
    gaps = 0.3 + np.convolve(np.random.default_rng(0).normal(size=100), np.ones(6) / 6, "valid")
    assert diebold_mariano(gaps, 0 * gaps, overlap=6).p_value > 100 * diebold_mariano(gaps, 0 * gaps).p_value


def test_equal_models_do_not_differ():
    assert diebold_mariano([1, 2, 3], [1, 2, 3]).p_value == 1
