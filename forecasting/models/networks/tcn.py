"""A temporal convolutional network (Bai et al., 2018), and the plain GRU behind one."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from forecasting.models.networks.fusion import Fusion
from forecasting.models.networks.recurrent import Reader
from forecasting.models.networks.shape import Shape
from forecasting.models.sizes import Sizes

DILATIONS = (1, 2, 4)
STRIDE = 3  # each output has seen eight tokens, so a recurrent layer need not read them all


class Tcn(nn.Module):
    """Residual, dilated, causal convolutions of two taps over (..., T, width)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # At these sizes a product with shifted copies is several times faster than Conv1d.
        self.taps = nn.ModuleList(nn.Linear(2 * width, width) for _ in DILATIONS)

    def forward(self, tokens: Tensor) -> Tensor:
        for dilation, taps in zip(DILATIONS, self.taps, strict=True):
            earlier = pad(tokens, (0, 0, dilation, 0))[..., :-dilation, :]
            tokens = tokens + taps(torch.cat([earlier, tokens], dim=-1)).relu()
        return tokens


def thinned(tokens: Tensor) -> Tensor:
    """Every few tokens, ending with the newest."""
    return tokens[..., (tokens.shape[-2] - 1) % STRIDE :: STRIDE, :]


class TcnGru(nn.Module):
    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.tcn = nn.Sequential(nn.Linear(shape.channels, sizes.width), Tcn(sizes.width))
        self.gru = Reader(nn.GRU, sizes.width, sizes.hidden)
        self.fusion = Fusion(shape, sizes, sizes.hidden)

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        return self.fusion(self.gru(thinned(self.tcn(past))), future)
