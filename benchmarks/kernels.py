"""Time the decomposition and selection kernels beside their reference libraries, on real load.

    python -m benchmarks.kernels DATA_FOLDER [--minepy PYTHON --steel CSV --mic-reference CSV] [--only SECTION]...

DATA_FOLDER holds parquet files with a `load` column. Comparisons are in CPU time on one thread.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

import numba
import numpy as np
import pandas as pd
import PyEMD
from threadpoolctl import threadpool_limits

from benchmarks.standard_functions import STANDARD_FUNCTIONS
from forecasting.decomposition import Ceemdan, Decomposition, Emd, Lemmings, Stl, StlVmd, Vmd, Whales, tune_vmd
from forecasting.decomposition.interface import Batch, Series, fill_gaps, standardise
from forecasting.decomposition.references import reference_components, reference_difference
from forecasting.decomposition.tuning import ALPHAS, MODES, mean_envelope_entropy
from forecasting.features.mic import mic

Result = TypeVar("Result")

MINEPY_PROGRAM = """
import json, sys, time
from minepy import MINE
x, y = json.load(sys.stdin)
start = time.process_time()
MINE(alpha=0.6, c=15, est="mic_approx").compute_score(x, y)
print(time.process_time() - start)
"""
FIRST_USE_PROGRAM = """
import time
from forecasting.decomposition import CeemdanVmd, StlVmd
from forecasting.features.selectors import mic_scores
x = [i * i % 17 for i in range(200)]
for name, use in ("StlVmd", StlVmd()), ("MIC", lambda x: mic_scores(list(zip(x)), x)), ("CeemdanVmd", CeemdanVmd()):
    start = time.process_time()
    use(x)
    print(f"{name} {time.process_time() - start:.2f} s")
"""


def timed(work: Callable[[], Result], clock: Callable[[], float] = time.process_time) -> tuple[Result, float]:
    start = clock()
    return work(), clock() - start


def cut_windows(loads: list[Series], each: int, length: int) -> Batch:
    """Standardised windows spread evenly over every series."""
    windows = [
        load[start : start + length] for load in loads for start in np.linspace(0, len(load) - length, each, dtype=int)
    ]
    return standardise(fill_gaps(np.array(windows)))[0]


def side_by_side(decomposition: Decomposition, windows: Batch) -> str:
    _, first = timed(partial(decomposition, windows[:1]))
    ours, our_time = timed(partial(decomposition, windows))
    theirs, their_time = timed(lambda: [reference_components(decomposition, window) for window in windows])
    differences = np.abs(ours - theirs).max(axis=(1, 2))
    return (
        f"{type(decomposition).__name__}, {len(windows)} windows of {windows.shape[1]}: "
        f"{1e3 * our_time / len(windows):.2f} ms against {1e3 * their_time / len(windows):.0f} ms, "
        f"{their_time / our_time:.0f}x; difference median {np.median(differences):.0e}, worst {differences.max():.0e}; "
        f"first call {1e3 * first:.1f} ms"
    )


def references(loads: list[Series]) -> Iterator[str]:
    yield side_by_side(Vmd(6, 962), cut_windows(loads, 5, 672))
    yield side_by_side(Vmd(6, 962), cut_windows(loads, 3, 2688))
    yield side_by_side(Stl(96), cut_windows(loads, 3, 2688))
    yield side_by_side(Emd(), cut_windows(loads, 10, 672))
    yield side_by_side(Ceemdan(trials=50), cut_windows(loads, 1, 672))

    tones = np.sin(2 * np.pi * np.arange(672) / np.array([[7.3], [31], [140]]))
    mixture = tones.sum(axis=0) + np.random.default_rng(0).normal(0, 0.05, 672)
    for name, decompose in ("ours", Ceemdan(trials=50, seed=0)), ("PyEMD", PyEMD.CEEMDAN(50, parallel=False, seed=1)):
        modes = [mode for mode in decompose(mixture) if mode.any()]
        yield f"Simulated tones, correlation with the closest mode, {name}: " + ", ".join(
            f"{correlation:.4f}" for correlation in np.corrcoef(tones, modes)[:3, 3:].max(axis=1)
        )


def search(loads: list[Series]) -> Iterator[str]:
    grid = [Vmd(modes, alpha) for modes in MODES for alpha in ALPHAS[::100]]
    for remainder in Stl(96)(cut_windows(loads, 1, 2688))[:, -1:]:
        entropy = partial(mean_envelope_entropy, windows=remainder)
        searches = {
            f"grid of {len(grid)}": partial(min, grid, key=entropy),
            "lemmings": partial(tune_vmd, remainder, Lemmings(50)),
            "whales": partial(tune_vmd, remainder, Whales(50)),
        }
        found = {name: timed(run) for name, run in searches.items()}
        yield "; ".join(
            f"{name} K {best.modes} alpha {best.alpha:.0f} entropy {entropy(best):.5f} in {seconds:.2f} s"
            for name, (best, seconds) in found.items()
        )
    for name, function in STANDARD_FUNCTIONS.items():
        for minimiser in Lemmings(50, 200), Whales(50, 200):
            solved = sum(minimiser(function, 2, seed).value < 1e-3 for seed in range(20))
            yield f"{name}, {type(minimiser).__name__}: within 1e-3 of the minimum for {solved} of 20 seeds"


def working_megabytes(decomposition: Decomposition, windows: Batch) -> float:
    tracemalloc.start()
    result_bytes = decomposition(windows).nbytes
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return (peak - result_bytes) / 1e6


def batches(loads: list[Series]) -> Iterator[tuple[Decomposition, Batch]]:
    for decomposition, each, length in (Vmd(), 110, 672), (Stl(), 30, 2688), (StlVmd(), 20, 2688), (Ceemdan(), 2, 672):
        yield decomposition, cut_windows(loads, each, length)


def growth(loads: list[Series]) -> Iterator[str]:
    for decomposition, few in batches(loads):
        sizes = few, np.tile(few, (10, 1))
        short, long = (min(timed(partial(decomposition, windows))[1] for _ in range(3)) for windows in sizes)
        small, large = (working_megabytes(decomposition, windows) for windows in sizes)
        yield (
            f"{type(decomposition).__name__}, {len(few)} windows of {few.shape[1]} in {short:.2f} s; ten times as many "
            f"take {long / short:.1f}x as long; memory beside the result {small:.1f} MB, then {large:.1f} MB"
        )


def threads(loads: list[Series]) -> Iterator[str]:
    """In wall-clock time, so it needs two idle cores."""
    for decomposition, few in batches(loads):
        seconds, windows = {1: np.inf, 2: np.inf}, np.tile(few, (4, 1))
        for count in [2, 1] * 5:  # in turns, so that a disturbance falls on both
            numba.config.NUMBA_NUM_THREADS = count
            seconds[count] = min(seconds[count], timed(partial(decomposition, windows), time.perf_counter)[1])
        yield f"{type(decomposition).__name__}: two threads are {seconds[1] / seconds[2]:.2f}x as fast as one"


def first_use() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as cache:
        for state in "empty", "filled":
            environment = os.environ | {"NUMBA_CACHE_DIR": cache, "OMP_NUM_THREADS": "1"}
            times = subprocess.check_output([sys.executable, "-c", FIRST_USE_PROGRAM], env=environment, text=True)
            yield f"First use in a process, cache {state}: " + ", then ".join(times.splitlines())


def information(minepy: Path, steel_file: Path, reference_file: Path) -> Iterator[str]:
    steel, cases = pd.read_csv(steel_file), pd.read_csv(reference_file).query("estimator == 'mic_approx'")
    differences = []
    for case in cases.to_dict("records"):
        x, y = steel[case["x"]][: case["rows"]], steel[case["y"]][: case["rows"]]
        score, ours = timed(partial(mic, x, y))
        differences.append(abs(score - case["mic"]))
        if case["rows"] == cases["rows"].max():
            pair = json.dumps([x.tolist(), y.tolist()])
            theirs = float(subprocess.check_output([minepy, "-c", MINEPY_PROGRAM], input=pair, text=True))
            yield f"MIC, {case['x']}: {1e3 * ours:.0f} ms against {1e3 * theirs:.0f} ms, {theirs / ours:.0f}x"
    yield f"MIC, {len(cases)} reference values: worst difference {max(differences):.0e}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--minepy", type=Path, help="a Python interpreter that has minepy")
    parser.add_argument("--steel", type=Path, help="Steel_industry_data.csv, data set 851 of the UCI repository")
    parser.add_argument("--mic-reference", type=Path, help="minepy's scores on it: rows, x, y, estimator, mic")
    parser.add_argument(
        "--only", action="append", choices=["references", "search", "mic", "growth", "threads", "start"]
    )
    arguments = parser.parse_args()
    loads = [pd.read_parquet(path)["load"].to_numpy() for path in sorted(arguments.data_folder.glob("*.parquet"))]
    if not loads:
        parser.error(f"{arguments.data_folder} holds no parquet files")

    mic_paths = arguments.minepy, arguments.steel, arguments.mic_reference
    sections = {
        "references": references(loads),
        "search": search(loads),
        "mic": information(*mic_paths) if all(mic_paths) else ["MIC: give --minepy, --steel and --mic-reference"],
        "growth": growth(loads),
        "threads": threads(loads),
        "start": first_use(),
    }
    numba.config.NUMBA_NUM_THREADS = 1
    short = loads[0][:200]
    # Compile and import everything before any clock starts.
    reference_difference(StlVmd(), short), reference_difference(Emd(), short), mic(short, short)
    with threadpool_limits(1):
        for name in arguments.only or sections:
            for line in sections[name]:
                print(line, flush=True)


if __name__ == "__main__":
    main()
