"""Score `wattcast backtest` beside Chronos-2 on real series, with the CPU time of each whole process.

    python -m benchmarks.accuracy DATA_FOLDER RESULTS_FOLDER [--model NAME]... [--case NAME]...

Forecasts are kept in RESULTS_FOLDER, and a run that is already there is not repeated.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.accuracy_case import Case, read_cases
from benchmarks.measuring import WATTCAST, children_cpu_seconds
from forecasting.evaluation.metrics import pinball

PEER = "Chronos-2"
# One thread, so that CPU seconds count work and not waiting.
ENVIRONMENT = os.environ | dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")


def forecasts_of(model: str, case: Case, data: Path, results: Path) -> pd.DataFrame:
    """With the column `cpu_seconds`. Wattcast starts once for each block, and the peer once for all."""
    kept, part = results / f"{case.name}.{model}.parquet", results / f"{case.name}.{model}.part.parquet"
    if not kept.exists():
        backtest = [WATTCAST, "backtest", "--model", model, "--out", part]
        commands = [[*backtest, *case.backtest_arguments(block)] for block in case.blocks]
        if model == PEER:
            forecasts_of("naive", case, data, results)
            rows = results / f"{case.name}.naive.parquet"
            commands = [[sys.executable, "-m", "benchmarks.chronos_peer", data, case.name, rows, part]]
        started, parts = children_cpu_seconds(), []
        for command in commands:
            subprocess.run(command, check=True, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
            parts.append(pd.read_parquet(part))
        pd.concat(parts).assign(cpu_seconds=children_cpu_seconds() - started).to_parquet(kept)
        part.unlink()
    return pd.read_parquet(kept)


def score(case: Case, models: list[str], data: Path, results: Path) -> pd.DataFrame:
    """Against the readings as published. Of several sites, `ratio` is the geometric mean."""
    rows = pd.concat([forecasts_of(model, case, data, results).assign(model=model) for model in models])
    rows = rows.join(case.read()["load"].rename("actual"), on=["site", "time"]).dropna(subset="actual")
    rows = rows.assign(pinball=pinball(rows), cover80=rows["actual"].between(rows["q10"], rows["q90"]))
    by_site = np.log(rows.pivot_table("pinball", "model", "site"))
    scores = rows.groupby("model", sort=False)[["pinball", "cover80", "cpu_seconds"]].mean()
    return scores.assign(ratio=np.exp((by_site - by_site.loc[PEER]).mean(axis=1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--model", action="append", help="default: auto and fast")
    parser.add_argument("--case", action="append", help="default: each whose file is found")
    arguments = parser.parse_args()
    arguments.results.mkdir(parents=True, exist_ok=True)
    cases, models = read_cases(arguments.data), list(dict.fromkeys([PEER, *(arguments.model or ["auto", "fast"])]))
    names = arguments.case or list(cases)
    table = pd.concat({name: score(cases[name], models, arguments.data, arguments.results) for name in names})
    print(table.to_string(float_format="{:.4g}".format))
    if day_ahead := [name for name in names if cases[name].horizon == "24h"]:
        summary = {"ratio": lambda ratios: np.exp(np.log(ratios).mean()), "cover80": "mean", "cpu_seconds": "sum"}
        print(f"\nOver {len(day_ahead)} day-ahead cases")
        print(table.loc[day_ahead].groupby(level="model", sort=False).agg(summary).round(3).to_string())


if __name__ == "__main__":
    main()
