"""GRU, BiGRU and LSTM."""

import torch
from torch import Tensor, nn

from forecasting.models.networks.fusion import Fusion
from forecasting.models.networks.shape import Shape
from forecasting.models.sizes import Sizes


class Reader(nn.Module):
    """(B, T, C) to the state after the whole sequence (B, `width`), of both directions where there are two."""

    def __init__(self, cell: type[nn.GRU | nn.LSTM], channels: int, hidden: int, both_ways: bool = False) -> None:
        super().__init__()
        self.layer = cell(channels, hidden, batch_first=True, bidirectional=both_ways)
        self.hidden, self.width = hidden, hidden * (1 + both_ways)

    def forward(self, sequence: Tensor) -> Tensor:
        states = self.layer(sequence)[0]
        return torch.cat([states[:, -1, : self.hidden], states[:, 0, self.hidden :]], dim=-1)


class Gru(nn.Module):
    cell: type[nn.GRU | nn.LSTM] = nn.GRU
    both_ways = False

    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.reader = Reader(self.cell, shape.channels, sizes.hidden, self.both_ways)
        self.fusion = Fusion(shape, sizes, self.reader.width)

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        return self.fusion(self.reader(past), future)


class BiGru(Gru):
    both_ways = True


class Lstm(Gru):
    cell = nn.LSTM
