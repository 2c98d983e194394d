"""Fan sites out over this process, a pool of spawned processes or a Dask cluster. One failure never stops the rest.

Nothing here imports a numerical library, so that a new worker sets its thread budget before any is loaded.
"""

import multiprocessing
import os
import signal
import threading
import traceback
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from assets.garbage import collect_less_often
from forecasting.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

# Each new process spends about this long on imports, so less work than twice that is done sooner in place.
_START_SECONDS = 4.0
_BATCH_SECONDS = 2.0
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
_DASK_WAIT_SECONDS = 30


@dataclass(frozen=True)
class Failure:
    """Why one task gave no result. Bad data has a reason only; a bug or a crash also has a `trace`."""

    reason: str
    trace: str | None = None


class ClusterUnavailableError(RuntimeError):
    """The Dask scheduler does not answer, or has no worker."""


_WORKER_DIED = Failure("its worker process died", "The process was killed, most likely for lack of memory.")
_pools: dict[int, ProcessPoolExecutor] = {}


def attempt(work: Callable[[Task], Result], task: Task) -> Result | Failure:
    try:
        return work(task)
    except InputError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}", traceback.format_exc())


def map_locally(
    work: Callable[[Task], Result], tasks: Sequence[Task], workers: int | None, seconds_each: float
) -> Iterator[Result | Failure]:
    """The results in the tasks' order. The pool is started only when it pays, and then serves the whole process."""
    size = workers or cores()
    pays = len(tasks) > 1 and len(tasks) * seconds_each > 2 * _START_SECONDS
    if size > 1 and (pays or size in _pools):
        # The tasks of one batch share the work's arguments, and with them a connection to the lake.
        batch = max(1, min(int(_BATCH_SECONDS / seconds_each), len(tasks) // (4 * size))) if pays else 1
        return _map_in_pool(partial(attempt, work), tasks, size, batch)
    return (attempt(work, task) for task in tasks)


def map_on_dask(work: Callable[[Task], Result], tasks: Sequence[Task], scheduler: str) -> Iterator[Result | Failure]:
    """The results in the tasks' order. The scheduler hands a dead worker's tasks to the others."""
    try:
        from distributed import CancelledError, Client
    except ImportError:
        raise ClusterUnavailableError("Dask is not installed: pip install 'wattcast[dask]'") from None

    try:
        with Client(scheduler, timeout=_DASK_WAIT_SECONDS, set_as_default=False) as client:
            # Each task is bound in a partial, since Dask would take a dataclass argument apart and rebuild it.
            keys = (f"{getattr(work, 'func', work).__name__}-{uuid.uuid4().hex}" for _ in tasks)
            for future in [client.submit(partial(attempt, work, task), key=next(keys)) for task in tasks]:
                yield _dask_result(client, future)
    except (OSError, CancelledError):
        raise ClusterUnavailableError(f"The Dask scheduler at {scheduler} does not answer, or has no worker") from None


def _dask_result(client: Any, future: Any) -> Any:
    from distributed import KilledWorker

    while True:
        try:
            return future.result(timeout=_DASK_WAIT_SECONDS)
        except KilledWorker:
            return _WORKER_DIED
        except TimeoutError:
            # Dask itself would wait for ever on a cluster that has lost all its workers.
            if not client.nthreads():
                raise


def _map_in_pool(
    work: Callable[[Task], Result | Failure], tasks: Sequence[Task], size: int, batch: int
) -> Iterator[Result | Failure]:
    done = 0
    while done < len(tasks):
        try:
            for result in _pool(size).map(work, tasks[done:], chunksize=batch):
                done += 1
                yield result
        except BrokenProcessPool:
            # A death breaks the whole pool. Running the first unfinished task alone shows whether it was the cause.
            _pools.pop(size).shutdown()
            try:
                yield _pool(size).submit(work, tasks[done]).result()
            except BrokenProcessPool:
                _pools.pop(size).shutdown()
                yield _WORKER_DIED
            done += 1


def _pool(size: int) -> ProcessPoolExecutor:
    if size not in _pools:
        # A fork after use hangs torch and LightGBM, and aborts numba.
        spawn = multiprocessing.get_context("spawn")
        _pools[size] = ProcessPoolExecutor(size, spawn, _prepare_worker, (max(1, cores() // size),))
    return _pools[size]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _prepare_worker(threads: int) -> None:
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)), OMP_WAIT_POLICY="PASSIVE")
    collect_less_often()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A worker of a killed run would otherwise live on, and write beside the next run."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
