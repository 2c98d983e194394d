import numpy as np
import pandas as pd
import pytest

from assets.settings.training import TrainingSettings
from assets.training.promotion import judge
from assets.training.validation import choose_cutoff
from forecasting.timeline import grid_of
from forecasting.track import Track
from tests.simulated_site import QUANTILES, history_of, local, readings

LUCKY = [5, 15] * 6 + [5, 11]  # 3% better than a steady 10, by chance


def missing_by(errors, start="2024-01-01"):
    """All deciles are the same, so the pinball loss is half the error."""
    origins = pd.date_range(start, periods=len(errors), tz="UTC")
    return pd.DataFrame({"origin": origins, "time": origins, "actual": errors} | dict.fromkeys(QUANTILES, 0.0))


@pytest.mark.parametrize(
    ("errors", "same_recipe", "promoted", "reason"),
    [
        ([4, 14] * 7, False, True, "margin"),
        ([9.8, 9.7] * 7, False, True, "Diebold-Mariano"),
        (LUCKY, False, False, "luck"),
        ([10] * 14, False, False, "not better"),
        (LUCKY, True, True, "not worse"),
        ([10] * 14, True, True, "not worse"),
        ([10.1] * 14, True, False, "is worse"),
        ([np.nan] * 14, True, False, "no held-out origin"),
    ],
)
def test_a_challenger_must_be_clearly_better_and_a_fresh_fit_only_not_worse(errors, same_recipe, promoted, reason):
    verdict = judge(missing_by(errors), missing_by([10] * 14), same_recipe, TrainingSettings())
    assert verdict.promoted == promoted
    assert reason in verdict.reason


@pytest.mark.parametrize(("significance", "promoted"), [(0.8, False), (0.9, True)])
def test_a_small_gain_wins_only_if_its_p_value_is_below_the_significance(significance, promoted):
    # The gain is 0.29 with a standard error of 1.34: a two-sided p-value of 0.83.
    verdict = judge(missing_by(LUCKY), missing_by([10] * 14), False, TrainingSettings(significance=significance))
    assert verdict.promoted == promoted


def test_only_origins_that_both_were_scored_on_count():
    verdict = judge(missing_by([0, 0, 12, 12]), missing_by([10, 10], start="2024-01-03"), True, TrainingSettings())
    assert (verdict.promoted, verdict.origins) == (False, 2)
    assert (verdict.candidate_pinball, verdict.champion_pinball) == pytest.approx((6, 5))


@pytest.mark.parametrize(
    ("days", "champion_cutoff", "expected"),
    [
        (84, None, "2024-03-18"),
        (30, None, "2024-02-01"),
        (84, "2024-03-11", "2024-03-18"),
        (84, "2024-03-24", "2024-03-28"),
    ],
)
def test_two_weeks_are_held_out_but_fewer_when_young_or_when_the_champion_is_newer(days, champion_cutoff, expected):
    history = history_of(readings(days))
    now = history.readings["time"].max() + pd.Timedelta(hours=1)
    cutoff = choose_cutoff(history, grid_of(history, Track()), now, 14, champion_cutoff and local(champion_cutoff))
    assert cutoff == local(expected)
