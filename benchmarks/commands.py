"""Time the commands and public functions on a simulated site of the usual size, and at ten times that.

    python -m benchmarks.commands

The usual size is one site with a year of quarter-hours. Ten times is ten years for a file or a frame, ten sites for a
project, and ten parks for `dispatch`. `demo` has one size.
"""

import socket
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit

import forecasting
from assets.layout import SETTINGS_FILE
from benchmarks.measuring import WATTCAST, median_seconds
from forecasting import decomposition
from forecasting.features.mic import mic
from forecasting.features.selectors import SELECTORS
from orchestration.demo import park
from orchestration.demo.files import write_project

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


def wattcast(*words: object) -> float:
    check = words[0] != "status"  # 1 means overdue
    return median_seconds(partial(subprocess.run, [WATTCAST, *map(str, words)], capture_output=True, check=check), 1)


def time_up(project: Path) -> float:
    """Until it names the addresses, at which both UIs then answer."""
    settings = tomlkit.parse((project / SETTINGS_FILE).read_text())
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        ports = {"dagster_port": one.getsockname()[1], "mlflow_port": other.getsockname()[1]}
    (project / SETTINGS_FILE).write_text(tomlkit.dumps(settings.unwrap() | {"operation": ports}))
    started = time.perf_counter()
    with subprocess.Popen([WATTCAST, "up", "-p", project], stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout or () if "http://" in line)
        seconds = time.perf_counter() - started
        process.terminate()
        process.communicate()
    return seconds


def time_dispatch(size: int, project: Path) -> float:
    """No plan is published, so each is made afresh. The parks are copies of one."""
    now = END.tz_convert(park.TIMEZONE)
    write_project(project, park.SimulatedPark(now.normalize() - 30 * park.DAY, 33, seed=7), now)
    settings, names = tomlkit.parse((project / SETTINGS_FILE).read_text()).unwrap(), [f"park {n}" for n in range(size)]
    settings |= {"groups": dict.fromkeys(names, settings["groups"][park.PARK]), "training": {"recipe": "linear"}}
    plants = dict.fromkeys(names, settings.pop("dispatch")[park.PARK])
    (project / SETTINGS_FILE).write_text(tomlkit.dumps(settings))
    wattcast("run", "-p", project, "--as-of", now.isoformat())
    (project / SETTINGS_FILE).write_text(tomlkit.dumps(settings | {"dispatch": plants}))
    return wattcast("dispatch", "-p", project)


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
        "up": time_up(project),
        "dispatch": time_dispatch(size, scratch / "parks"),
        "demo": wattcast("demo", scratch / "demo") if size == 1 else np.nan,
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
        "vmd()": partial(decomposition.vmd, windows),
        "stl()": partial(decomposition.stl, windows),
        "StlVmd()": partial(decomposition.StlVmd(), windows),
        "Emd()": partial(decomposition.Emd(), windows),
        "Eemd()": partial(decomposition.Eemd(), windows[::7]),
        "Ceemd()": partial(decomposition.Ceemd(), windows[::7]),
        "ceemdan()": partial(decomposition.ceemdan, windows[::7]),
        "CeemdanVmd()": partial(decomposition.CeemdanVmd(), windows[::7]),
        "tune_vmd()": partial(decomposition.tune_vmd, windows),
        "mic()": partial(mic, frame["temperature"][: 800 * size], load[: 800 * size]),
    } | {f"selector {name}": partial(score, frame[["temperature"]], load) for name, score in SELECTORS.items()}
    return {name: median_seconds(call, 1) for name, call in calls.items()}


def main() -> None:
    time_functions(1)  # imports and compiles
    table = {}
    for size in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            table[f"{size}x"] = time_commands(size, Path(scratch)) | time_functions(size)
    print(pd.DataFrame(table).to_string(float_format="{:.3f} s".format))


if __name__ == "__main__":
    main()
