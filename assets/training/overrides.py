"""A user's decisions on the champion: pin, unpin and roll back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from assets.nightly.issues import latest_issues
from assets.project import Project
from assets.training.ledger import Decision, ModelVersion, SiteTrack, read_versions, record_decisions
from assets.training.tables import CHAMPIONS
from forecasting.errors import InputError


@dataclass(frozen=True)
class Override:
    """A pin takes `version`, or the newest version of `recipe`, or else the champion."""

    action: Literal["pinned", "unpinned", "rolled back"]
    version: int | None = None
    recipe: str | None = None


def apply_override(project: Project, keys: Sequence[SiteTrack], override: Override) -> tuple[pd.DataFrame, list[str]]:
    """Returns the new rows of `champions`, and why each site that was left as it is could not follow."""
    lake = project.lake
    history = dict(iter(lake.read(CHAMPIONS).sort_values(["effective_at", "sequence"]).groupby(["site", "track"])))
    versions, issues = read_versions(lake), latest_issues(lake, pd.Timestamp.now("UTC"))
    decisions, refusals = [], []
    for site, track in keys:
        past = history[site, track]
        try:
            chosen = _choose(override, past, versions[site, track])
            if override.action != "unpinned" and (obstacle := chosen.obstacle(project.folder, project.tracks[track])):
                raise InputError(obstacle)
        except InputError as error:
            refusals.append(f"{site} ({track}): {error}.")
            continue
        # Dated just after all that has happened to the site, it also holds for later runs with --as-of.
        issue = issues.get((site, track))
        latest = max(past["effective_at"].max(), issue.issued_at) if issue else past["effective_at"].max()
        decisions.append(
            Decision(
                site=site,
                track=track,
                effective_at=latest + pd.Timedelta(microseconds=1),
                action=override.action,
                version=chosen.version,
                pinned=past["pinned"].iloc[-1] if override.action == "rolled back" else override.action == "pinned",
                reason=f"by a user on {pd.Timestamp.now(project.settings.timezone):%Y-%m-%d %H:%M}",
            )
        )
    return record_decisions(lake, decisions), refusals


def _choose(override: Override, past: pd.DataFrame, versions: dict[int, ModelVersion]) -> ModelVersion:
    if override.action == "rolled back":
        if len(line := _succession(past)) < 2:
            raise InputError("there is no earlier champion to roll back to")
        return versions[line[-2]]
    if override.recipe:
        if not (found := [model for model in versions.values() if model.recipe.lower() == override.recipe.lower()]):
            raise InputError(f"no version has the recipe {override.recipe!r}. Add it to the challengers, and run")
        return found[-1]
    version = past["version"].iloc[-1] if override.version is None else override.version
    if version not in versions:
        raise InputError(f"there is no version {version}. The newest is {max(versions)}")
    return versions[version]


def _succession(past: pd.DataFrame) -> list[int]:
    """The champions in turn, without those that were rolled back, so that a second roll-back goes further."""
    line: list[int] = []
    for decision in past.itertuples():
        if decision.action == "rolled back":
            line.pop()
        if line[-1:] != [decision.version]:
            line.append(decision.version)
    return line
