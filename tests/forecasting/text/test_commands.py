"""`--text` as a user gives it: a daily export, and notices in Markdown files or JSON Lines."""

import numpy as np
import pandas as pd
import pytest

from orchestration.cli import main

DAYS = pd.date_range("2023-01-01", periods=201)
SHUT = np.append(np.random.default_rng(0).random(200) < 0.15, True)  # the last day has no reading yet
NOTICES = pd.DataFrame(
    {
        "published_at": (DAYS - pd.Timedelta(days=1)).strftime("%Y-%m-%d"),
        "text": np.where(SHUT, "The furnace is down tomorrow", "Soup of the day tomorrow"),
    }
)


@pytest.fixture
def medians(tmp_path):
    load = np.where(SHUT, 20, 100) * np.random.default_rng(1).normal(1, 0.02, len(DAYS))
    pd.DataFrame({"time": DAYS, "load": load})[:-1].to_csv(tmp_path / "load.csv", index=False)

    def run(command, text):
        options = ["--timezone", "Europe/Berlin", "--model", "linear", "--out", str(tmp_path / "out.csv")]
        assert main([command, str(tmp_path / "load.csv"), "--text", str(text), *options]) == 0
        return pd.read_csv(tmp_path / "out.csv")["q50"].to_numpy()

    return run


def test_forecast_heeds_the_newest_notice_in_a_folder(medians, tmp_path):
    (folder := tmp_path / "notices").mkdir()
    for day, text in NOTICES.to_numpy():
        (folder / f"{day}.md").write_text(text)
    assert medians("forecast", folder) == pytest.approx([20], abs=10)


def test_backtest_reads_each_notice_for_the_day_after_it(medians, tmp_path):
    NOTICES.to_json(tmp_path / "notices.jsonl", orient="records", lines=True)
    shut = SHUT[-15:-1]
    assert 0 < shut.sum() < len(shut)
    assert medians("backtest", tmp_path / "notices.jsonl") == pytest.approx(np.where(shut, 20, 100), abs=10)
