"""The perceptron that ends most networks."""

from torch import Tensor, nn

from forecasting.models.networks.shape import Shape
from forecasting.models.sizes import Sizes


class Fusion(nn.Module):
    """Joins an encoder's state, (B, D) or one a block (B, K, D), with each lead's columns (B, H, F), to (B, H, O)."""

    def __init__(self, shape: Shape, sizes: Sizes, state_width: int) -> None:
        super().__init__()
        self.shape = shape
        self.state = nn.Sequential(nn.Dropout(sizes.dropout), nn.Linear(state_width, sizes.width))
        self.columns = nn.Linear(shape.columns, sizes.width)
        self.body = nn.Sequential(
            nn.SiLU(), nn.Linear(sizes.width, sizes.width), nn.SiLU(), silent(nn.Linear(sizes.width, shape.outputs))
        )
        self.direct = silent(nn.Linear(shape.columns, shape.outputs))

    def forward(self, state: Tensor, future: Tensor) -> Tensor:
        state = self.state(state)
        state = state[:, None] if state.ndim == 2 else self.shape.by_lead(state)
        return self.body(state + self.columns(future)) + self.direct(future)


def silent(layer: nn.Linear) -> nn.Linear:
    """An output layer that starts at zero, so that training starts from the baseline."""
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
