"""Each paper's main ablation table: one step ahead and at its working horizon, in a summer and a winter block.

    python -m benchmarks.papers DATA_FOLDER RESULTS_FOLDER [--only RECIPE]...

DATA_FOLDER holds china-region, queensland, steel and victoria as parquet files of `time` (UTC), `load` and known
weather. Each fit is a run in RESULTS_FOLDER/mlflow.db, and is not repeated: after a change of code, use a new folder.
"""

import argparse
import hashlib
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from assets.tracking.location import set_mlflow_defaults
from benchmarks.paper_tables import ABLATIONS, Ablation, Case
from benchmarks.whole_series import leaking
from forecasting.evaluation.significance import diebold_mariano
from forecasting.history import History
from forecasting.models.naive import naive_quantiles
from forecasting.one_off import Study
from forecasting.recipes import Recipe, find_recipe
from forecasting.recipes.components import Components
from forecasting.recipes.features import Features
from forecasting.recipes.selection import Selection
from forecasting.recipes.stages import build_features, decompose, fit, select
from forecasting.sources import Reading, load_from_frame
from forecasting.timeline import lay_out
from forecasting.track import Track, local_time
from forecasting.windows import Windows

BLOCK_DAYS = 28
SEASONS = ("summer", "winter")
ONE_STEP, SYSTEM, LEAK = "one step", "the system", "whole-series decomposition (a leak)"
ONE_STEP_ISSUE_TIME = "10:00"  # a track has one origin a day, and at midnight little happens


@dataclass(frozen=True)
class AsIssued(Windows):
    """Many origins in one batch, each with the load as it had been cleaned by then."""

    history: History = field(kw_only=True)

    @cached_property
    def load(self) -> np.ndarray:
        timelines = (lay_out(self.history, self.grid.track, origin, origin) for origin in self.origins)
        return np.vstack([Windows(one, pd.DatetimeIndex([one.origin])).load for one in timelines])


class Block:
    """One case on one track: trained before `start`, and tested from there. Variants share its earlier stages."""

    def __init__(self, folder: Path, case: Case, start: str, training_days: int, track: Track) -> None:
        frame = pd.read_parquet(folder / f"{case.name}.parquet")
        frame = frame[frame["time"] >= local_time(start, case.timezone) - pd.Timedelta(days=training_days)]
        reading = Reading(timezone=case.timezone, load="load", known=tuple(frame.columns.drop(["time", "load"])))
        self.study = Study.of(load_from_frame(frame, reading), track, case.country, case.subdivision)
        self.origins = self.study.backtest_origins(start, BLOCK_DAYS)
        self._stages: dict[object, tuple[Selection, Components]] = {}

    @cached_property
    def features(self) -> Features:
        return build_features(self.study.histories[0], self.study.track, self.origins[0])

    @cached_property
    def test(self) -> AsIssued:
        history, track = self.study.histories[0], self.study.track
        end = self.origins[-1] + track.horizon_span.offset
        return AsIssued(lay_out(history, track, end, end), self.origins, history=history)

    def medians(self, recipe: Recipe, leak: bool) -> np.ndarray:
        if recipe.name == "naive":
            return naive_quantiles(self.test, (0.5,))[..., 0]
        key = recipe.selector, recipe.decomposition, recipe.split, recipe.apparent_temperature, recipe.seed
        if key not in self._stages:
            selection = select(recipe, self.features)
            self._stages[key] = selection, decompose(recipe, self.features, selection)
        selection, components = self._stages[key]
        if leak:
            components = leaking(components, self.features.windows, self.test.timeline)
        return fit(recipe, self.features, selection, components).medians(self.test)


class Results:
    def __init__(self, folder: Path) -> None:
        set_mlflow_defaults()
        import mlflow

        folder.mkdir(parents=True, exist_ok=True)
        self.client = mlflow.MlflowClient(f"sqlite:///{folder.resolve() / 'mlflow.db'}")
        found = self.client.get_experiment_by_name("papers")
        artifacts = (folder.resolve() / "artifacts").as_uri()
        self.experiment = found.experiment_id if found else self.client.create_experiment("papers", artifacts)
        runs = self.client.search_runs([self.experiment], "status = 'FINISHED'", max_results=10_000)
        self.finished = {run.data.params["key"]: run.info.run_id for run in runs}

    def daily_errors(self, block: Block, recipe: Recipe, labels: dict[str, str]) -> np.ndarray:
        """Each origin's mean absolute error, in percent of the block's mean load."""
        key = hashlib.sha256(repr((labels, recipe, block.study.track, block.origins[[0, -1]])).encode()).hexdigest()
        if key not in self.finished:
            self.finished[key] = self._run(block, recipe, labels | {"key": key})
        return np.array([metric.value for metric in self.client.get_metric_history(self.finished[key], "daily_error")])

    def _run(self, block: Block, recipe: Recipe, labels: dict[str, str]) -> str:
        from mlflow.entities import Metric, Param

        started = time.process_time()
        leads = block.test.grid.targets(block.origins[0])[1]  # without the spare hour for a change of clocks
        actual = block.test.target[:, leads].astype(np.float64)
        errors = np.abs(block.medians(recipe, labels["variant"] == LEAK)[:, leads] - actual)
        daily = 100 * np.nanmean(errors, axis=1) / np.nanmean(np.abs(actual))
        scores = {
            "wape": np.nanmean(daily),
            "mae": np.nanmean(errors),
            "rmse": np.nanmean(errors**2) ** 0.5,
            "mape": 100 * np.nanmean(errors / np.abs(actual)),
            "r2": 1 - np.nanmean(errors**2) / np.nanvar(actual),
            "cpu_seconds": time.process_time() - started,
        }
        name = ", ".join(value for label, value in labels.items() if label != "key")
        run, now = self.client.create_run(self.experiment, run_name=name).info.run_id, round(1000 * time.time())
        self.client.log_batch(
            run,
            [Metric(score, float(value), now, 0) for score, value in scores.items()]
            + [Metric("daily_error", float(value), now, day) for day, value in enumerate(daily)],
            [Param(label, str(value)) for label, value in (vars(recipe) | labels).items()],
        )
        self.client.set_terminated(run)
        print(f"{name}: {scores['wape']:.2f}% in {scores['cpu_seconds']:.1f} s", file=sys.stderr)
        return run


def tracks(ablation: Ablation, case: Case) -> Iterator[tuple[str, Track]]:
    step = ablation.step or case.step
    yield ONE_STEP, Track(step=step, horizon=step, issue_time="00:00" if step == "1d" else ONE_STEP_ISSUE_TIME)
    yield ablation.horizon, Track(step=step, horizon=ablation.horizon)


def run_ablation(ablation: Ablation, folder: Path, results: Results) -> pd.DataFrame:
    """A row for each variant, block, track and day."""
    system, frames = ablation.system, []
    variants = {SYSTEM: system, "another seed": replace(system, seed=1), **ablation.variants, LEAK: system}
    variants |= {name: find_recipe(name) for name in ("fast", "naive")}
    for case, season in product(ablation.cases, SEASONS):
        for horizon, track in tracks(ablation, case):
            block = Block(folder, case, getattr(case, season), ablation.training_days, track)
            overlap = -(-track.horizon_span.longest_minutes // 1440)
            for variant, recipe in variants.items():
                labels = {"system": system.name, "case": case.name, "season": season, "horizon": horizon}
                labels |= {"issue_time": track.issue_time, "variant": variant}
                errors = results.daily_errors(block, recipe, labels)
                frames.append(pd.DataFrame(labels | {"overlap": overlap, "day": range(len(errors)), "error": errors}))
    return pd.concat(frames)


def print_table(rows: pd.DataFrame) -> None:
    """Summer / winter error in percent; a star where it differs from the system's at the 5% level."""
    cells: dict[tuple[str, str], list[str]] = {}
    ratios: dict[tuple[str, str], list[float]] = {}
    for (case, horizon, _, overlap), block in rows.groupby(["case", "horizon", "season", "overlap"], sort=False):
        daily = block.pivot_table("error", "day", "variant", sort=False)
        for variant, errors in daily.items():
            star = "\\*" * (diebold_mariano(errors, daily[SYSTEM], overlap).p_value < 0.05)
            cells.setdefault((variant, f"{case}, {horizon}"), []).append(f"{errors.mean():.2f}{star}")
            ratios.setdefault((variant, f"ratio, {horizon}"), []).append(errors.mean() / daily[SYSTEM].mean())
    texts = {place: " / ".join(seasons) for place, seasons in cells.items()}
    texts |= {place: f"{np.exp(np.log(blocks).mean()):.2f}" for place, blocks in ratios.items()}
    variants, columns = (list(dict.fromkeys(names)) for names in zip(*texts, strict=True))
    lines = [[f"`{rows['system'].iloc[0]}`", *columns], ["---"] * (1 + len(columns))]
    lines += [[variant, *(texts[variant, column] for column in columns)] for variant in variants]
    print(*(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)


def main() -> None:
    systems = {ablation.system.name: ablation for ablation in ABLATIONS}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", metavar="DATA_FOLDER", type=Path)
    parser.add_argument("results", metavar="RESULTS_FOLDER", type=Path)
    parser.add_argument("--only", action="append", choices=systems, metavar="RECIPE", help=", ".join(systems))
    arguments = parser.parse_args()
    results = Results(arguments.results)
    for name in arguments.only or systems:
        print_table(run_ablation(systems[name], arguments.data, results))


if __name__ == "__main__":
    main()
