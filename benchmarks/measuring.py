"""How the benchmarks time a function, and time a command with all its workers."""

import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

WATTCAST = Path(sys.executable).with_name("wattcast")
# Reading a proportional set size walks the page tables, which would slow the command if done much more often.
_SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s, {self.peak_gigabytes:.2f} GB"


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    return statistics.median(timeit.repeat(work, repeat=repeats, number=1))


def measure(command: Sequence[str | Path], environment: Mapping[str, str] | None = None, quiet: bool = True) -> Cost:
    """Raises if the command fails. Linux only."""
    started, cpu_before, peak = time.perf_counter(), children_cpu_seconds(), 0
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL if quiet else None) as process:
        while process.poll() is None:
            peak = max(peak, _family_bytes(psutil.Process(process.pid)))
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SAMPLE_SECONDS)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - started, children_cpu_seconds() - cpu_before, peak / 1e9)


def children_cpu_seconds() -> float:
    """Of the child processes that have ended."""
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def _family_bytes(parent: psutil.Process) -> int:
    """Proportional set sizes, so that a library that the workers share counts once."""
    total = 0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total
