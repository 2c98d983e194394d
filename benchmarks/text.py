"""What text is worth: on simulated notices, in the paper's comparison on real series, and at 100,000 documents.

    python -m benchmarks.text DATA_FOLDER [--only SECTION]...

DATA_FOLDER holds us-renewables-monthly.csv, gasoline-weekly.csv and gasoline-reports.csv.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

import forecasting
from assets.ingestion.text import ingest_text
from assets.project import Project
from benchmarks.notice_wordings import PAPER_MILL
from benchmarks.notices import SITE, Simulation, simulate
from dbt_like_sql.model import BUILT_IN_MODELS, Model
from dbt_like_sql.runner import build
from forecasting.evaluation import replay
from forecasting.evaluation.metrics import pinball, summarise
from forecasting.evaluation.significance import diebold_mariano
from forecasting.history import DOCUMENTS, History
from forecasting.recipes import find_recipe
from forecasting.recipes.stages import build_features, train
from forecasting.track import Track

SEEDS = (200, 201, 202, 203)  # no setting was chosen on these, or on the paper mill's wording and dates
SETTINGS = f'''timezone = "{SITE.timezone}"
load = [{{files = "load.csv"}}]
text = [{{files = "notices.csv"}}]
storage = {{settle_seconds = 0}}
'''
LAST_READING = "last reading"
PAPER_MODEL, BASELINES = "text-cnn-bigru", ("arima", "gru", "eemd-arima", "auto", "naive")


def notices() -> None:
    """`auto`, with a year of training and a third of the test period's phrases new."""
    runs = {"no text": Simulation.without_text, "text": lambda plant: plant.history, "shuffled": Simulation.shuffled}
    plants = {seed: simulate(seed, PAPER_MILL) for seed in SEEDS}
    _print_against_no_text(
        [
            _replayed(plant, history_of(plant), "auto").assign(run=run, seed=seed)
            for seed, plant in plants.items()
            for run, history_of in runs.items()
        ]
    )


def harder_notices() -> None:
    """`fast`, also where the words of training say less about those of the test period."""
    cases: dict[str, dict[str, Any]] = {
        "as in `notices`": {},
        "every phrase new": {"new_phrases": 1},
        "four months of training": {"train_days": 120},
    }
    for case, settings in cases.items():
        print(case)
        replays = []
        for seed in SEEDS[:3]:
            plant = simulate(seed, PAPER_MILL, **settings)
            for run, history in (("no text", plant.without_text()), ("text", plant.history)):
                replays.append(_replayed(plant, history, "fast").assign(run=run, seed=seed))
        _print_against_no_text(replays)


def _replayed(plant: Simulation, history: History, recipe: str) -> pd.DataFrame:
    model = train(find_recipe(recipe), history, Track(), plant.cutoff)
    rows = replay(model, history, Track(), plant.test_origins)
    return rows.assign(shut=rows["origin"].isin(plant.shutdowns))


def _print_against_no_text(replays: list[pd.DataFrame]) -> None:
    rows = pd.concat(replays, ignore_index=True).dropna(subset="actual")
    rows = rows.assign(loss=pinball(rows), covered=rows["actual"].between(rows["q10"], rows["q90"]))
    losses = rows.pivot_table("loss", "run", "seed", margins=True)
    covered = rows.pivot_table("covered", "run", "shut").rename(columns={False: "cover80 open", True: "cover80 shut"})
    print((losses / losses.loc["no text"]).join(covered, how="inner").round(3).to_string(), flush=True)


def renewables(folder: Path) -> None:
    """The last tenth of the months, as in the paper."""
    series = pd.read_csv(folder / "us-renewables-monthly.csv")
    start = series["month"].iloc[-len(series) // 10] + "-01"
    for steps in (1, 6):
        options = {"horizon": f"{steps}mo", "start": start, "days": 36_000, "timezone": "UTC"}
        _print_comparison(forecasting.backtest(series, [PAPER_MODEL, *BASELINES], **options), steps)


def gasoline(folder: Path) -> None:
    """From the year of the first report, tested from 2022. A report can quote days after its `end_date`."""
    series = pd.read_csv(folder / "gasoline-weekly.csv", usecols=["date", "OT"]).query("date >= '2011'")
    reports = pd.read_csv(folder / "gasoline-reports.csv", parse_dates=["end_date"])
    published = (reports["end_date"] + pd.Timedelta(days=7)).dt.strftime("%Y-%m-%d")
    text = pd.DataFrame({"published_at": published, "text": reports["fact"] + " " + reports["preds"]})
    shuffled = text.assign(text=np.random.default_rng(0).permutation(text["text"].to_numpy()))
    for steps in (1, 6):
        options = {"horizon": f"{steps}w", "start": "2022-01-01", "days": 36_000, "timezone": "UTC", "load": "OT"}
        runs = [
            forecasting.backtest(series, models, text=documents, **options).assign(reports=label)
            for label, models, documents in (
                (" with reports", [PAPER_MODEL, "auto"], text),
                (" with shuffled reports", [PAPER_MODEL], shuffled),
                ("", [PAPER_MODEL, *BASELINES], None),
            )
        ]
        _print_comparison(
            pd.concat(runs, ignore_index=True).assign(model=lambda rows: rows["model"] + rows["reports"]), steps
        )


def _print_comparison(backtest: pd.DataFrame, lead: int) -> None:
    """Dstat is of the direction from the origin. The paired tests are on absolute errors, against the first model."""
    from scipy.stats import ttest_rel

    rows = backtest[backtest["lead"] == lead].dropna(subset="actual")
    newest = backtest[backtest["lead"] == 1].groupby("origin")["previous"].first()
    rows = rows.assign(previous=rows["origin"].map(newest))
    naive = rows[rows["model"] == "naive"]
    rows = pd.concat([rows, naive.assign(model=LAST_READING, q50=naive["previous"])], ignore_index=True)
    errors = rows.assign(error=(rows["q50"] - rows["actual"]).abs()).pivot_table("error", "origin", "model")
    first, table = rows["model"].iloc[0], {}
    for model, own in rows.groupby("model", sort=False):
        scores = summarise(own)
        table[model] = {name: scores[name] for name in ("rmse", "mape", "dstat")}
        if model == LAST_READING:
            del table[model]["dstat"]  # it names no direction
        if model != first:
            table[model]["p paired t"] = ttest_rel(errors[first], errors[model]).pvalue
            table[model]["p Diebold-Mariano"] = diebold_mariano(errors[first], errors[model], lead).p_value
    print(f"{lead} ahead, {len(errors)} origins from {errors.index[0]:%Y-%m-%d}")
    print(pd.DataFrame(table).T.round(4).to_string(), flush=True)


def scale() -> None:
    """Three years of load. Each size is ingested into a project and featurised in a fresh process."""
    plant, random = simulate(SEEDS[0], PAPER_MILL, train_days=1_095, test_days=1), np.random.default_rng(0)
    notices = plant.history.documents[["published_at", "text"]]
    made_up = np.array(["".join(letters) for letters in random.choice(list(ascii_lowercase), (50_000, 7))])
    for count in (10_000, 100_000):
        extra = count - len(notices)
        tails = made_up[random.zipf(1.2, (extra, 8)) % len(made_up)]
        texts = [f"{PAPER_MILL.compose(random)} {' '.join(tail)}" for tail in tails]
        times = notices["published_at"].sample(extra, replace=True, random_state=0)
        with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1, get_context("spawn")) as pool:
            folder, start = Path(name), time.perf_counter()
            everything = pd.concat([notices, pd.DataFrame({"published_at": times, "text": texts})])
            everything.to_csv(folder / "notices.csv", index=False)
            (folder / "wattcast.toml").write_text(SETTINGS)
            report = pool.submit(_ingest_and_featurise, plant, folder).result()
            print(f"{report}; {time.perf_counter() - start:.1f} s in all", flush=True)


def _ingest_and_featurise(plant: Simulation, folder: Path) -> str:
    start, project = time.process_time(), Project.open(folder)
    ingest_text(project, plant.cutoff)
    for model in ("staging/stg_text.sql", "clean/clean_text.sql"):
        build(project.lake, Model.read(BUILT_IN_MODELS / model))
    documents = project.lake.query(f"select {', '.join(DOCUMENTS)} from clean_text")
    ingested = time.process_time()
    reader = build_features(replace(plant.history, documents=documents), Track(), plant.cutoff).layout.reader
    return (
        f"{len(documents):,} documents: ingested in {ingested - start:.1f} and featurised in "
        f"{time.process_time() - ingested:.1f} CPU s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} "
        f"MB at most, {len(reader.warnings) if reader else 0} warning learned"
    )


def main() -> None:
    sections = {
        "notices": notices,
        "harder-notices": harder_notices,
        "renewables": lambda: renewables(arguments.data_folder),
        "gasoline": lambda: gasoline(arguments.data_folder),
        "scale": scale,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--only", action="append", choices=list(sections))
    arguments = parser.parse_args()
    for name in arguments.only or sections:
        print(f"\n== {name}")
        sections[name]()


if __name__ == "__main__":
    main()
