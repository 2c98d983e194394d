"""The jobs, each a selection of asset groups."""

from typing import Any

import dagster as dg

from assets.run_context import PROJECT_TAG

NIGHTLY, INGEST, RETRAIN = "nightly", "ingest", "retrain"
REPLAY, FORECAST, PUBLISH = "replay", "forecast", "publish"
_INGESTION = {"raw", "staging", "clean"}


def build_jobs(groups: set[str], project_tag: str) -> list[Any]:
    """A group that is neither ingestion nor training is taken to follow the forecasts."""
    publication = groups - {*_INGESTION, "training", "forecast", "monitoring", "heartbeat"}
    jobs = {
        NIGHTLY: (groups, "Ingest, retrain what is due, forecast and publish."),
        INGEST: ({*_INGESTION, "catalog"}, "Read new and changed sources, and clean them."),
        RETRAIN: ({*_INGESTION, "training", "catalog"}, "Ingest, train, and choose the champions."),
        REPLAY: ({"training", "forecast"}, "Train and forecast one past day as it would have been. Publishes nothing."),
        FORECAST: ({"forecast", "monitoring", *publication}, "Forecast from what is stored, and publish."),
        PUBLISH: (publication, "Rebuild the marts, plans, report and catalog."),
    }
    return [
        dg.define_asset_job(
            name,
            dg.AssetSelection.groups(*sorted(selected & groups)),
            description=text,
            tags={PROJECT_TAG: project_tag},
        )
        for name, (selected, text) in jobs.items()
    ]


def run_config(demand: str | None = None, wait_for_late_data: bool = False) -> dict[str, Any]:
    ops: dict[str, dict[str, Any]] = {
        "features": {"demand": demand},
        "forecasts": {"wait_for_late_data": wait_for_late_data},
    }
    return {"ops": {name: {"config": config} for name, config in ops.items() if any(config.values())}}
