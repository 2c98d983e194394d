import pandas as pd
import pytest

from forecasting.text.tokens import tokenise
from forecasting.text.vocabulary import Vocabulary


def test_forms_of_an_english_word_are_one_token():
    assert tokenise("Halted, halting; HALTS") == ["halt"] * 3


def test_chinese_is_split_into_words_even_without_spaces_around_english():
    assert tokenise("Furnace２明天停产stopped") == ["furnace2", "明天", "停产", "stop"]


def test_the_number_of_a_furnace_and_other_scripts_are_kept():
    assert tokenise("line 2, Öfen, печь") == ["line", "2", "ofen", "печь"]


@pytest.mark.parametrize("text", ["", " \n", "…！🔥"])
def test_text_without_words_has_no_tokens(text):
    assert tokenise(text) == []


def documents(*texts, category=None):
    return pd.DataFrame({"text": texts, "category": category}, dtype="str")


def test_unknown_words_only_shorten_a_vector():
    vocabulary, known = Vocabulary.fit(documents("plant stops", "canteen opens"))
    # Two words and a pair at a quarter; then two more words and two more pairs.
    expected = known[0].toarray() * (2.25 / 4.75) ** 0.5
    assert vocabulary.vectors(documents("plant stops zzyzx 停产")).toarray() == pytest.approx(expected)


def test_word_order_and_category_tell_documents_apart():
    _, vectors = Vocabulary.fit(documents("not shut but open", "not open but shut", "", "", category=[*"aaab"]))
    assert len({tuple(row) for row in vectors.toarray()}) == 4
