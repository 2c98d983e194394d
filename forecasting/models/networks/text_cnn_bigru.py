"""An Inception CNN over the series and another over the text, their features joined end to end for a BiGRU."""

import torch
from torch import Tensor, nn

from forecasting.models.member import Samples
from forecasting.models.networks.fusion import Fusion
from forecasting.models.networks.recurrent import Reader
from forecasting.models.networks.shape import Shape
from forecasting.models.sizes import Sizes
from forecasting.text.word_vectors import WordSequences

_KERNELS = (1, 3, 5)
_TEXT_POSITIONS = 2


class Inception(nn.Module):
    """Parallel convolutions of several lengths and a pooling branch, each behind a narrowing 1 x 1 convolution.

    (B, T, C) to (B, 4 x `filters`, T).
    """

    def __init__(self, channels: int, filters: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(channels, filters * (len(_KERNELS) + 1))
        self.branches = nn.ModuleList(
            [*(nn.Conv1d(filters, filters, size, padding="same") for size in _KERNELS), nn.MaxPool1d(3, 1, padding=1)]
        )

    def forward(self, sequence: Tensor) -> Tensor:
        parts = self.narrow(sequence).transpose(1, 2).chunk(len(self.branches), dim=1)
        return torch.cat([branch(part) for branch, part in zip(self.branches, parts, strict=True)], dim=1).relu()


class TextCnnBiGru(nn.Module):
    def __init__(self, shape: Shape, sizes: Sizes) -> None:
        super().__init__()
        filters = -(-sizes.width // (len(_KERNELS) + 1))
        self.series = nn.Sequential(Inception(shape.channels, filters), nn.MaxPool1d(2, ceil_mode=True))
        self.text = nn.Sequential(
            Inception(shape.extra["text"][-1], filters),
            nn.AdaptiveMaxPool1d(_TEXT_POSITIONS),
            nn.Dropout(sizes.dropout),
        )
        self.reader = Reader(nn.GRU, filters * (len(_KERNELS) + 1), sizes.hidden, both_ways=True)
        self.fusion = Fusion(shape, sizes, self.reader.width)

    @staticmethod
    def learn_inputs(samples: Samples, sizes: Sizes, seed: int) -> WordSequences:
        return WordSequences.learn(samples.windows, sizes.text_words, sizes.text_lag, seed)

    def forward(self, past: Tensor, future: Tensor, text: Tensor) -> Tensor:
        joined = torch.cat([self.text(text), self.series(past)], dim=-1)
        return self.fusion(self.reader(joined.transpose(1, 2)), future)
