"""Set Python's garbage collector for a process of ours that loads large libraries."""

import atexit
import gc


def collect_less_often() -> None:
    """By default it takes a fifth of the time of importing Dagster, MLflow or torch, and searches them all on exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
