from pkgutil import resolve_name

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from forecasting.models.networks.recurrent import Reader
from forecasting.models.networks.recursive import Narx, RecursiveLstm
from forecasting.models.networks.shape import Shape
from forecasting.models.networks.shared_gru import SeparateGrus, TcnSharedGru
from forecasting.models.networks.tcn import Tcn, thinned
from forecasting.models.sizes import Sizes
from forecasting.recipes.names import NETWORKS

SHAPE = Shape(tokens=13, series=(3, 2), horizon=7, columns=4, outputs=5, parts=2, block=3)
NUMERIC = {name: path for name, path in NETWORKS.items() if not name.startswith("text")}


@pytest.fixture(autouse=True)
def seeded():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        yield


def awake(kind, shape=SHAPE):
    """Output layers start at zero, which would hide what lies behind them."""
    network = kind(shape, Sizes(width=8, hidden=6, heads=2)).eval()
    for weights in network.parameters():
        if not weights.any():
            nn.init.normal_(weights, std=0.3)
    return network


def batch(shape=SHAPE):
    return torch.randn(4, shape.tokens, shape.channels), torch.randn(4, shape.horizon, shape.columns)


@pytest.mark.parametrize("path", NUMERIC.values(), ids=list(NUMERIC))
def test_every_weight_and_the_newest_token_reach_a_forecast_that_is_the_same_in_any_batch(path):
    network, (past, future) = awake(resolve_name(path)), batch()

    outputs = network(past.requires_grad_(), future)
    outputs.square().sum().backward()

    assert outputs.shape == (4, 7, 5)
    assert past.grad[:, -1, 0].all()
    # A softmax ignores a bias that all its scores share.
    unused = {name for name, weights in network.named_parameters() if not weights.grad.any()}
    assert unused <= {"relevance.2.bias"}
    assert_close(network(past[2:3], future[2:3]), outputs[2:3], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("path", NUMERIC.values(), ids=list(NUMERIC))
def test_one_token_and_one_lead_are_enough(path):
    shape = Shape(tokens=1, series=(1,), horizon=1, columns=1, outputs=2)

    assert awake(resolve_name(path), shape)(*batch(shape)).shape == (4, 1, 2)


def test_the_tcn_is_causal_and_sees_eight_tokens():
    tokens = torch.randn(1, 30, 16, requires_grad=True)

    Tcn(16)(tokens)[0, 20].sum().backward()

    assert tokens.grad[0].any(dim=1).nonzero().flatten().tolist() == list(range(13, 21))


def test_thinning_keeps_the_newest_token():
    assert thinned(torch.arange(8)[:, None]).flatten().tolist() == [1, 4, 7]


def test_a_reader_in_both_directions_gives_each_directions_final_state():
    reader, sequence = Reader(nn.GRU, 3, 5, both_ways=True), torch.randn(2, 9, 3)

    assert_close(reader(sequence), torch.cat(list(reader.layer(sequence)[1]), dim=-1))


def test_separate_grus_equal_one_of_torchs_for_each_series():
    grus, towers = SeparateGrus(3, 4, 5), torch.randn(3, 2, 6, 4)
    for index in range(3):
        single = nn.GRU(4, 5, batch_first=True)
        single.load_state_dict(
            {
                "weight_ih_l0": grus.input_weight[index].T,
                "weight_hh_l0": grus.state_weight[index].T,
                "bias_ih_l0": grus.input_bias[index, 0],
                "bias_hh_l0": grus.state_bias[index, 0],
            }
        )
        assert_close(grus(towers)[index], single(towers[index])[0])


def test_towers_stay_apart_and_share_only_the_middle_layers_weights():
    network, (past, future), ends = awake(TcnSharedGru), batch(), []
    network.back.register_forward_hook(lambda *call: ends.append(call[-1]))
    network(past.requires_grad_(), future)

    for tower, own in enumerate(([0, 1, 2], [3, 4])):
        wrt = [past, network.front.input_weight, network.shared.weight_hh_l0]
        of_past, of_front, of_shared = torch.autograd.grad(ends[0][tower].sum(), wrt, retain_graph=True)
        assert of_past.any(0).any(0).nonzero().flatten().tolist() == own
        assert of_front[tower].any() and not of_front[1 - tower].any()
        assert of_shared.any()


@pytest.mark.parametrize("kind", [Narx, RecursiveLstm])
def test_a_recursive_network_feeds_its_forecast_forward_and_never_back(kind):
    network, (past, future) = awake(kind), batch()
    changed = future.clone()
    changed[:, 3] += 3

    moved = (network(past, changed) != network(past, future)).any(-1).any(0)

    assert moved.tolist() == [False, False, False, True, False, False, True]


def test_narx_reads_only_its_delays_of_the_series():
    network, (past, future) = awake(Narx), batch()

    network(past.requires_grad_(), future).sum().backward()

    assert past.grad.any(0).nonzero().tolist() == [[token, 0] for token in range(8, 13)]
