from statistics import NormalDist

import numpy as np
import pytest

from forecasting.models.blending import Blend
from forecasting.recipes.recipe import DECILES

NORMAL = np.array([NormalDist().inv_cdf(level) for level in DECILES])
ACTUAL = np.random.default_rng(0).normal(size=(200, 24))


def member(bias=0.0, spread=1.0):
    return np.broadcast_to(bias + spread * NORMAL, (*ACTUAL.shape, 9))


def test_a_member_that_does_not_help_gets_no_weight():
    blend = Blend((0.5, 0.5)).updated(np.stack([member(), member(bias=3)]), ACTUAL, DECILES, trust=8)
    assert blend.weights == pytest.approx((1, 0), abs=0.03)


def test_members_that_err_in_opposite_ways_cancel():
    blend = Blend((0.5, 0.5)).updated(np.stack([member(bias=-1), member(bias=3)]), ACTUAL, DECILES, trust=8)
    assert blend.weights == pytest.approx((0.75, 0.25), abs=0.03)


def test_a_member_without_weight_earns_it_back():
    members = np.stack([member(bias=2), member()])[:, :14]
    assert Blend((1.0, 0.0)).updated(members, ACTUAL[:14], DECILES, trust=20).weights[1] > 0.5


def test_intervals_half_as_wide_as_the_errors_are_stretched_twofold():
    blend = Blend((1.0,)).updated(member(spread=0.5)[None], ACTUAL, DECILES, trust=1)
    assert blend.stretch == pytest.approx(2, rel=0.05)


def test_a_member_without_a_forecast_leaves_its_weight_to_the_others():
    members = np.stack([member(bias=1), member(bias=np.nan)])
    np.testing.assert_allclose(Blend((0.3, 0.7)).apply(members, DECILES), member(bias=1), atol=1e-9)
