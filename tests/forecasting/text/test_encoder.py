import numpy as np
import pandas as pd
import pytest

from forecasting import storage
from forecasting.errors import InputError
from forecasting.text.encoder import SOURCE_VARIABLE
from forecasting.text.vocabulary import Vocabulary

pytestmark = pytest.mark.drill  # importing transformers alone takes seconds


def documents(*texts):
    return pd.DataFrame({"text": texts, "category": None}, dtype="str")


@pytest.fixture
def folder(tmp_path):
    """A tiny BERT in which "walkout" means what "strike" does."""
    transformers = pytest.importorskip("transformers")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "strike", "walkout", "lunch", "menu"]
    transformers.set_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    network = transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes))
    embeddings = network.embeddings.word_embeddings.weight.data
    embeddings[words.index("walkout")] = embeddings[words.index("strike")]
    network.save_pretrained(tmp_path)
    transformers.BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(tmp_path)
    return tmp_path


def test_a_stored_vocabulary_keeps_its_encoder_and_places_a_new_word_by_its_meaning(folder, monkeypatch):
    monkeypatch.setenv(SOURCE_VARIABLE, str(folder))
    vocabulary, known = Vocabulary.fit(documents("strike", "lunch", "lunch menu", ""))
    monkeypatch.delenv(SOURCE_VARIABLE)
    storage.save(vocabulary, folder / "vocabulary")
    likeness = (known @ storage.load(folder / "vocabulary").vectors(documents("walkout")).T).toarray().ravel()
    assert np.flatnonzero(likeness > 0.85).tolist() == [0]


def test_a_folder_without_an_encoder_is_refused_by_name(tmp_path, monkeypatch):
    pytest.importorskip("transformers")
    monkeypatch.setenv(SOURCE_VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match=f"(?s){tmp_path.name}.*{SOURCE_VARIABLE}"):
        Vocabulary.fit(documents("strike"))
