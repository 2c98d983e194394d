from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forecasting import storage
from forecasting.issuing import issue_forecast
from forecasting.models.member import Samples
from forecasting.recipes import find_recipe
from forecasting.recipes.stages import train
from forecasting.text.word_vectors import WordSequences
from forecasting.track import Track
from tests.forecasting.text.builders import at, documents, steady_history, windows_with

RECIPE = find_recipe("text-cnn-bigru")
CUTOFF = at("2020-01-01")


def small(**sizes):
    return replace(RECIPE, sizes=replace(RECIPE.sizes, folds=2, text_words=8, **sizes))


def news(text, published_at):
    return {"text": text, "published_at": published_at}


def test_monthly_news_moves_the_next_month_and_a_stored_model_agrees(tmp_path):
    cut = np.random.default_rng(0).random(240) < 0.3
    history = steady_history("2000", 240, "MS", np.where(cut, 0.7, 1))
    published = history.readings["time"] - pd.Timedelta(days=9)
    rows = [
        news("政府限电 curtailment" if is_cut else "市场平稳 calm", time)
        for is_cut, time in zip(cut, published, strict=True)
    ]
    model = train(small(updates=100), replace(history, documents=documents(*rows)), Track(horizon="1mo"), CUTOFF)
    storage.save(model, tmp_path / "model")

    def median(model, text):
        latest = replace(history, documents=documents(*rows, news(text, "2019-12-22")))
        return issue_forecast(model, latest, model.track, CUTOFF).frame["q50"].item()

    assert median(model, "市场平稳 calm") - median(model, "政府限电 curtailment") == pytest.approx(30, abs=12)
    assert median(storage.load(tmp_path / "model"), "calm unheard") == median(model, "calm")


@pytest.mark.parametrize(
    ("start", "periods", "step", "horizon", "steps"),
    [("2014", 72, "MS", "6mo", 6), ("2019-12-01", 744, "h", "24h", 24)],
)
@pytest.mark.parametrize("rows", [[], [news("", "2019-12-20")], [news("strike 罢工", "2019-12-29")]])
def test_it_forecasts_months_and_hours_with_little_text_or_none(start, periods, step, horizon, steps, rows):
    history = replace(steady_history(start, periods, step), documents=documents(*rows))
    model = train(small(updates=4), history, Track(horizon=horizon), CUTOFF)
    frame = issue_forecast(model, history, model.track, CUTOFF).frame
    np.testing.assert_allclose(frame["q50"], np.full(steps, 100), atol=10)


def test_a_recipes_text_lag_holds_fresh_news_back_from_the_forecast_and_its_explanation():
    quiet, older = steady_history("2014", 72, "MS"), news("strike", "2018-12-10")
    history = replace(quiet, documents=documents(older))
    model = train(small(updates=4, text_lag=12), history, Track(horizon="1mo"), CUTOFF)

    without, with_older, with_both = (
        issue_forecast(model, replace(quiet, documents=documents(*rows)), model.track, CUTOFF)
        for rows in ([], [older], [older, news("strike", "2019-12-10")])
    )

    assert without.frame["q50"].item() != with_older.frame["q50"].item() == with_both.frame["q50"].item()
    assert [document["document_id"] for document in with_both.explanation["documents"]] == ["0"]


def monthly_windows(*rows):
    return windows_with(steady_history("2014", 72, "MS"), rows, Track(horizon="1mo"), ["2020-01-01"])


def test_word_vectors_know_no_stop_word_and_no_word_from_after_the_cut_off():
    windows = monthly_windows(news("The mill is not running", "2019-06-01"), news("embargo", "2020-01-02"))
    assert set(WordSequences.learn(windows, length=4, lag=0, seed=0).words) == {"mill", "not", "run"}


@pytest.mark.parametrize(("lag", "expected"), [(0, ["strike", "flood"]), (36, ["subsidi"])])
def test_the_text_lag_chooses_which_words_are_read_freshest_first(lag, expected):
    windows = monthly_windows(news("subsidy", "2016-12-10"), news("flood", "2019-10-10"), news("strike", "2019-12-10"))
    sequences = WordSequences.learn(windows, length=4, lag=lag, seed=0)
    text = sequences(Samples(windows, None, (), None, ()))["text"][0, :, :-1]
    assert [sequences.words[(sequences.vectors @ row).argmax()] for row in text if row.any()] == expected
