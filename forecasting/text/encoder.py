"""A pretrained sentence encoder, which knows that a walkout is a strike. It needs the `encoder` extra."""

import os
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from forecasting.errors import InputError

SOURCE_VARIABLE = "WATTCAST_TEXT_ENCODER"
_BATCH, _MOST_TOKENS = 32, 128
_REMEMBERED = 20_000

# Each forecast replays the origins before it, and so meets the same documents again.
_embeddings: dict[tuple[str, str], np.ndarray] = {}


@dataclass(frozen=True)
class SentenceEncoder:
    """`source` is a name on Hugging Face, or a folder."""

    source: str
    centre: np.ndarray

    @classmethod
    def fit(cls, source: str, texts: list[str]) -> tuple[Self, np.ndarray]:
        embeddings = _embed(source, texts)
        encoder = cls(source, embeddings.mean(0))
        return encoder, _unit(embeddings - encoder.centre)

    def vectors(self, texts: list[str]) -> np.ndarray:
        """(D, E) of length one."""
        return _unit(_embed(self.source, texts) - self.centre)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)


def _embed(source: str, texts: list[str]) -> np.ndarray:
    import torch

    if len(_embeddings) > _REMEMBERED:
        _embeddings.clear()
    new = sorted({text for text in texts if (source, text) not in _embeddings}, key=lambda text: (len(text), text))
    for start in range(0, len(new), _BATCH):
        (tokeniser, network), batch = _load(source), new[start : start + _BATCH]
        tokens = tokeniser(batch, padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")
        with torch.inference_mode():
            sums = (network(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1)
        _embeddings.update(zip(((source, text) for text in batch), _unit(sums.float().numpy()), strict=True))
    return np.stack([_embeddings[source, text] for text in texts])


@cache
def _load(source: str) -> tuple[Any, Any]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils.logging import disable_progress_bar
    except ImportError:
        raise InputError(
            'The sentence encoder is not installed. In the Wattcast folder, run: pip install ".[encoder]"'
        ) from None
    disable_progress_bar()
    try:
        options = {"trust_remote_code": False}
        return AutoTokenizer.from_pretrained(source, **options), AutoModel.from_pretrained(source, **options).eval()
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not load the sentence encoder {source!r}: {error} Correct or unset {SOURCE_VARIABLE}, and retrain."
        ) from None
