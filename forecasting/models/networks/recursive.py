"""Networks that read their own forecasts back, a block of leads at a time, in training too."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from forecasting.models.networks.fusion import Fusion, silent
from forecasting.models.networks.shape import Shape
from forecasting.models.sizes import Sizes


class Narx(nn.Module):
    """One sigmoid layer over the series' last `delays` values and the exogenous columns."""

    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.shape = shape
        self.delayed = nn.Linear(sizes.delays, sizes.hidden, bias=False)
        self.exogenous = nn.Linear(shape.columns, sizes.hidden)
        self.output = silent(nn.Linear(sizes.hidden, shape.outputs))
        self.direct = silent(nn.Linear(shape.columns, shape.outputs))

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        delays = self.delayed.in_features
        line = pad(past[..., 0], (delays, 0))[:, -delays:]
        drives, directs = (layer(future).split(self.shape.block, dim=1) for layer in (self.exogenous, self.direct))
        outputs = []
        for drive, direct in zip(drives, directs, strict=True):
            # Centred, so that an update of the output weights does not shift every forecast alike.
            outputs.append(self.output(4 * torch.sigmoid(drive + self.delayed(line)[:, None]) - 2) + direct)
            line = torch.cat([line[:, 1:], self.shape.median(outputs[-1]).mean(1, keepdim=True)], dim=1)
        return torch.cat(outputs, dim=1)


class RecursiveLstm(nn.Module):
    """An LSTM that reads the window, and then each of its own forecasts as the next value."""

    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.shape = shape
        self.cell = nn.LSTMCell(1, sizes.hidden)
        self.window = nn.LSTM(shape.channels, sizes.hidden, batch_first=True)
        self.fusion = Fusion(shape, sizes, sizes.hidden)

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        state = tuple(part[0] for part in self.window(past)[1])
        newest, outputs = past[:, -1, :1], []
        for columns in future.split(self.shape.block, dim=1):
            state = self.cell(newest, state)
            outputs.append(self.fusion(state[0], columns))
            newest = self.shape.median(outputs[-1]).mean(1, keepdim=True)
        return torch.cat(outputs, dim=1)
