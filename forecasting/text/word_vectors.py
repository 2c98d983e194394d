"""Word2Vec, learned from the documents before the cut-off, and each origin's text as a sequence of its vectors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forecasting.models.member import Samples
from forecasting.text.tokens import tokenise
from forecasting.text.view import DATED, view_of
from forecasting.windows import Windows

_DIMENSIONS, _CONTEXT = 200, 15
_MOST_WORDS = 20_000
_WORDS_OF_TRAINING = 200_000  # a small corpus is read several times over, up to this many words


@dataclass(frozen=True)
class WordSequences:
    words: tuple[str, ...]
    vectors: np.ndarray  # (V, 200)
    length: int  # T
    lag: int

    @classmethod
    def learn(cls, windows: Windows, length: int, lag: int, seed: int) -> Self:
        """The timeline of training windows ends at the cut-off, and so does the corpus."""
        corpus = _without_stop_words([tokenise(text) for text in windows.timeline.documents["text"]])
        if not (size := sum(map(len, corpus))):
            return cls((), np.zeros((0, _DIMENSIONS), np.float32), 1, lag)
        from gensim.models import Word2Vec

        learned = Word2Vec(
            corpus,
            vector_size=_DIMENSIONS,
            window=_CONTEXT,
            sg=1,
            min_count=1,
            max_final_vocab=_MOST_WORDS,
            epochs=int(np.clip(_WORDS_OF_TRAINING // size, 1, 20)),
            workers=1,  # more would make the result depend on their timing
            seed=seed,
        ).wv
        # Vectors of a small corpus share one large direction, which would hide how the words differ.
        vectors = learned.vectors - learned.vectors.mean(0)
        vectors /= np.sqrt(np.square(vectors).mean(1, keepdims=True)) + 1e-9
        return cls(tuple(learned.index_to_key), vectors, length, lag)

    def __call__(self, samples: Samples) -> dict[str, np.ndarray]:
        """`text` (N, T, 201): the known words of the documents in view, freshest first, each with its freshness."""
        windows = samples.windows
        text = np.zeros((len(windows), self.length, _DIMENSIONS + 1), np.float32)
        if not self.words:
            return {"text": text}
        view, row_of = view_of(windows, self.lag), {word: row for row, word in enumerate(self.words)}
        texts, ages = view.documents["text"].tolist(), np.where(view.age == DATED, 0, view.age)
        filled, read = np.zeros(len(windows), int), set()
        for entry in np.lexsort((-view.document, ages)):
            origin, document = view.origin[entry], view.document[entry]
            if filled[origin] == self.length or (origin, document) in read:
                continue
            read.add((origin, document))
            rows = [row_of[word] for word in tokenise(texts[document]) if word in row_of]
            places = text[origin, filled[origin] :][: len(rows)]
            places[:, :-1], places[:, -1] = self.vectors[rows[: len(places)]], 0.5 ** (ages[entry] - 1.0)
            filled[origin] += len(places)
        return {"text": text}


def _without_stop_words(corpus: list[list[str]]) -> list[list[str]]:
    from gensim.parsing.preprocessing import STOPWORDS

    # The standard list holds words on which a notice turns.
    telling = {"no", "not", "down", "off", "out", "up", "full", "mill", "fire", "whole", "all", "more", "less"}
    stop_words = set(tokenise(" ".join(STOPWORDS - telling))) | set("的了和是在与及或而之也就都这那")
    return [[word for word in words if word not in stop_words] for words in corpus]
