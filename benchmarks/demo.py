"""Time `wattcast demo` with empty caches, and watch the memory of all its processes together. Linux only.

Usage: python -m benchmarks.demo [DIR]
"""

import os
import sys
import tempfile

from benchmarks.measuring import WATTCAST, measure


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cold = {"NUMBA_CACHE_DIR": f"{scratch}/numba", "MPLCONFIGDIR": f"{scratch}/matplotlib"}
        cost = measure([WATTCAST, "demo", *(sys.argv[1:] or [f"{scratch}/demo"])], os.environ | cold, quiet=False)
        print(f"\n{cost}")


if __name__ == "__main__":
    main()
