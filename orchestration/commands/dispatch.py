"""Print the peak-shaving plan for the newest forecast, and draw the load before and after

It shows the published plan. Where the settings or the production plan have changed since, it plans afresh
without storing anything, so that changes can be tried out.
"""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from forecasting.errors import InputError
from orchestration.project_option import add_project_option
from orchestration.table_output import output_path, write_table

if TYPE_CHECKING:
    import pandas as pd


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_option(parser)
    parser.add_argument("--site", metavar="NAME", help="only this site or group")
    parser.add_argument("--out", metavar="F", type=output_path, help="write the plan, as .csv or .parquet")


def run(arguments: argparse.Namespace) -> None:
    import pandas as pd

    from assets.dispatch.site_plan import SECONDS_A_PLAN, plan_orders, plan_site
    from assets.project import Project
    from assets.workers import Failure, map_locally
    from orchestration.plan_text import print_plan

    project = Project.open(arguments.project)
    orders = plan_orders(project, pd.Timestamp.now("UTC"), is_trial=True)
    if not orders:
        raise InputError(
            "wattcast.toml describes no equipment. Add a [dispatch.SITE] table, as `wattcast demo` writes."
        )
    if not (chosen := [order for order in orders if arguments.site in (None, order.site)]):
        raise InputError(
            f"There is no plan for {arguments.site!r}. Choose from: {', '.join(project.settings.dispatch)}."
        )
    actions, refusals = [], []
    plans = map_locally(partial(plan_site, project), chosen, project.settings.operation.workers, SECONDS_A_PLAN)
    for order, plan in zip(chosen, plans, strict=True):
        if isinstance(plan, Failure):
            if plan.trace:
                raise RuntimeError(plan.trace)
            refusals.append(f"no plan for {order.site}. {plan.reason}")
            continue
        print_plan(plan, project.site(order.site).timezone)
        actions.append(_in_zone(plan.actions, project.settings.timezone))
    if refusals:
        raise InputError("\n".join(refusals))
    if arguments.out:
        write_table(pd.concat(actions), arguments.out)
        print(f"Wrote the plan to {arguments.out}.")


def _in_zone(rows: "pd.DataFrame", timezone: str) -> "pd.DataFrame":
    return rows.assign(**{name: rows[name].dt.tz_convert(timezone) for name in rows.select_dtypes("datetimetz")})
