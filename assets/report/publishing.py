"""The nightly asset that writes the report."""

import dagster as dg

from assets.dispatch.tables import DISPATCH_SUMMARY
from assets.report.page import REPORT_FILE, write_report
from assets.resource import ProjectResource


@dg.asset(
    deps=[
        *("forecast_vs_actual", "accuracy_daily", "peak_outlook", "data_quality_daily", "clean_text"),
        DISPATCH_SUMMARY.name,
    ],
    group_name="report",
    kinds={"html"},
)
def report(project: ProjectResource) -> dg.MaterializeResult:
    """report.html: one page on every site's forecast, accuracy, data and model, which works offline."""
    opened = project.open()
    path = opened.folder / REPORT_FILE
    write_report(opened, path)
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(path), "bytes": path.stat().st_size})
