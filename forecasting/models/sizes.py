"""How large a sequence network is, and how long it trains."""

from dataclasses import dataclass

from forecasting.errors import InputError
from forecasting.models.setting import check_settings, setting


@dataclass(frozen=True)
class Sizes:
    """The sizes of a recipe's networks. The defaults suit a CPU."""

    width: int = setting(32, "Of attention, convolutions and the fusing perceptron.", (1, 2_048))
    hidden: int = setting(32, "Units in a recurrent layer, and in NARX.", (1, 2_048))
    heads: int = setting(4, "Of attention; they must divide the width.", (1, 64))
    layers: int = setting(1, "Of the Transformer. The Informer has one more, and distils between them.", (1, 12))
    delays: int = setting(5, "Earlier values that NARX reads.", (1, 1_000))
    dropout: float = setting(0.1, "The share of the encoder's state that is dropped in training.", (0, 0.9))
    tokens: int = setting(20, "The window is pooled to this many steps, the newest being single ones.", (1, 5_000))
    blocks: int = setting(12, "The horizon is decoded in this many blocks of leads.", (1, 5_000))
    folds: int = setting(3, "Networks, each leaving out other origins. The forecast is their mean.", (2, 20))
    updates: int = setting(300, "The most optimiser steps for each network.", (1, 1_000_000))
    batch_size: int = setting(24, "Origins in an optimiser step.", (1, 2_048))
    learning_rate: float = setting(0.008, "At its peak.", (1e-6, 1))
    weight_decay: float = setting(0.3, "Of AdamW.", (0, 100))
    text_lag: int = setting(0, "Days, or longer steps, by which text-cnn-bigru holds documents back.", (0, 1_000))
    text_words: int = setting(96, "Words of the newest documents that text-cnn-bigru reads.", (1, 5_000))

    def __post_init__(self) -> None:
        check_settings(self, "sizes")
        if self.width % self.heads:
            raise InputError(f"sizes.width ({self.width}) must be a multiple of sizes.heads ({self.heads}).")
