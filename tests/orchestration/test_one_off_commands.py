import os
import subprocess
import sys

import pandas as pd
import pytest

from forecasting import backtest
from orchestration.cli import main
from tests.simulated_site import QUANTILES, ZONE, readings

FRAME = readings(42)
COLUMNS = ["site", "model", "origin", "time", *QUANTILES, "status", "reason"]


@pytest.fixture
def export(tmp_path):
    FRAME[["time", "load"]][:-24].to_csv(tmp_path / "load.csv", index=False)
    FRAME[["time", "temperature"]].to_csv(tmp_path / "weather.csv", index=False)
    return [str(tmp_path / "load.csv"), "--timezone", ZONE, "--weather", str(tmp_path / "weather.csv")]


def test_forecast_writes_tomorrow_with_a_picture_and_its_recent_accuracy(export, tmp_path, capsys):
    out, plot = tmp_path / "out.csv", tmp_path / "fan.png"
    assert main(["forecast", *export, "--model", "linear", "--out", str(out), "--plot", str(plot)]) == 0

    rows = pd.read_csv(out)
    assert list(rows.columns) == COLUMNS
    assert abs(rows["q50"] - FRAME["load"][-24:].to_numpy()).mean() < 3
    assert plot.read_bytes().startswith(b"\x89PNG")
    printed = capsys.readouterr().out
    assert "optimistic" in printed
    assert "naive" in printed


def test_backtest_writes_what_the_python_function_returns(export, tmp_path, capsys):
    out = tmp_path / "out.parquet"
    assert main(["backtest", *export, "--model", "linear", "--model", "fast", "--out", str(out)]) == 0

    frames = {"data": FRAME[["time", "load"]][:-24], "weather": FRAME[["time", "temperature"]]}
    expected = backtest(model=["linear", "fast"], timezone=ZONE, **frames)[COLUMNS]
    pd.testing.assert_frame_equal(pd.read_parquet(out), expected, rtol=1e-3)
    assert expected["origin"].nunique() == 14
    printed = capsys.readouterr().out
    assert all(heading in printed for heading in ("By lead", "By kind of day", "Diebold-Mariano", "peak_size_error"))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--model", "magic"], "Choose from"),
        (["--start", "last week"], "not a date"),
        (["--start", "2030-01-01"], "start earlier"),
        (["--start", "2024-01-12"], "load.csv: Site 'load' has too little history"),
        (["--days", "0"], "positive"),
        (["--country", "Narnia"], "ISO 3166"),
        (["--subdivision", "BY"], "needs a country"),
        (["--joint"], "sequence network"),
    ],
)
def test_a_mistake_exits_with_2_and_a_remedy(export, options, named, capsys):
    assert main(["backtest", *export, *options]) == 2
    assert named in capsys.readouterr().err


def test_the_output_may_not_replace_the_input(export, capsys):
    assert main(["forecast", *export, "--out", export[0]]) == 2
    assert "overwrite" in capsys.readouterr().err


def test_models_lists_the_default_first(capsys):
    assert main(["models"]) == 0
    assert capsys.readouterr().out.startswith("auto ")


def test_help_loads_no_heavy_library():
    program = "import sys, orchestration.cli as cli; cli.build_parser(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pandas", "dagster", "mlflow", "duckdb", "pydantic"} & set(loaded)


def test_output_into_a_closed_pipe_ends_without_a_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    script = "import sys; from orchestration.cli import main; sys.exit(main(['models']))"
    done = subprocess.run([sys.executable, "-c", script], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_sites_forecast_in_workers_get_the_rows_of_one_process(tmp_path):
    frame = pd.concat(readings(42, seed=seed)[["time", "load"]].assign(site=f"site {seed}") for seed in range(3))
    frame.to_csv(tmp_path / "sites.csv", index=False)
    words = ["backtest", tmp_path / "sites.csv", "--timezone", ZONE, "--model", "fast", "--days", "2"]
    script = "import sys; from orchestration.cli import main; sys.exit(main())"
    subprocess.run([sys.executable, "-c", script, *words, "--out", tmp_path / "out.parquet"], check=True)
    expected = backtest(frame, "fast", days=2, timezone=ZONE)[COLUMNS]
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), expected)
