"""A convolution, a recurrent layer in both directions, and attention over its states."""

from torch import Tensor, nn

from forecasting.models.networks.fusion import Fusion
from forecasting.models.networks.shape import Shape
from forecasting.models.sizes import Sizes


class CnnBiGruAttention(nn.Module):
    cell: type[nn.GRU | nn.LSTM] = nn.GRU

    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        self.convolution = nn.Sequential(
            nn.Conv1d(shape.channels, sizes.width, 3, padding=1), nn.ReLU(), nn.MaxPool1d(2, ceil_mode=True)
        )
        self.recurrent = self.cell(sizes.width, sizes.hidden, batch_first=True, bidirectional=True)
        self.relevance = nn.Sequential(nn.Linear(2 * sizes.hidden, sizes.hidden), nn.Tanh(), nn.Linear(sizes.hidden, 1))
        self.fusion = Fusion(shape, sizes, 2 * sizes.hidden)

    def forward(self, past: Tensor, future: Tensor) -> Tensor:
        states = self.recurrent(self.convolution(past.transpose(1, 2)).transpose(1, 2))[0]
        return self.fusion((self.relevance(states).softmax(1) * states).sum(1), future)


class CnnBiLstmAttention(CnnBiGruAttention):
    cell = nn.LSTM
