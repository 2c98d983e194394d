"""Score models on past days of a load file

Trains once on what precedes --start, then forecasts from every origin in --days days, as the nightly run would have.
"""

import argparse
from typing import TYPE_CHECKING

from orchestration import study_options
from orchestration.table_output import print_table

if TYPE_CHECKING:
    import pandas as pd

_OVERALL = ["pinball", "mae", "rmse", "mape", "wape", "r2", "dstat"]
_INTERVALS_AND_PEAKS = ["cover80", "width80", "peak_size_error", "peak_time_error_minutes"]
_BRIEF = ["pinball", "mae", "wape", "cover80"]
_LEAD_BANDS, _DETAILED_SITES = 4, 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", action="append", metavar="NAME", help="repeat it to compare; default: auto")
    parser.add_argument("--start", metavar="DATE", help="the first local day; default: the last 14 origins")
    parser.add_argument("--days", metavar="N", type=int, help="how many days of origins")
    study_options.add_study_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from forecasting.recipes import find_recipe
    from orchestration.study_runs import start_runs, wait_for

    asked = list(dict.fromkeys(find_recipe(name) for name in arguments.model or ["auto"]))
    baseline = [recipe for recipe in [find_recipe("naive")] if recipe not in asked]
    study = study_options.study_from(arguments)
    asked = study_options.jointly(asked, study) if arguments.joint else asked
    origins = study.backtest_origins(arguments.start, arguments.days)
    study_options.print_assumptions(study, origins)
    runs = study.site_runs(asked + baseline, origins)
    rows = study_options.forecasts_of(study, wait_for(start_runs(runs), len(runs)))
    _print_accuracy(rows)
    rows = rows[~rows["model"].isin([recipe.name for recipe in baseline])]
    study_options.print_statuses(rows)
    study_options.write_outputs(arguments, study, rows)


def _print_accuracy(rows: "pd.DataFrame") -> None:
    from forecasting import accuracy, compare_models

    overall = accuracy(rows)
    tables = {
        "Accuracy (mape, wape and dstat in percent)": overall[["site", "model", *_OVERALL]],
        "The 80% interval, and each day's peak": overall[["site", "model", *_INTERVALS_AND_PEAKS]],
    }
    if rows["site"].nunique() <= _DETAILED_SITES:
        width = -(-rows["lead"].max() // _LEAD_BANDS)
        first = (rows["lead"] - 1) // width * width + 1
        leads = first.astype(str) + "-" + (first + width - 1).clip(upper=rows["lead"].max()).astype(str)
        for title, column in (("By lead, in steps", "leads"), ("By kind of day", "day_kind")):
            tables[title] = accuracy(rows.assign(leads=leads), by=[column])[["site", "model", column, *_BRIEF]]
    tables["Pinball loss between models, with the Diebold-Mariano test"] = compare_models(rows)
    for title, table in tables.items():
        if len(table):
            print(f"\n{title}")
            print_table(table.round(3) if overall["mae"].min() >= 1 else table)
    print()
    if unscored := rows["actual"].isna().sum():
        print(f"{unscored / len(rows):.1%} of the steps are not scored: they lack a good reading.")
