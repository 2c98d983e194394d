"""The asset that publishes each configured site's dispatch plan."""

from collections.abc import Iterator

import dagster as dg

from assets.dispatch.site_plan import SECONDS_A_PLAN, SitePlan, plan_orders, plan_site, publish_plan
from assets.dispatch.tables import DISPATCH_SUMMARY, DISPATCH_TABLES
from assets.nightly.tables import FORECASTS
from assets.previews import problems_check, table_spec
from assets.resource import ProjectResource
from assets.run_context import Run, no_fault_check
from assets.workers import Failure

_PLANNED = "every_site_has_a_plan"


@dg.multi_asset(
    specs=[table_spec(table, [FORECASTS.name, "clean_weather"], "dispatch") for table in DISPATCH_TABLES],
    check_specs=[
        no_fault_check(DISPATCH_SUMMARY.name),
        dg.AssetCheckSpec(
            _PLANNED, asset=DISPATCH_SUMMARY.name, description="No plan is impossible or lacks an input."
        ),
    ],
)
def dispatch_plans(context: dg.AssetExecutionContext, project: ProjectResource) -> Iterator:
    run = Run.of(context, project)
    lake = run.project.lake
    results = run.fan_out(plan_site, plan_orders(run.project, run.now), SECONDS_A_PLAN, "Dispatch plans")
    for table in DISPATCH_TABLES:
        lake.declare(table)
    for _, plan in results:
        if isinstance(plan, SitePlan) and not plan.is_published:
            publish_plan(lake, plan)
    yield from (run.materialized(table) for table in DISPATCH_TABLES)
    yield run.record_problems(DISPATCH_SUMMARY.name, results)
    unplanned = [order.site for order, result in results if isinstance(result, Failure)]
    yield problems_check(DISPATCH_SUMMARY.name, _PLANNED, unplanned)
