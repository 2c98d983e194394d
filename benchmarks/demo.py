"""Time `wattcast demo` with empty caches, and watch the memory of all its processes together. Linux only.

Usage: python -m benchmarks.demo [DIR]
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil


def megabytes(process: psutil.Process) -> float:
    """Proportional set sizes, so that a library that the workers share counts once."""
    with suppress(psutil.Error):
        return sum(one.memory_full_info().pss for one in [process, *process.children(recursive=True)]) / 1e6
    return 0


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cold = {"NUMBA_CACHE_DIR": f"{scratch}/numba", "MPLCONFIGDIR": f"{scratch}/matplotlib"}
        command = [Path(sys.executable).with_name("wattcast"), "demo", *(sys.argv[1:] or [f"{scratch}/demo"])]
        started, peak = time.perf_counter(), 0.0
        demo = subprocess.Popen(command, env=os.environ | cold)
        while demo.poll() is None:
            peak = max(peak, megabytes(psutil.Process(demo.pid)))
            time.sleep(0.5)
        print(f"\nExit code {demo.returncode}, {time.perf_counter() - started:.0f} s, at most {peak:,.0f} MB")


if __name__ == "__main__":
    main()
