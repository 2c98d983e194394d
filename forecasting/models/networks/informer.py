"""The Informer (Zhou et al., 2021), alone and beside a BiGRU."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from forecasting.models.networks.attention import (
    AttentionLayer,
    Embedding,
    EncoderLayer,
    FeedForward,
    prob_sparse_attention,
)
from forecasting.models.networks.fusion import Fusion
from forecasting.models.networks.recurrent import Reader
from forecasting.models.networks.shape import Shape
from forecasting.models.sizes import Sizes


class Distilling(nn.Module):
    """Halves the tokens between two attention layers."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Conv1d(width, width, 3, padding=1), nn.ELU(), nn.MaxPool1d(3, 2, padding=1))

    def forward(self, tokens: Tensor) -> Tensor:
        return self.body(tokens.transpose(1, 2)).transpose(1, 2)


class InformerBranch(nn.Module):
    """A state for every block of the horizon (B, K, width), in one pass.

    The decoder reads the newest tokens, and then a placeholder for each block that holds only what is known ahead.
    """

    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.shape, self.start = shape, max(1, shape.tokens // 4)
        self.encoder = nn.Sequential(
            Embedding(shape.channels, shape.tokens, sizes.width), EncoderLayer(sizes, prob_sparse_attention)
        )
        for _ in range(sizes.layers):
            self.encoder.extend([Distilling(sizes.width), EncoderLayer(sizes, prob_sparse_attention)])
        self.embedding = Embedding(shape.channels + shape.columns, self.start + shape.blocks, sizes.width)
        self.masked = AttentionLayer(sizes, partial(prob_sparse_attention, causal=True))
        self.cross = AttentionLayer(sizes)
        self.feed_forward = FeedForward(sizes.width)

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        shape = self.shape
        start = pad(past[:, -self.start :], (0, shape.columns))
        tokens = self.embedding(torch.cat([start, pad(shape.by_block(future), (shape.channels, 0))], dim=1))
        placeholders = self.masked(tokens, tokens)[:, self.start :]
        return self.feed_forward(self.cross(placeholders, self.encoder(past)))


class Informer(nn.Module):
    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.informer = InformerBranch(shape, sizes)
        self.fusion = Fusion(shape, sizes, sizes.width)

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        return self.fusion(self.informer(past, future), future)


class InformerBiGru(nn.Module):
    """The Informer reads the whole window and the BiGRU its newer half."""

    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.informer = InformerBranch(shape, sizes)
        self.bigru = Reader(nn.GRU, shape.channels, sizes.hidden, both_ways=True)
        self.fusion = Fusion(shape, sizes, sizes.width + self.bigru.width)

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        distant, local = self.informer(past, future), self.bigru(past[:, past.shape[1] // 2 :])
        return self.fusion(torch.cat([distant, local[:, None].expand(-1, distant.shape[1], -1)], dim=-1), future)
