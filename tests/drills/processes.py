"""The command in a process of its own, forked with its libraries loaded so that a drill's time goes on real work."""

import multiprocessing
import sys
from contextlib import redirect_stderr, redirect_stdout

from assets.tracking.location import set_mlflow_defaults
from orchestration.cli import main

set_mlflow_defaults()
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        *("orchestration.runs", "forecasting.evaluation.plots", "forecasting.features.mic", "assets.report.page"),
        *("mlflow.pyfunc", "mlflow.store.tracking.sqlalchemy_store", "dagster._core.storage.event_log.sqlite"),
    ]
)


def _main(arguments, log):
    with log.open("w", buffering=1) as output, redirect_stdout(output), redirect_stderr(output):
        sys.exit(main(arguments))


def start(log, *arguments):
    process = FORKS.Process(target=_main, args=([str(argument) for argument in arguments], log))
    process.start()
    return process


def finish(log, *arguments):
    """The exit code, and all that was printed."""
    process = start(log, *arguments)
    process.join()
    return process.exitcode, log.read_text()
