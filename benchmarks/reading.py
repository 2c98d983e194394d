"""Time and peak memory of reading simulated exports: python -m benchmarks.reading SCRATCH_FOLDER [ROWS ...]

Each file is read in a fresh process, whose start-up is not counted in the time but is in the memory.
"""

import argparse
import gzip
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import duckdb

from forecasting.errors import InputError
from forecasting.sources import Reading, read_documents, read_load

_LOAD = "((hash(n) % 400000) / 100)"
_QUARTER = "(TIMESTAMP '2021-01-01' + INTERVAL 15 MINUTE * (n // 100))"
_MINUTE = "(TIMESTAMPTZ '2005-01-01 00:00:00+00' + INTERVAL 1 MINUTE * n)"
_EXPORTS = {
    "100 sites, ISO times": (f"'meter ' || n % 100 AS site, {_QUARTER} AS time, {_LOAD} AS load", ",", "UTC"),
    "one site, local times, decimal commas": (
        f"strftime(timezone('Europe/Berlin', {_MINUTE}), '%d.%m.%Y %H:%M') AS Zeit, "
        f"replace({_LOAD}::VARCHAR, '.', ',') AS kW",
        ";",
        "Europe/Berlin",
    ),
    "historian, irregular times": (
        f"'FEEDER' || n % 100 || '.MW' AS tag, {_QUARTER} + INTERVAL 1 MILLISECOND * (hash(n) % 800000) AS time, "
        f"{_LOAD} AS value, if(n % 997 = 0, 'Bad', 'Good') AS quality",
        ",",
        "UTC",
    ),
}
_NOTICES = (f"{_QUARTER} AS published_at, 'Furnace ' || n || ' is down for relining, all day' AS text", ",", "UTC")


def _write(path: Path, columns: str, separator: str, rows: int) -> None:
    duckdb.sql("SET enable_progress_bar = false")
    duckdb.sql(f"SELECT {columns} FROM range({rows}) AS rows(n)").write_csv(str(path), sep=separator)


def _read(path: Path, zone: str, is_text: bool) -> tuple[int, float, float]:
    started = time.perf_counter()
    reading = Reading(timezone=zone)
    rows = read_documents(path, reading).documents if is_text else read_load(path, reading).readings
    return len(rows), time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(folder: Path, sizes: list[int]) -> Iterator[str]:
    path = folder / "simulated-export.csv"
    cases = [(name, export, rows) for name, export in _EXPORTS.items() for rows in sizes]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, (columns, separator, zone), rows in [*cases, ("notices", _NOTICES, 100_000)]:
            pool.submit(_write, path, columns, separator, rows).result()
            found, seconds, megabytes = pool.submit(_read, path, zone, name == "notices").result()
            yield f"| {name} | {found:,} | {path.stat().st_size / 2**20:.0f} | {seconds:.1f} | {megabytes:.0f} |"
            path.unlink()


def refusals(folder: Path) -> Iterator[str]:
    """Files of 2 GB, twice the default limit."""
    path, megabyte = folder / "too-large.csv", b"2024-01-01 00:00:00,1234.567890\n" * 2**15
    for kind in ("plain", "gzipped"):
        with path.open("wb") as file:
            file.write(gzip.compress(megabyte) * 2048) if kind == "gzipped" else file.truncate(2**31)
        started = time.perf_counter()
        try:
            read_load(path)
        except InputError as error:
            yield f"{kind}: refused after {time.perf_counter() - started:.2f} s ({error})"
        path.unlink()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("rows", type=int, nargs="*", default=[1_000_000, 10_000_000])
    arguments = parser.parse_args()
    print("| simulated file | rows read | MB | seconds | peak MB |\n| --- | --- | --- | --- | --- |")
    for line in measure(arguments.folder, arguments.rows):
        print(line, flush=True)
    print("", *refusals(arguments.folder), sep="\n")
