"""A past forecast's provenance, in words."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from assets.nightly.reproduction import stored_forecast
from assets.project import Project
from assets.provenance import to_json
from assets.training.tables import CHAMPIONS, TRAINED_MODELS
from forecasting.recipes import Recipe
from forecasting.track import local_text

_MOST_ITEMS = 6


def describe(project: Project, issue: Any) -> Iterator[tuple[str, str]]:
    """A label and a text for each line. `issue` is a row of `forecast_issues`."""

    def local(instant: pd.Timestamp) -> str:
        return local_text(instant, issue.timezone)

    rows, explanation = stored_forecast(project, issue), json.loads(issue.explanation)
    peak = rows.loc[rows["q50"].idxmax()]
    yield (
        "forecast",
        f"{issue.site}, {issue.track}, from {local(issue.origin)} {issue.timezone}, revision {issue.revision}",
    )
    yield "issued", f"as of {local(issue.issued_at)}, with readings through {local(issue.data_through)}"
    yield "status", ": ".join(filter(None, (issue.status, issue.reason)))
    yield "peak", f"{peak['q50']:,.6g} at {local(peak['time'])} (q10 {peak['q10']:,.6g}, q90 {peak['q90']:,.6g})"
    yield "model", issue.model
    if pd.notna(issue.model_version):
        key = [issue.site, issue.track, int(issue.model_version)]
        [model] = project.lake.read(TRAINED_MODELS, "site = ? and track = ? and version = ?", key).itertuples()
        yield "version", f"{model.version}, trained as of {local(model.trained_at)} on data to {local(model.cutoff)}"
        yield "validation", f"pinball loss {model.pinball:.4g}, against {model.naive_pinball:.4g} for naive"
        chosen = "site = ? and track = ? and version = ? and action <> 'rejected' and effective_at <= ?"
        for decision in project.lake.read(CHAMPIONS, chosen, [*key, issue.issued_at]).tail(1).itertuples():
            yield "champion", f"{decision.action}: {decision.reason}"
        recipe, plain = json.loads(model.recipe_settings), json.loads(to_json(Recipe("", ("naive",))))
        yield (
            "recipe",
            _in_words({key: one for key, one in recipe.items() if one != plain.get(key) and key != "description"}),
        )
    for name, member in explanation.pop("members", {}).items():
        yield f"member {name}", _in_words(member)
    if documents := explanation.pop("documents", None):
        largest = sorted(documents, key=lambda document: -abs(document["announced_change"] or 0))[:_MOST_ITEMS]
        yield "documents", f"{len(documents)} in view, such as {', '.join(one['document_id'] for one in largest)}"
    settings = json.loads(issue.settings) if pd.notna(issue.settings) else {}
    for name, value in (explanation | settings).items():
        if name not in ("recipe", "reason", "trained_until"):
            yield name.replace("_", " "), _in_words(value)
    yield "code", issue.code_version
    runs = {"Dagster": issue.dagster_run_id, "MLflow": issue.mlflow_run_id}
    yield "runs", ", ".join(f"{name} {run_id}" for name, run_id in runs.items() if pd.notna(run_id))


def _in_words(value: Any) -> str:
    match value:
        case dict():
            parts = ((key, item) for key, item in value.items() if item not in (None, "", []))
            return ", ".join(
                f"{key} ({_in_words(item)})" if isinstance(item, dict | list) else f"{key} {_in_words(item)}"
                for key, item in parts
            )
        case list():
            return ", ".join(map(_in_words, value)) or "none"
        case float():
            return f"{value:.4g}"
    return str(value)
