"""Documents as sparse vectors of their words, their pairs of words and their category."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from forecasting.text.tokens import tokenise

_MOST_TERMS = 20_000
_PAIR_WEIGHT = 0.5  # pairs tell "not shut" from "shut", but are rarer than words and easier to memorise


@dataclass(frozen=True)
class Vocabulary:
    terms: tuple[str, ...]

    @classmethod
    def fit(cls, documents: pd.DataFrame) -> tuple[Self, sparse.csr_matrix]:
        """The vocabulary of these documents, and their vectors."""
        counter = CountVectorizer(analyzer=_terms, binary=True, max_features=_MOST_TERMS)
        present = counter.fit_transform(_rows(documents))
        vocabulary = cls(tuple(counter.get_feature_names_out()))
        return vocabulary, vocabulary._weigh(present)

    def vectors(self, documents: pd.DataFrame) -> sparse.csr_matrix:
        """(D, V) of length one. Unknown words count for nothing."""
        counter = CountVectorizer(analyzer=_terms, binary=True, vocabulary=self.terms)
        return self._weigh(counter.transform(_rows(documents)))

    def _weigh(self, present: sparse.csr_matrix) -> sparse.csr_matrix:
        return normalize(present @ sparse.diags([_PAIR_WEIGHT if " " in term else 1.0 for term in self.terms]))


def _rows(documents: pd.DataFrame) -> Iterable[tuple[str, str]]:
    return zip(documents["text"].fillna(""), documents["category"].fillna(""), strict=True)


def _terms(document: tuple[str, str]) -> list[str]:
    text, category = document
    words = tokenise(text)
    return [*words, *map(" ".join, pairwise(words)), f"<{'-'.join(category.lower().split())}>"]
