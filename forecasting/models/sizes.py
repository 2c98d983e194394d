"""How large a sequence network is, and how long it trains. The defaults suit a CPU."""

from dataclasses import dataclass, fields

from forecasting.errors import InputError

_LIMITS = {"dropout": (0, 0.9), "learning_rate": (1e-6, 1), "weight_decay": (0, 100), "folds": (2, 20)}
_COUNT_LIMITS = (1, 100_000)


@dataclass(frozen=True)
class Sizes:
    width: int = 32  # of attention, convolutions and the fusing perceptron
    hidden: int = 32  # of recurrent layers
    heads: int = 4
    layers: int = 1  # of the Transformer; the Informer has one more, to distil between them
    delays: int = 5  # of its own output that NARX reads
    dropout: float = 0.1
    tokens: int = 20  # the window is pooled to this many, the newest being single steps
    blocks: int = 12  # the horizon is decoded in this many
    folds: int = 3  # one network a fold; the forecast is their mean
    updates: int = 200  # of each network
    batch_size: int = 24
    learning_rate: float = 0.01
    weight_decay: float = 0.3

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            low, high = _LIMITS.get(name, _COUNT_LIMITS)
            if not low <= getattr(self, name) <= high:
                raise InputError(f"sizes.{name} is {getattr(self, name)}. Give a value from {low} to {high}.")
        if self.width % self.heads:
            raise InputError(f"sizes.width ({self.width}) must be a multiple of sizes.heads ({self.heads}).")
