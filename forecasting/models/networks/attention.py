"""Full and ProbSparse attention, and the layers that the Transformer and the Informer share.

Queries, keys and values are (B, heads, tokens, D).
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from forecasting.models.sizes import Sizes

Attend = Callable[[Tensor, Tensor, Tensor], Tensor]
SAMPLING_FACTOR = 3.0


def full_attention(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return _scores(queries, keys).softmax(-1) @ values


def prob_sparse_attention(
    queries: Tensor, keys: Tensor, values: Tensor, factor: float = SAMPLING_FACTOR, causal: bool = False
) -> Tensor:
    """Only the `factor` ln T queries whose scores are furthest from uniform attend; the rest take the values' mean.

    Sparsity is measured on as many keys. They are evenly spaced, not random, so that a forecast is repeatable.
    """
    length = keys.shape[-2]
    kept = min(length, max(1, math.ceil(factor * math.log(length))))
    positions = torch.arange(length, device=keys.device)
    with torch.no_grad():
        sampled = _scores(queries, keys[..., (positions[:kept] + 1) * length // kept - 1, :])
        active = (sampled.amax(-1) - sampled.mean(-1)).topk(kept, sorted=False).indices[..., None]
    rows = active.expand(-1, -1, -1, queries.shape[-1])
    scores = _scores(queries.gather(2, rows), keys)
    if causal:
        scores, lazy = scores.masked_fill(positions > active, -math.inf), values.cumsum(-2) / (positions[:, None] + 1)
    else:
        lazy = values.mean(-2, keepdim=True).expand_as(values)
    return lazy.scatter(2, rows, scores.softmax(-1) @ values)


def _scores(queries: Tensor, keys: Tensor) -> Tensor:
    return queries @ keys.transpose(-1, -2) / math.sqrt(queries.shape[-1])


class Embedding(nn.Module):
    """(B, T, C) to (B, T, width), with sinusoidal positions."""

    positions: Tensor

    def __init__(self, channels: int, tokens: int, width: int) -> None:
        super().__init__()
        self.values = nn.Linear(channels, width)
        index = torch.arange(width)
        angles = torch.arange(tokens)[:, None] / 10_000 ** (2 * (index // 2) / width)
        self.register_buffer("positions", torch.where(index % 2 == 0, angles.sin(), angles.cos()), persistent=False)

    def forward(self, sequence: Tensor) -> Tensor:
        return self.values(sequence) + self.positions


class AttentionLayer(nn.Module):
    """Multi-head attention of `tokens` to `memory`, added to them and normalised."""

    def __init__(self, sizes: Sizes, attend: Attend = full_attention) -> None:
        super().__init__()
        self.heads, self.attend = sizes.heads, attend
        self.queries = nn.Linear(sizes.width, sizes.width)
        self.keys_and_values = nn.Linear(sizes.width, 2 * sizes.width)
        self.output = nn.Linear(sizes.width, sizes.width)
        self.norm = nn.LayerNorm(sizes.width)

    def forward(self, tokens: Tensor, memory: Tensor) -> Tensor:
        projected = (self.queries(tokens), *self.keys_and_values(memory).chunk(2, dim=-1))
        attended = self.attend(*(part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in projected))
        return self.norm(tokens + self.output(attended.transpose(1, 2).flatten(2)))


class EncoderLayer(nn.Module):
    """Self-attention, then a feed-forward layer."""

    def __init__(self, sizes: Sizes, attend: Attend = full_attention) -> None:
        super().__init__()
        self.attention = AttentionLayer(sizes, attend)
        self.feed_forward = FeedForward(sizes.width)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.feed_forward(self.attention(tokens, tokens))


class FeedForward(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))
        self.norm = nn.LayerNorm(width)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.norm(tokens + self.body(tokens))
