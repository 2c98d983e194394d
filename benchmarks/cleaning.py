"""Plant faults in real series, and count what cleaning finds and what it disturbs.

    python -m benchmarks.cleaning DATA_FOLDER [--seed N]

The folder holds parquet files with the columns `time` (UTC) and `load`.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from forecasting.cleaning import CleaningRules, clean, native_step

DAYS_BETWEEN_FAULTS = 5

# Each takes the real readings of the stretch, the reading before it, and the series' 99th percentile of size.
Fault = Callable[[np.ndarray, float, float, np.random.Generator], np.ndarray | float]
FAULTS: dict[str, tuple[tuple[float, float], Fault]] = {
    "gap": ((0, 12), lambda real, before, high, random: np.nan),
    "false zero": ((0, 12), lambda real, before, high, random: 0.0),
    "stuck": ((4, 36), lambda real, before, high, random: before),
    "spike, added": (
        (0, 0.5),
        lambda real, before, high, random: real + random.choice([-1, 1]) * random.uniform(1, 5) * high,
    ),
    "spike, times 3-10": ((0, 0.5), lambda real, before, high, random: real * random.uniform(3, 10)),
}


def plant(real: np.ndarray, per_day: int, spared: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, list]:
    faulty, planted, high = real.copy(), [], np.nanquantile(np.abs(real), 0.99)
    for number, slot in enumerate(range(per_day, len(real) - 5 * per_day, DAYS_BETWEEN_FAULTS * per_day)):
        kind = list(FAULTS)[number % len(FAULTS)]
        hours, fault = FAULTS[kind]
        start = slot + random.integers(3 * per_day)
        where = slice(start, start + max(round(random.uniform(*hours) * per_day / 24), 1))
        if not spared[where].any() and np.isfinite(real[start - 1 : where.stop]).all():
            faulty[where] = fault(real[where], real[start - 1], high, random)
            planted.append((kind, where))
    return faulty, planted


def measure(path: Path, seed: int) -> tuple[dict, pd.DataFrame]:
    series = pd.read_parquet(path, columns=["time", "load"]).set_index("time")["load"]
    step = native_step(series.index)
    series = series.asfreq(step)
    series = series.loc[series.first_valid_index() : series.last_valid_index()]
    real = series.to_numpy()
    highest_day = np.asarray(abs(series.index - series.idxmax()) < pd.Timedelta(days=1))
    faulty, planted = plant(real, pd.Timedelta(days=1) // step, highest_day, np.random.default_rng(seed))
    readings = pd.DataFrame({"time": series.index, "reading": faulty, "flagged": False, "available_at": series.index})
    started = time.process_time()
    cleaned = clean(readings, "UTC", CleaningRules())
    milliseconds = 1000 * (time.process_time() - started)

    flagged, untouched = (cleaned["quality"] != "ok").to_numpy(), np.isfinite(real)
    for _, where in planted:
        untouched[where] = False
    faults = pd.DataFrame(
        [(path.stem, kind, flagged[where].all(), flagged[where].sum(), len(flagged[where])) for kind, where in planted],
        columns=["series", "kind", "found", "flagged", "readings"],
    )
    changed = untouched & (flagged | (cleaned["load"].to_numpy() != real))
    return {
        "series": path.stem,
        "readings": len(real),
        "faults": len(faults),
        "faults found %": 100 * faults["found"].mean(),
        "readings flagged %": 100 * faults["flagged"].sum() / faults["readings"].sum(),
        "untouched changed %": 100 * changed.sum() / untouched.sum(),
        "highest day intact": not changed[highest_day].any(),
        "ms": milliseconds,
    }, faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    summaries, faults = zip(
        *(measure(path, arguments.seed) for path in sorted(arguments.folder.glob("*.parquet"))), strict=True
    )
    every = pd.concat(faults)
    print(pd.DataFrame(summaries).round(3).to_string(index=False), end="\n\n")
    print((100 * every.pivot_table("found", "series", "kind", margins=True)).round(1).to_string())
    print(f"\nA fault counts as found when all its readings are flagged: {every['found'].sum()} of {len(every)}.")
    print(f"Faulty readings flagged: {100 * every['flagged'].sum() / every['readings'].sum():.2f}%.")


if __name__ == "__main__":
    main()
