"""Work through the sites of `forecast` and `backtest` on all cores, with a progress bar."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from assets.workers import Failure, cores, map_locally
from forecasting.errors import InputError
from forecasting.site_runs import SiteResult, SiteRun, run_site

_SECONDS_A_MEMBER = 1.5


def start_runs(runs: Sequence[SiteRun]) -> Iterator[SiteResult | Failure]:
    seconds_each = _SECONDS_A_MEMBER * sum(len(recipe.members) for recipe in runs[0].recipes)
    return map_locally(run_site, runs, min(cores(), len(runs)), seconds_each)


def wait_for(started: Iterator[SiteResult | Failure], count: int) -> list[SiteResult]:
    """The next results. Later runs go on meanwhile."""
    console, results = Console(stderr=True), []
    columns = TextColumn("Training and forecasting"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        for result in bar.track(islice(started, count), count):
            if isinstance(result, Failure):
                raise RuntimeError(result.trace) if result.trace else InputError(result.reason)
            results.append(result)
    return results
