"""Time the commands and public functions on a simulated site of the usual size, and at ten times that.

    python -m benchmarks.commands

The usual size is one site with a year of quarter-hours. Ten times is ten years for a file or a frame, and ten sites
for a project. `demo` and `dispatch` need a plant, and have benchmarks of their own.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import forecasting
from forecasting.decomposition import ceemdan, stl, vmd
from forecasting.features.mic import mic

ZONE, END = "America/Toronto", pd.Timestamp("2026-03-20", tz="America/Toronto")
DAY = f"{END:%Y-%m-%d}"


def simulate(years: int, site: int = 0) -> pd.DataFrame:
    times = pd.date_range(END - pd.DateOffset(years=years), END, freq="15min", inclusive="left")
    rng, days = np.random.default_rng(site), np.arange(len(times)) / 96
    weather = 10 * np.cos(days / 58) + np.interp(days, days[::96], rng.normal(0, 4, len(days[::96])))
    shift = (times.day_of_week < 5) & (times.hour >= 6) & (times.hour < 22)
    load = 400 + 250 * shift + 8 * np.abs(weather) + rng.normal(0, 15, len(times))
    return pd.DataFrame(
        {"time": times, "site": f"plant {site}", "load": load.round(2), "temperature": weather.round(1)}
    )


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def wattcast(*words: object) -> float:
    command = [Path(sys.executable).with_name("wattcast"), *map(str, words)]
    done = partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=words[0] != "status")  # 1 means overdue
    return seconds(done)


def time_commands(size: int, scratch: Path) -> dict[str, float]:
    long, wide, project = scratch / "years.csv", scratch / "sites.csv", scratch / "project"
    simulate(size).to_csv(long, index=False)
    pd.concat(simulate(1, site) for site in range(size)).to_csv(wide, index=False)
    reading = ["--timezone", ZONE, "--load", "load", "--known", "temperature", "--country", "CA"]
    eve = f"{END - pd.Timedelta(days=1):%Y-%m-%d}"
    return {
        "--help": wattcast("--help"),
        "models": wattcast("models"),
        "inspect": wattcast("inspect", long, *reading),
        "forecast": wattcast("forecast", long, *reading),
        "backtest": wattcast("backtest", long, *reading),
        "init": wattcast("init", project, wide, *reading),
        "run, with training": wattcast("run", "-p", project, "--as-of", eve),
        "run, a night": wattcast("run", "-p", project, "--as-of", DAY),
        "sql": wattcast("sql", "-p", project, "select * from peak_outlook"),
        "status": wattcast("status", "-p", project),
        "explain": wattcast("explain", "-p", project, "plant 0", DAY),
        "promote": wattcast("promote", "-p", project, "plant 0"),
        "report": wattcast("report", "-p", project),
    }


def time_functions(size: int) -> dict[str, float]:
    frame = simulate(size)
    options = {"timezone": ZONE, "load": "load", "known": "temperature", "country": "CA"}
    rows = forecasting.backtest(frame, ["linear", "naive"], days=14 * size, **options)
    load = frame["load"].to_numpy()
    windows = np.lib.stride_tricks.sliding_window_view(load, 672)[::96]
    calls = {
        "forecast()": partial(forecasting.forecast, frame, **options),
        "backtest()": partial(forecasting.backtest, frame, **options),
        "accuracy()": partial(forecasting.accuracy, rows, by=["lead"]),
        "compare_models()": partial(forecasting.compare_models, rows),
        "vmd()": partial(vmd, windows),
        "stl()": partial(stl, windows),
        "ceemdan()": partial(ceemdan, windows[::7]),
        "mic()": partial(mic, frame["temperature"][: 800 * size], load[: 800 * size]),
    }
    return {name: seconds(call) for name, call in calls.items()}


def main() -> None:
    time_functions(1)  # imports and compiles
    table = {}
    for size in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            table[f"{size}x"] = time_commands(size, Path(scratch)) | time_functions(size)
    print(pd.DataFrame(table).to_string(float_format="{:.3f} s".format))


if __name__ == "__main__":
    main()
