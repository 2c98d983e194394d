import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.notices import simulate
from forecasting import storage
from forecasting.evaluation.metrics import pinball
from forecasting.evaluation.rolling import replay
from forecasting.issuing import issue_forecast
from forecasting.recipes import find_recipe
from forecasting.recipes.stages import build_features, train, train_on
from forecasting.track import Track
from tests.forecasting.text.builders import ZONE, at, documents, steady_history, windows_with

FAST, DAY = find_recipe("fast"), pd.Timedelta(days=1)
CHANGE = "input:text/change"


@pytest.fixture(scope="module")
def plant():
    return simulate(seed=0, test_days=48)


@pytest.fixture(scope="module")
def reading(plant):
    return train(FAST, plant.history, Track(), plant.cutoff)


@pytest.fixture(scope="module")
def blind(plant):
    return train(FAST, plant.without_text(), Track(), plant.cutoff)


def forecast(model, history, origin):
    return issue_forecast(model, history, Track(), origin).frame


def test_announced_shutdowns_are_forecast_and_covered(plant, reading, blind):
    with_text = replay(reading, plant.history, Track(), plant.test_origins)
    without = replay(blind, plant.without_text(), Track(), plant.test_origins)
    shut = with_text[with_text["origin"].isin(plant.shutdowns)]
    assert pinball(with_text).mean() <= 0.6 * pinball(without).mean()
    assert shut["actual"].between(shut["q10"], shut["q90"]).mean() >= 0.7


def test_shuffled_texts_are_dropped_and_change_nothing(plant, blind):
    model = train(FAST, plant.shuffled(), Track(), plant.cutoff)
    assert model.inputs == ()
    assert model.layout.reader is None
    expected = forecast(blind, plant.without_text(), plant.cutoff)
    pd.testing.assert_frame_equal(forecast(model, plant.shuffled(), plant.cutoff), expected, check_exact=True)


def test_what_is_published_or_arrives_after_the_origin_changes_nothing(plant, reading):
    origin, warning = plant.test_origins[9], {"text": "All production will be shut down tomorrow because of a strike."}
    minute, known = pd.Timedelta(minutes=1), plant.history.documents.query("published_at < @origin")

    def median(**times):
        more = pd.concat([known, documents(warning | times | {"document_id": "late"})])
        return forecast(reading, replace(plant.history, documents=more), origin)["q50"]

    usual = forecast(reading, plant.history, origin)["q50"]
    assert median(published_at=origin + minute, available_at=origin - DAY).equals(usual)
    assert median(published_at=origin - minute, available_at=origin + minute).equals(usual)
    assert median(published_at=origin - minute).mean() < 0.5 * usual.mean()


@pytest.mark.parametrize("texts", [[], [""], ["qwxz 🔥 ħħ"], ["Tomorrow"], ["明天"], ["Team lunch 篮球比赛 tomorrow"]])
def test_no_empty_or_unknown_text_gives_an_ordinary_forecast(plant, reading, texts):
    origin = plant.test_origins[9]
    rows = documents(*({"text": text, "published_at": origin - DAY / 2} for text in texts))
    frame = forecast(reading, replace(plant.history, documents=rows), origin)
    assert (frame["status"] == "ok").all()
    assert frame["q50"].min() > 45
    assert frame["q10"].mean() > 45


def test_a_stored_model_reads_alike(plant, reading, tmp_path):
    storage.save(reading, tmp_path / "model")
    origin = plant.shutdowns[-1]
    loaded = forecast(storage.load(tmp_path / "model"), plant.history, origin)
    pd.testing.assert_frame_equal(loaded, forecast(reading, plant.history, origin), check_exact=True)


def test_a_forecast_lists_the_notice_that_announced_its_shutdown(plant, reading):
    origin, known = plant.shutdowns[-1], plant.history.documents
    listed = pd.DataFrame(issue_forecast(reading, plant.history, Track(), origin).explanation["documents"])
    last_week = known[known["published_at"].between(origin - 7 * DAY, origin)]
    assert set(listed["document_id"]) == set(last_week["document_id"])
    # The simulation writes a day's announcement first.
    announcement = last_week[last_week["published_at"] > origin - DAY]["document_id"].iloc[0]
    assert listed["document_id"][listed["announced_change"].idxmin()] == announcement


def daily_notices(factors, text_of, days_ahead=1):
    history = steady_history("2023-01-01", len(factors), "D", factors)
    times = history.readings["time"] - days_ahead * DAY + DAY / 2
    rows = [{"published_at": time, "text": text_of(day)} for day, time in enumerate(times)]
    return replace(history, documents=documents(*rows)), history.readings["available_at"].iloc[-1]


def test_rises_and_falls_announced_three_days_ahead_are_told_apart():
    kinds = np.random.default_rng(1).choice(3, 300, p=[0.8, 0.1, 0.1])
    words = ("lunch menu", "overtime shift", "furnace relining")
    history, cutoff = daily_notices(np.array([1, 1.4, 0.5])[kinds], lambda day: words[kinds[day]], days_ahead=3)
    features = build_features(history, Track(horizon="1d"), cutoff)
    announced = features.table.columns["input:text/share"][:, 0]
    for kind, expected in enumerate((0, 0.4, -0.5)):
        assert np.median(announced[kinds[-len(announced) :] == kind]) == pytest.approx(expected, abs=0.08)


def test_a_word_that_only_names_its_own_day_earns_no_trust_in_training():
    factors = np.where(np.random.default_rng(2).random(300) < 1 / 8, 0.3, 1)
    history, cutoff = daily_notices(factors, lambda day: f"ticket{day}")
    assert not build_features(history, Track(horizon="1d"), cutoff).table.columns[CHANGE].any()


def test_a_dated_outage_lowers_exactly_its_steps():
    random, times = np.random.default_rng(3), pd.date_range("2024-04-01", periods=24 * 150, freq="h", tz=ZONE)
    factors, rows = np.ones(len(times)), []
    for day in range(3, 149):
        start = 24 * day + random.integers(4, 12)
        stop, is_outage = start + random.integers(4, 10), random.random() < 0.15
        factors[start:stop] = 0.6 if is_outage else 1
        period = {"published_at": times[start - 50], "effective_from": times[start], "effective_to": times[stop]}
        rows.append(period | {"text": "Furnace relining" if is_outage else "Visitor tour"})
    history = steady_history("2024-04-01", len(times), factor=factors)
    features = build_features(replace(history, documents=documents(*rows)), Track(), at("2024-08-28"))
    notice = {"published_at": "2024-08-20", "text": "Furnace relining"}
    notice |= {"effective_from": "2024-08-28 15:00", "effective_to": "2024-08-28 19:00"}

    table = features.layout.table(windows_with(history, [notice], Track(), ["2024-08-28"]))
    assert np.flatnonzero(table.columns[CHANGE][0]).tolist() == [15, 16, 17, 18]
    median = forecast(train_on(FAST, features), replace(history, documents=documents(notice)), at("2024-08-28"))["q50"]
    np.testing.assert_allclose(median, [60 if 15 <= hour < 19 else 100 for hour in range(24)], atol=8)


@pytest.mark.parametrize(
    ("step", "periods", "horizon"), [("15min", 96 * 18, "6d"), ("D", 18, "30d"), ("W-MON", 60, "4w"), ("MS", 16, "6mo")]
)
@pytest.mark.parametrize("texts", [["", "🔥"], ["stop 停产", "go"]])
def test_the_shortest_history_of_any_step_trains_with_documents(step, periods, horizon, texts):
    history, track = steady_history("2024-01-01", periods, step), Track(horizon=horizon)
    times = history.readings["available_at"]
    rows = [{"published_at": time, "text": text} for time, text in zip(times.iloc[[-5, -1]], texts, strict=True)]
    history = replace(history, documents=documents(*rows))
    model = train(find_recipe("linear"), history, track, times.iloc[-1])
    assert model.inputs == ()
    assert issue_forecast(model, history, track, times.iloc[-1]).explanation["documents"]


def test_without_documents_no_text_code_is_imported():
    script = (
        "import sys; from tests.forecasting.text.builders import *; from forecasting.issuing import *\n"
        "from forecasting.recipes import find_recipe; from forecasting.recipes.stages import train\n"
        "history, origin = steady_history('2024-01-01', 60, 'D'), at('2024-03-01')\n"
        "issue_forecast(train(find_recipe('linear'), history, Track(), origin), history, Track(), origin)\n"
        "print([name for name in ('forecasting.text', 'sklearn', 'jieba', 'gensim', 'torch') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
