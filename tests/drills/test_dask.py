"""A real local cluster of two worker processes."""

import os
import signal
import threading

import pytest
from distributed import Client, LocalCluster

from assets import workers
from orchestration.runs import run_pipeline
from tests.operated_project import THIRD, copy_of_park, tables_without_ids

pytestmark = pytest.mark.drill
COMPARED = ("forecasts", "trained_models", "champions", "problems")


def third_night(folder, **operation):
    project = copy_of_park(folder, operation=operation, training={"challengers": ["fast"]})
    outcome = run_pipeline(project.folder, THIRD, retrain=True)
    assert outcome.succeeded, (outcome.crashes, outcome.problems.to_dict("records"))
    found = tables_without_ids(project)
    return {name: found[name] for name in COMPARED}


@pytest.fixture(scope="module")
def from_the_pool(tmp_path_factory):
    found = third_night(tmp_path_factory.mktemp("pool"), workers=2)
    workers._pools.pop(2).shutdown()
    return found


@pytest.fixture
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


def during_training(client, act):
    """Calls `act` with the address of the first worker that is seen training a model."""

    def watch():
        while not done.wait(0.02):
            if busy := [address for address, tasks in client.processing().items() if "train-" in str(tasks)]:
                act(busy[0])
                done.set()

    done = threading.Event()
    threading.Thread(target=watch, daemon=True).start()
    return done


def test_a_cluster_gives_the_pools_forecasts_also_when_a_worker_is_killed(client, from_the_pool, tmp_path, caplog):
    caplog.set_level("INFO", "wattcast")
    assert third_night(tmp_path / "calm", dask_scheduler=client.scheduler.address) == from_the_pool
    pids = client.run(os.getpid)
    killed = during_training(client, lambda address: os.kill(pids[address], signal.SIGKILL))
    assert third_night(tmp_path / "kill", dask_scheduler=client.scheduler.address) == from_the_pool
    assert killed.is_set()
    assert "on this machine instead" not in caplog.text


def test_when_the_cluster_loses_every_worker_the_work_is_finished_here(
    client, from_the_pool, tmp_path, caplog, monkeypatch
):
    caplog.set_level("INFO", "wattcast")
    monkeypatch.setattr(workers, "_DASK_WAIT_SECONDS", 3)
    during_training(client, lambda _: client.cluster.scale(0))
    assert third_night(tmp_path, dask_scheduler=client.scheduler.address) == from_the_pool
    assert "on this machine instead" in caplog.text
