"""What a sequence network is given, and what it gives back.

`forward(past, future)` takes B samples of T tokens with C channels, oldest first, and of H leads with F columns that
are known at the origin. It returns (B, H, O). Channel 0 of `past` is the series that is being continued.
"""

from dataclasses import dataclass, field

from torch import Tensor
from torch.nn.functional import avg_pool2d


@dataclass(frozen=True)
class Shape:
    tokens: int  # T
    series: tuple[int, ...]  # how many of the C channels belong to each series
    horizon: int  # H
    columns: int  # F
    outputs: int  # O
    parts: int = 1  # the first outputs, which sum to the median
    block: int = 1  # leads that a decoder takes at a time
    extra: dict[str, tuple[int, ...]] = field(default_factory=dict)  # further arguments of `forward`, without B

    @property
    def channels(self) -> int:
        return sum(self.series)

    @property
    def blocks(self) -> int:
        """K"""
        return -(-self.horizon // self.block)

    def median(self, outputs: Tensor) -> Tensor:
        return outputs[..., : self.parts].sum(-1)

    def by_block(self, leads: Tensor) -> Tensor:
        """(B, H, D) averaged to (B, K, D)."""
        return avg_pool2d(leads, (self.block, 1), ceil_mode=True)

    def by_lead(self, blocks: Tensor) -> Tensor:
        """(B, K, D) repeated to (B, H, D)."""
        return blocks[:, :, None].expand(-1, -1, self.block, -1).flatten(1, 2)[:, : self.horizon]
