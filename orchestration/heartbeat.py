"""The last step of a nightly run."""

from collections.abc import Iterable

import dagster as dg

from assets.nightly.alerting import call
from assets.nightly.tables import PROBLEMS
from assets.resource import ProjectResource
from assets.run_context import Run


def heartbeat_asset(after: Iterable[dg.AssetKey]) -> dg.AssetsDefinition:
    @dg.asset(deps=sorted(after), group_name="heartbeat")
    def heartbeat(context: dg.AssetExecutionContext, project: ProjectResource) -> None:
        """Fails the run if the work on any site hit a bug or crashed. Otherwise it calls the heartbeat address."""
        run = Run.of(context, project)
        faults = run.project.lake.read(PROBLEMS, "as_of = ? and is_fault", [run.now])
        if len(faults):
            first = faults.iloc[0]
            raise dg.Failure(
                f"All else was published, but {len(faults)} piece(s) of work failed. {first['site']}: {first['reason']}"
            )
        url = run.project.settings.operation.heartbeat_url
        if url and not run.replay_day and (trouble := call(url)):
            run.say(f"The heartbeat address was not reached ({trouble}).")

    return heartbeat
