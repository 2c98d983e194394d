"""Make the demo's project, run it, and say what came of it."""

import shlex
from itertools import count
from pathlib import Path

import pandas as pd

from assets.dispatch.tables import DISPATCH_SUMMARY
from assets.dispatch.wording import changes
from assets.layout import SETTINGS_FILE
from assets.project import Project
from assets.report.page import REPORT_FILE
from forecasting.errors import InputError
from orchestration.demo.files import HEADING, write_project
from orchestration.demo.park import DAY, PARK, TIMEZONE, SimulatedPark
from orchestration.table_output import print_table

HISTORY_DAYS, REPLAYED_DAYS = 70, 6
PLANNED_DAYS = 3  # today, tomorrow, and the day whose first heats bind tomorrow's last


def run_demo(folder: Path) -> int:
    now = pd.Timestamp.now(TIMEZONE)
    today = now.normalize()
    try:
        _make_room(folder)
        print(f"Simulating {HISTORY_DAYS} days of an industrial park, up to now, in {folder}", flush=True)
        write_project(folder, SimulatedPark(today - HISTORY_DAYS * DAY, HISTORY_DAYS + PLANNED_DAYS), now)
    except OSError as error:
        raise InputError(f"Cannot write the demo to {folder} ({error.strerror}). Name another folder.") from None

    from orchestration.run_summary import print_outcome, show_progress
    from orchestration.runs import backfill

    with show_progress():
        outcome = backfill(folder, (today - REPLAYED_DAYS * DAY).date(), today.date())
    project = Project.open(folder)
    if not outcome.succeeded or len(outcome.problems):
        print_outcome(project, outcome)
        return 1
    _print_results(project)
    _print_next_steps(folder)
    return 0


def _make_room(folder: Path) -> None:
    """An earlier demo is moved aside and not deleted, since it may have been worked in."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    folder, settings = folder.resolve(), folder / SETTINGS_FILE
    is_demo = settings.is_file() and settings.read_bytes().startswith(HEADING.encode())
    if not is_demo or Path.cwd().is_relative_to(folder):
        raise InputError(f"{folder} is in use. Name a new folder, as in `wattcast demo my-demo`.")
    aside = next(path for number in count(1) if not (path := folder.with_name(f"{folder.name}.{number}")).exists())
    folder.rename(aside)
    print(f"Moved the earlier demo to {aside}")


def _print_results(project: Project) -> None:
    print("\nTomorrow's peaks in the simulated park, in MW")
    peaks = project.lake.query(
        "select site, strftime(peak_local_time, '%a %d %b %H:%M') as \"when\", round(peak_q50, 1) as median, "
        "round(peak_q90, 1) as q90, status from peak_outlook order by peak_q50 desc"
    )
    print_table(peaks)
    print("\nAccuracy on the past days, as forecast the day before: mean absolute error, in % of the load")
    accuracy = project.lake.query(
        """
        select site, arg_max(model, origin) as model, count(*) as days,
            round(100 * sum(mae * scored) / sum(mean_load * scored), 1) as error,
            round(100 * sum(baseline_mae * scored) / sum(mean_load * scored), 1) as "naive baseline"
        from accuracy_daily group by site order by max(mean_load) desc
        """
    )
    print_table(accuracy)
    print(f"\nTomorrow's peak-shaving plan for {PARK}")
    print_table(changes(project.lake.read(DISPATCH_SUMMARY).iloc[-1]))


def _print_next_steps(folder: Path) -> None:
    project = f"-p {shlex.quote(str(folder))}"
    print(
        f"""
What to try next
  Open the report       {(folder / REPORT_FILE).resolve().as_uri()}
  Dagster and MLflow    wattcast up {project}
  The whole plan        wattcast dispatch {project}
  Query the tables      wattcast sql {project} "select * from current_forecasts limit 5"
  Your own data         wattcast init my-project my-export.csv --timezone Europe/Berlin"""
    )
