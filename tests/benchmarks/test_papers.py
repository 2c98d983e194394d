from dataclasses import replace

import numpy as np
import pytest

from benchmarks import papers
from benchmarks.paper_tables import Ablation, Case
from forecasting.track import Track
from tests.forecasting.recipes.small_recipes import small
from tests.simulated_site import ZONE, local, readings

CASE = Case("site", "1h", ZONE, "DE", summer="2024-02-05", winter="2024-02-08")


@pytest.fixture(autouse=True)
def short_blocks(monkeypatch):
    monkeypatch.setattr(papers, "BLOCK_DAYS", 3)


@pytest.mark.parametrize("leak", [False, True])
def test_only_the_whole_series_variant_sees_past_its_origin(leak, tmp_path):
    frame, forecasts = readings(35), []
    for rise in (0, 30):
        later = frame["time"] >= local(CASE.summer)
        frame.assign(load=frame["load"] + rise * later).to_parquet(tmp_path / "site.parquet")
        block = papers.Block(tmp_path, CASE, CASE.summer, 365, Track())
        forecasts.append(block.medians(small("gru", decomposition="vmd"), leak)[0])

    assert np.array_equal(*forecasts) != leak


@pytest.mark.drill
def test_a_second_run_prints_the_same_table_from_mlflow_without_training(tmp_path, monkeypatch, capsys):
    readings(36).to_parquet(tmp_path / "site.parquet")
    system = small("gru", decomposition="vmd")
    ablation = Ablation(system, (CASE,), None, "24h", {"plain": replace(system, decomposition=None)})

    def table():
        papers.print_table(papers.run_ablation(ablation, tmp_path, papers.Results(tmp_path / "results")))
        return capsys.readouterr().out

    first = table()
    monkeypatch.delattr(papers, "fit")

    assert table() == first
    assert "| site, one step | site, 24h |" in first and "| plain |" in first
