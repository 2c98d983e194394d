"""Which sites are due for training, and why."""

from dataclasses import dataclass

import pandas as pd

from assets.histories import site_names
from assets.nightly.issues import latest_issues
from assets.nightly.tables import FORECASTS, PROBLEMS
from assets.project import Project
from assets.provenance import to_json
from assets.training.ledger import Champion, ModelVersion, champions_at, read_versions
from forecasting.recipes import Recipe

# An hour short of a week, so that a nightly run that starts a little early does not put it off by a day.
_OLDEST = pd.Timedelta(days=7, hours=-1)
_BETWEEN_REPAIRS = pd.Timedelta(hours=12)  # a failure that training does not mend must not start one in every run


@dataclass(frozen=True)
class Training:
    """`triggers` gives the reason for each recipe. A routine training is pointless without an origin since `after`."""

    site: str
    track: str
    now: pd.Timestamp
    triggers: dict[str, str]
    after: pd.Timestamp | None
    champion_cutoff: pd.Timestamp | None


def configured_recipes(project: Project) -> list[Recipe]:
    return [project.recipe(name) for name in project.settings.training.recipes]


def due_trainings(project: Project, now: pd.Timestamp, demand: str | None = None) -> list[Training]:
    """`demand` is "schedule" or "request", and makes every site due. Only what happened by `now` counts."""
    versions = read_versions(project.lake, "trained_at <= ?", (now,))
    champions, issues = champions_at(project.lake, now), latest_issues(project.lake, now)
    failures = project.lake.read(PROBLEMS, "stage = ? and as_of < ?", [FORECASTS.name, now])
    failed_at = failures.groupby(["site", "track"])["as_of"].max().to_dict()
    recipes, trainings = configured_recipes(project), []
    for key in ((site, track) for site in site_names(project) for track in project.tracks):
        champion, issue = champions.get(key), issues.get(key)
        newest = {model.recipe: model for model in sorted(versions[key].values(), key=lambda model: model.trained_at)}
        drifted_at = issue.issued_at if issue and issue.drifted and issue.issued_at < now else None
        triggers = {
            recipe.name: trigger
            for recipe in recipes
            if (
                trigger := _trigger(
                    project, recipe, newest.get(recipe.name), champion, drifted_at, failed_at.get(key), now, demand
                )
            )
        }
        if triggers:
            routine = set(triggers.values()) == {"schedule"}
            after = min(newest[name].trained_at for name in triggers) if routine else None
            trainings.append(Training(*key, now, triggers, after, champion.model.cutoff if champion else None))
    return trainings


def _trigger(
    project: Project,
    recipe: Recipe,
    last: ModelVersion | None,
    champion: Champion | None,
    drifted_at: pd.Timestamp | None,
    failed_at: pd.Timestamp | None,
    now: pd.Timestamp,
    demand: str | None,
) -> str | None:
    if last is None:
        return "new"
    if last.trained_at == now:
        return None
    if (last.recipe_settings, last.track_settings) != (to_json(recipe), to_json(project.tracks[last.track])):
        return "settings"
    has_failed = failed_at and failed_at > last.trained_at + _BETWEEN_REPAIRS
    if champion and not champion.pinned and (has_failed or not champion.model.is_intact(project.folder)):
        return "damaged"
    if drifted_at and drifted_at > last.trained_at:
        return "drift"
    return demand or ("schedule" if now - last.trained_at >= _OLDEST else None)
