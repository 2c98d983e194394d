import os
from functools import partial

import pytest

from assets import workers
from assets.workers import Failure, map_locally
from forecasting.errors import InputError


@pytest.fixture(autouse=True)
def no_pool_left(monkeypatch):
    monkeypatch.setattr(workers, "_pools", pools := {})
    yield
    for pool in pools.values():
        pool.shutdown()


def test_little_work_stays_in_this_process_and_much_goes_to_workers_with_a_thread_budget():
    where = ["__import__('os').getpid()"] * 2
    assert set(map_locally(eval, where, workers=2, seconds_each=0.1)) == {os.getpid()}
    assert os.getpid() not in map_locally(eval, where, workers=2, seconds_each=60)
    budget = str(max(1, len(os.sched_getaffinity(0)) // 2))
    assert list(map_locally(os.getenv, ["OMP_NUM_THREADS", "NUMBA_NUM_THREADS"], 2, 60)) == [budget] * 2


def test_a_task_that_kills_its_worker_fails_alone():
    results = list(map_locally(eval, ["1", "__import__('os')._exit(9)", "3", "4"], workers=2, seconds_each=60))
    assert [isinstance(result, Failure) or result for result in results] == [1, True, 3, 4]
    assert "died" in results[1].reason


def test_bad_data_is_told_apart_from_a_bug():
    def fail(_, error):
        raise error

    bad_data, bug = map_locally(partial(fail, None), [InputError("too short"), KeyError("x")], 1, 0)
    assert bad_data == Failure("too short")
    assert "Traceback" in bug.trace
