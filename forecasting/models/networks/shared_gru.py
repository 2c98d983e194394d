"""The improved GRU: each series has a tower of three GRU layers, and all towers share the middle one."""

import torch
from torch import Tensor, nn

from forecasting.models.networks.fusion import Fusion
from forecasting.models.networks.shape import Shape
from forecasting.models.networks.tcn import Tcn, thinned
from forecasting.models.sizes import Sizes


class SeparateGrus(nn.Module):
    """One GRU for each of S series, run as one batch: (S, B, T, D) to (S, B, T, hidden)."""

    def __init__(self, count: int, width: int, hidden: int) -> None:
        super().__init__()

        def drawn(rows: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(count, rows, 3 * hidden).uniform_(-(hidden**-0.5), hidden**-0.5))

        self.hidden = hidden
        self.input_weight, self.input_bias = drawn(width), drawn(1)
        self.state_weight, self.state_bias = drawn(hidden), drawn(1)

    def forward(self, towers: Tensor) -> Tensor:
        drives = torch.baddbmm(self.input_bias, towers.flatten(1, 2), self.input_weight).unflatten(1, towers.shape[1:3])
        state, states, parts = towers.new_zeros(*towers.shape[:2], self.hidden), [], [2 * self.hidden, self.hidden]
        for drive in drives.unbind(2):
            gates, new = drive.split(parts, dim=-1)
            held_gates, held = torch.baddbmm(self.state_bias, state, self.state_weight).split(parts, dim=-1)
            reset, update = (gates + held_gates).sigmoid().chunk(2, dim=-1)
            state = torch.lerp(new.addcmul(reset, held).tanh(), state, update)
            states.append(state)
        return torch.stack(states, dim=2)


class TcnSharedGru(nn.Module):
    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.series, count = list(shape.series), len(shape.series)
        self.embeddings = nn.ModuleList(nn.Linear(channels, sizes.width) for channels in shape.series)
        self.tcn = Tcn(sizes.width)
        self.front = SeparateGrus(count, sizes.width, sizes.hidden)
        self.shared = nn.GRU(sizes.hidden, sizes.hidden, batch_first=True)
        self.back = SeparateGrus(count, sizes.hidden, sizes.hidden)
        self.fusion = Fusion(shape, sizes, count * sizes.hidden)

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        series = past.split(self.series, dim=-1)
        towers = torch.stack([embed(channels) for embed, channels in zip(self.embeddings, series, strict=True)])
        towers = self.front(thinned(self.tcn(towers)))
        towers = self.back(self.shared(towers.flatten(0, 1))[0].view_as(towers))
        return self.fusion(towers[:, :, -1].transpose(0, 1).flatten(1), future)
