"""A Transformer encoder: alone, beside an LSTM, before one and after one."""

import torch
from torch import Tensor, nn

from forecasting.models.networks.attention import Embedding, EncoderLayer
from forecasting.models.networks.fusion import Fusion
from forecasting.models.networks.recurrent import Reader
from forecasting.models.networks.shape import Shape
from forecasting.models.sizes import Sizes


def encoder(channels: int, shape: Shape, sizes: Sizes) -> nn.Module:
    """(B, T, channels) to (B, T, width)."""
    layers = (EncoderLayer(sizes) for _ in range(sizes.layers))
    return nn.Sequential(Embedding(channels, shape.tokens, sizes.width), *layers)


class Transformer(nn.Module):
    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.encoder = encoder(shape.channels, shape, sizes)
        self.fusion = Fusion(shape, sizes, sizes.width)

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        return self.fusion(self.encoder(past)[:, -1], future)


class TransformerBesideLstm(nn.Module):
    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.encoder = encoder(shape.channels, shape, sizes)
        self.lstm = Reader(nn.LSTM, shape.channels, sizes.hidden)
        self.fusion = Fusion(shape, sizes, sizes.width + sizes.hidden)

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        return self.fusion(torch.cat([self.encoder(past)[:, -1], self.lstm(past)], dim=-1), future)


class TransformerThenLstm(nn.Module):
    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.encoder = encoder(shape.channels, shape, sizes)
        self.lstm = Reader(nn.LSTM, sizes.width, sizes.hidden)
        self.fusion = Fusion(shape, sizes, sizes.hidden)

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        return self.fusion(self.lstm(self.encoder(past)), future)


class LstmThenTransformer(nn.Module):
    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.lstm = nn.LSTM(shape.channels, sizes.hidden, batch_first=True)
        self.encoder = encoder(sizes.hidden, shape, sizes)
        self.fusion = Fusion(shape, sizes, sizes.width)

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        return self.fusion(self.encoder(self.lstm(past)[0])[:, -1], future)
