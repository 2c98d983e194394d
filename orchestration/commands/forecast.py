"""Forecast from a load file, without a project

Starts where the readings end or, with --issue-time, at the latest such time.
"""

import argparse
from typing import TYPE_CHECKING

from orchestration import study_options
from orchestration.table_output import print_table

if TYPE_CHECKING:
    from forecasting.one_off import Study
    from forecasting.recipes import Recipe
    from forecasting.site_runs import SiteResult, SiteRun


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="auto", metavar="NAME", help="see `wattcast models`; default: auto")
    study_options.add_study_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from forecasting.recipes import find_recipe
    from orchestration.study_runs import start_runs, wait_for

    recipe = find_recipe(arguments.model)
    study = study_options.study_from(arguments)
    study = study if arguments.issue_time else study.issued_now()
    recipe = study_options.jointly([recipe], study)[0] if arguments.joint else recipe
    study_options.print_assumptions(study, study.latest_origin())
    runs, trials = study.site_runs([recipe], study.latest_origin()), _trial_runs(study, recipe)
    started = start_runs([*runs, *trials])
    rows = study_options.forecasts_of(study, wait_for(started, len(runs)))
    local = rows.assign(time=rows["time"].dt.tz_convert(study.timezone).dt.strftime("%Y-%m-%d %H:%M"))
    if arguments.out:
        print("\nThe highest step")
        local = local.loc[local.groupby("site", sort=False)["q50"].idxmax()]
    print_table(local[["site", "time", "q10", "q50", "q90", "status"]])
    study_options.print_statuses(rows)
    study_options.write_outputs(arguments, study, rows)
    _print_recent_accuracy(study, wait_for(started, len(trials)))


def _trial_runs(study: "Study", recipe: "Recipe") -> list["SiteRun"]:
    """A second fit that has not seen the latest origins, to measure the accuracy on them."""
    from forecasting.errors import TooLittleHistoryError
    from forecasting.recipes import find_recipe

    try:
        return study.site_runs(list(dict.fromkeys([recipe, find_recipe("naive")])), study.backtest_origins(None, None))
    except TooLittleHistoryError:
        return []


def _print_recent_accuracy(study: "Study", trials: list["SiteResult"]) -> None:
    from forecasting import accuracy

    if all(trial.too_young for trial in trials):
        print("\nThere is too little history to also measure the accuracy.")
        return
    rows = study.rows_of(trials)
    print(f"\nAccuracy on the last {rows['origin'].nunique()} origins, when trained without them")
    print_table(accuracy(rows)[["site", "model", "pinball", "mae", "wape", "cover80"]])
