"""Spread GIL-free work over the thread budget.

Plain threads are used instead of numba's parallel loops, which compile several times slower and, depending on the
threading layer, abort when entered from two threads or bring a second OpenMP runtime into the process.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def thread_budget() -> int:
    """NUMBA_NUM_THREADS, or else the cores this process may use."""
    import numba

    # numba.get_num_threads() would start numba's own pool.
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def map_in_threads(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    threads = min(thread_budget(), len(tasks))
    if threads <= 1:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, tasks))
