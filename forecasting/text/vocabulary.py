"""Documents as sparse vectors of their words, their pairs of words and their category."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from forecasting.text.tokens import tokenise

_MOST_TERMS = 20_000
_PAIR_WEIGHT = 0.5  # pairs tell "not shut" from "shut", but are rarer than words and easier to memorise
_NO_CATEGORY = "<>"  # it weighs nothing, and keeps a vocabulary from being empty


@dataclass(frozen=True)
class Vocabulary:
    """No document counts as shorter than the `shortest` in training, or a lone "tomorrow" would weigh as a notice."""

    terms: tuple[str, ...]
    shortest: float

    @classmethod
    def fit(cls, documents: pd.DataFrame) -> tuple[Self, sparse.csr_matrix]:
        """The vocabulary of these documents, and their vectors."""
        counter = CountVectorizer(analyzer=iter, max_features=_MOST_TERMS)
        terms, lengths = _weighted_terms(documents, counter)
        vocabulary = cls(tuple(counter.get_feature_names_out()), float(lengths.min()))
        return vocabulary, vocabulary._scaled(terms, lengths)

    def vectors(self, documents: pd.DataFrame) -> sparse.csr_matrix:
        """(D, V) of length one, less the share of unknown terms and what a short document lacks."""
        return self._scaled(*_weighted_terms(documents, CountVectorizer(analyzer=iter, vocabulary=self.terms)))

    def _scaled(self, terms: sparse.csr_matrix, lengths: np.ndarray) -> sparse.csr_matrix:
        return sparse.diags(1 / np.maximum(lengths, self.shortest)) @ terms


def _weighted_terms(documents: pd.DataFrame, counter: CountVectorizer) -> tuple[sparse.csr_matrix, np.ndarray]:
    """(D, V) and (D,) lengths, which count unknown terms too."""
    squared_lengths = []

    def terms() -> Iterator[list[str]]:
        for text, category in zip(documents["text"], documents["category"].fillna(""), strict=True):
            tokens = tokenise(text)
            words = {*tokens, f"<{'-'.join(category.lower().split())}>"}
            pairs = set(map(" ".join, pairwise(tokens)))
            squared_lengths.append(max(len(words) - (_NO_CATEGORY in words) + _PAIR_WEIGHT**2 * len(pairs), 1))
            yield sorted(words | pairs)

    present = counter.fit_transform(terms())
    weights = [_PAIR_WEIGHT if " " in term else float(term != _NO_CATEGORY) for term in counter.get_feature_names_out()]
    return present @ sparse.diags(weights), np.sqrt(squared_lengths)
