"""Split English, Chinese and mixed text into words."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

_HAN = re.compile(r"([\u3400-\u4dbf\u4e00-\u9fff]+)")


def tokenise(text: str) -> list[str]:
    """Chinese words by jieba; any other script by scikit-learn's analyser, with Snowball's English stems.

    >>> tokenise("Furnaces STOPPED, 明天停产")
    ['furnac', 'stop', '明天', '停产']
    """
    words: list[str] = []
    for index, run in enumerate(_HAN.split(unicodedata.normalize("NFKC", text))):
        words += _segmenter()(run) if index % 2 else map(_stemmer(), _analyser()(run))
    return words


@cache
def _analyser() -> Callable[[str], list[str]]:
    from sklearn.feature_extraction.text import CountVectorizer

    # Single characters stay: they name the furnace or the line.
    return CountVectorizer(token_pattern=r"[^\W_]+", strip_accents="unicode").build_analyzer()


@cache
def _stemmer() -> Callable[[str], str]:
    import snowballstemmer

    return lru_cache(maxsize=100_000)(snowballstemmer.stemmer("english").stemWord)


@cache
def _segmenter() -> Callable[[str], list[str]]:
    import jieba

    # jieba's own start-up logs to the terminal and unmarshals a cache from the shared temporary folder.
    segmenter = jieba.Tokenizer()
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter.lcut
