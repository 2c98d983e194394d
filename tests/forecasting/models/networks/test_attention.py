import math

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention
from torch.testing import assert_close

from forecasting.models.networks.attention import Embedding, full_attention, prob_sparse_attention
from forecasting.models.networks.informer import InformerBranch
from forecasting.models.networks.shape import Shape
from forecasting.models.sizes import Sizes


def drawn(length=40):
    return torch.randn(3, 2, 4, length, 8, generator=torch.Generator().manual_seed(0))


def test_full_attention_is_torchs():
    assert_close(full_attention(*drawn()), scaled_dot_product_attention(*drawn()))


@pytest.mark.parametrize("causal", [False, True])
def test_prob_sparse_attention_is_full_attention_when_every_query_is_kept(causal):
    sparse = prob_sparse_attention(*drawn(), factor=100, causal=causal)

    assert_close(sparse, scaled_dot_product_attention(*drawn(), is_causal=causal))


def test_only_the_sharpest_queries_attend_and_the_rest_take_the_mean():
    queries, keys, values = drawn()
    sharp = torch.zeros(40, dtype=torch.bool)
    sharp[3 : 3 + math.ceil(2 * math.log(40))] = True
    queries = queries * torch.where(sharp, 5, 0.01)[:, None]

    sparse = prob_sparse_attention(queries, keys, values, factor=2)

    assert_close(sparse[:, :, sharp], scaled_dot_product_attention(queries, keys, values)[:, :, sharp])
    assert_close(sparse[:, :, ~sharp], values.mean(2, keepdim=True).expand(-1, -1, 32, -1))


def test_masked_prob_sparse_attention_takes_no_value_from_a_later_token():
    queries, keys, values = drawn()
    changed = values.clone()
    changed[:, :, 25:] += 10

    before, after = (prob_sparse_attention(queries, keys, one, causal=True) for one in (values, changed))

    assert_close(before[:, :, :25], after[:, :, :25])
    assert not torch.allclose(before[:, :, 25:], after[:, :, 25:])


def test_positions_are_the_transformers_sines_and_cosines():
    expected = [math.sin(3), math.cos(3), math.sin(3 / 100), math.cos(3 / 100)]

    assert_close(Embedding(1, 5, 4).positions[3], torch.tensor(expected))


@pytest.mark.parametrize(("layers", "left"), [(1, 12), (3, 3)])
def test_each_distilling_layer_halves_the_tokens(layers, left):
    informer = InformerBranch(Shape(24, (2,), 6, 3, 1), Sizes(layers=layers))

    assert informer.encoder(torch.ones(1, 24, 2)).shape == (1, left, 32)


def test_the_generative_decoder_gives_the_whole_horizon_in_one_pass():
    informer, passes = InformerBranch(Shape(24, (2,), 48, 3, 1), Sizes()), []
    informer.masked.register_forward_hook(lambda _, tokens, __: passes.append(tokens[0].shape[1]))

    states = informer(torch.ones(1, 24, 2), torch.ones(1, 48, 3))

    assert states.shape == (1, 48, 32)
    assert passes == [6 + 48]
